/// \file
/// Keeps a superlinear algorithm linear by showing it one stretch at a time.

#include "Layout/Algorithms.h"
#include "Layout/Tuning.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace flowkeep {

/// Where each part begins, and where the last one ends.
static std::vector<size_t> findSeams(const LayoutGraph &G,
                                     ArrayRef<size_t> Position) {
  // Each seam goes where it cuts the least flow between close neighbours.
  std::vector<double> Crossing(G.size());
  for (const Jump &J : G.Jumps) {
    auto [Low, High] = std::minmax(Position[J.src], Position[J.dst]);
    for (size_t At = Low + 1; At <= High && High - Low <= OrderTuning::Near;
         ++At)
      Crossing[At] += double(J.count) / double(High - Low);
  }
  std::vector<size_t> Seams{0};
  while (Seams.back() + OrderTuning::MaxPart < G.size()) {
    const double *Start = &Crossing[Seams.back()];
    Seams.push_back(std::min_element(Start + OrderTuning::MinPart,
                                     Start + OrderTuning::MaxPart) -
                    Crossing.data());
  }
  Seams.push_back(G.size());
  return Seams;
}

void reorderInParts(const LayoutGraph &G, BlockOrder &Order,
                    function_ref<BlockOrder(const LayoutGraph &)> Solve) {
  std::vector<size_t> Position(G.size()), PartOf(G.size());
  for (auto [Index, Block] : enumerate(Order))
    Position[Block] = Index;
  std::vector<size_t> Seams = findSeams(G, Position);
  std::vector<LayoutGraph> Parts(Seams.size() - 1);
  for (auto [Index, Part] : enumerate(Parts))
    for (uint64_t Block :
         ArrayRef(Order).slice(Seams[Index], Seams[Index + 1] - Seams[Index])) {
      PartOf[Block] = Index;
      Part.Sizes.push_back(G.Sizes[Block]);
      Part.Counts.push_back(G.Counts[Block]);
    }
  for (const Jump &J : G.Jumps)
    if (size_t Part = PartOf[J.src]; Part == PartOf[J.dst])
      Parts[Part].Jumps.push_back({Position[J.src] - Seams[Part],
                                   Position[J.dst] - Seams[Part], J.count});

  BlockOrder Result;
  for (auto [Start, Part] : zip(Seams, Parts))
    for (uint64_t Block : Solve(Part))
      Result.push_back(Order[Start + Block]);
  Order = std::move(Result);
}

} // namespace flowkeep
