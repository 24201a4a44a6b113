/// \file
/// Hill climbing. For each jump that is taken, hottest first, try the few moves
/// that would make it fall through, and keep the best one if the score rises.

#include "Layout/Algorithms.h"
#include "Layout/Tuning.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace flowkeep {
namespace {

/// Swaps the blocks at positions [Begin, Middle) with those at [Middle, End).
struct Move {
  size_t Begin, Middle, End;

  void apply(BlockOrder &Order) const {
    std::rotate(Order.data() + Begin, Order.data() + Middle,
                Order.data() + End);
  }
  Move inverse() const { return {Begin, Begin + (End - Middle), End}; }
};

class LocalSearch {
public:
  LocalSearch(const LayoutGraph &G, BlockOrder &Order)
      : G(G), Order(Order), Position(G.size()), Score(layoutScore(G, Order)) {
    for (const Jump &J : G.Jumps)
      if (J.count && J.src != J.dst && J.dst != 0 && G.Counts[J.src] &&
          G.Counts[J.dst]) {
        Hot.push_back(J);
        IsHot.insert({J.src, J.dst});
      }
    stable_sort(Hot,
                [](const Jump &A, const Jump &B) { return A.count > B.count; });
    index();
  }

  void run() {
    for (bool Improved = true; Improved;) {
      Improved = false;
      for (const Jump &J : Hot)
        if (Work < OrderTuning::MaxWork &&
            Position[J.src] + 1 != Position[J.dst])
          Improved |= takeBest(movesFor(Position[J.src], Position[J.dst]));
    }
  }

private:
  void index() {
    for (auto [Index, Block] : enumerate(Order))
      Position[Block] = Index;
  }

  bool fallsInto(size_t At) const {
    return At != 0 && At != Order.size() &&
           IsHot.contains({Order[At - 1], Order[At]});
  }

  /// A run is a stretch of blocks that fall into each other. Move the target's
  /// block or run to after the source, or the source's to before the target.
  SmallVector<Move> movesFor(size_t Source, size_t Target) const {
    size_t RunEnd = Target + 1, RunBegin = Source;
    while (fallsInto(RunEnd))
      ++RunEnd;
    while (fallsInto(RunBegin))
      --RunBegin;
    size_t After = Source + 1;
    if (Source < Target)
      return {{After, Target, Target + 1},
              {After, Target, RunEnd},
              {Source, After, Target},
              {RunBegin, After, Target}};
    return {{Target, Target + 1, After},
            {Target, RunEnd, After},
            {Target, Source, After},
            {Target, RunBegin, After}};
  }

  bool takeBest(ArrayRef<Move> Moves) {
    const Move *Best = nullptr;
    for (const Move &M : Moves) {
      if (M.Begin == 0 || M.Begin >= M.Middle || M.Middle >= M.End)
        continue;
      M.apply(Order);
      double New = layoutScore(G, Order);
      M.inverse().apply(Order);
      Work += G.size() + G.Jumps.size();
      if (New > Score * OrderTuning::LeastGain) {
        Score = New;
        Best = &M;
      }
    }
    if (Best) {
      Best->apply(Order);
      index();
    }
    return Best;
  }

  const LayoutGraph &G;
  BlockOrder &Order;
  std::vector<size_t> Position;
  std::vector<Jump> Hot;
  DenseSet<std::pair<uint64_t, uint64_t>> IsHot;
  double Score;
  size_t Work = 0;
};

} // namespace

void improveLocally(const LayoutGraph &G, BlockOrder &Order) {
  LocalSearch(G, Order).run();
}

} // namespace flowkeep
