/// \file
/// nanoflann: build k-d trees over clustered points, and search them for the
/// nearest neighbours and within a radius. One tree grows and shrinks.

#include "../corpus/Workload.h"
#include <array>
#include <nanoflann.hpp>
#include <vector>

namespace {

constexpr unsigned MaxDimensions = 6;
using Point = std::array<float, MaxDimensions>;

// NOLINTBEGIN(readability-identifier-naming): nanoflann calls these.
struct Cloud {
  std::vector<Point> Points;

  size_t kdtree_get_point_count() const { return Points.size(); }
  float kdtree_get_pt(size_t I, size_t Axis) const { return Points[I][Axis]; }
  template <typename Box> bool kdtree_get_bbox(Box &) const { return false; }
};
// NOLINTEND(readability-identifier-naming)

using Euclidean = nanoflann::L2_Simple_Adaptor<float, Cloud>;
using Manhattan = nanoflann::L1_Adaptor<float, Cloud>;

} // namespace

/// A point in one of the clusters, which lie 100 apart.
static Point randomPoint(unsigned Spread) {
  Point Result;
  unsigned Cluster = randomBelow(24);
  for (unsigned Axis = 0; Axis != MaxDimensions; ++Axis)
    Result[Axis] = float(100 * (Cluster % (Axis + 3))) +
                   (float(randomBelow(Spread * 64)) / 64);
  return Result;
}

template <typename Tree>
static void findNearest(const Tree &Index, const Point &Query) {
  std::array<uint32_t, 8> Found;
  std::array<float, 8> Distances;
  nanoflann::KNNResultSet<float, uint32_t> Results(1 + randomBelow(8));
  Results.init(Found.data(), Distances.data());
  Index.findNeighbors(Results, Query.data(), nanoflann::SearchParams());
  digest(Found.data(), Results.size() * sizeof(uint32_t));
}

template <typename Metric, int FixedDimensions>
static void searchFixed(unsigned Dimensions, unsigned Spread, float Radius) {
  Cloud Data;
  for (unsigned Left = 2000 + randomBelow(2000); Left; --Left)
    Data.Points.push_back(randomPoint(Spread));
  nanoflann::KDTreeSingleIndexAdaptor<Metric, Cloud, FixedDimensions> Index(
      Dimensions, Data, {4 + randomBelow(12)});
  std::vector<std::pair<uint32_t, float>> Within;
  for (int Round = 0; Round != 400; ++Round) {
    Point Query = randomPoint(Spread);
    findNearest(Index, Query);
    if (Round % 3 == 0 && Index.radiusSearch(Query.data(), Radius, Within,
                                             nanoflann::SearchParams()))
      digest(Within.data(), Within.size() * sizeof Within[0]);
  }
}

static void searchChanging(unsigned Spread) {
  Cloud Data;
  nanoflann::KDTreeSingleIndexDynamicAdaptor<Euclidean, Cloud, 2> Index(2,
                                                                        Data);
  for (uint32_t I = 0; I != 600; ++I) {
    Data.Points.push_back(randomPoint(Spread));
    Index.addPoints(I, I);
    if (randomBelow(5) == 0)
      Index.removePoint(randomBelow(I + 1));
    findNearest(Index, randomPoint(Spread));
  }
}

// NOLINTNEXTLINE(bugprone-exception-escape): every index is built before use.
int main(int Argc, char **Argv) {
  unsigned Spread = startWorkload(Argc, Argv) ? 40 : 110;
  for (int Round = 0; Round != 2; ++Round) {
    searchFixed<Euclidean, 3>(3, Spread, 400);
    searchFixed<Manhattan, -1>(MaxDimensions - Round, Spread, 70);
    searchChanging(Spread);
  }
  return finishWorkload();
}
