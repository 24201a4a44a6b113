#include "ProfileData/Matching.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace flowkeep {

namespace {

class Matcher {
public:
  Matcher(const Shape &Old, const Shape &New) : Sides{Side(Old), Side(New)} {}

  BlockMatch run() {
    auto All = [&](unsigned Which) {
      return to_vector(seq<unsigned>(Sides[Which].Partner.size()));
    };
    for (Likeness How : {Likeness::Contents, Likeness::Test}) {
      pairAlike(All(0), All(1), How, /*InOrder=*/false);
      if (!Sides[0].Partner[0] && !Sides[1].Partner[0])
        pair(0, 0);
      spread(How);
    }
    // Repeated code, such as that of a macro, stays in its order.
    pairAlike(All(0), All(1), Likeness::Contents, /*InOrder=*/true);
    spread(Likeness::Test);
    spread(Likeness::Successors);
    return std::move(Sides[1].Partner);
  }

private:
  enum class Likeness : uint8_t { Contents, Test, Successors };

  struct Side {
    explicit Side(const Shape &CFG)
        : CFG(CFG), Predecessors(CFG.Blocks.size()),
          Partner(CFG.Blocks.size()) {
      for (auto [Index, B] : enumerate(CFG.Blocks))
        for (unsigned Succ : B.Successors)
          Predecessors[Succ].push_back(Index);
    }

    uint64_t keyOf(unsigned Block, Likeness How) const {
      const Shape::Block &B = CFG.Blocks[Block];
      if (How == Likeness::Successors)
        return (2 * B.Successors.size()) + B.Exits;
      return How == Likeness::Test ? CFG.Signatures[Block].Test
                                   : CFG.Signatures[Block].Contents;
    }

    const Shape &CFG;
    std::vector<SmallVector<unsigned, 2>> Predecessors;
    BlockMatch Partner;
  };

  void pair(unsigned Old, unsigned New) {
    Sides[0].Partner[Old] = New;
    Sides[1].Partner[New] = Old;
    Pairs.emplace_back(Old, New);
  }

  /// Pairs the free blocks that are alike: where there is just one on each
  /// side, or with \p InOrder as many.
  void pairAlike(ArrayRef<unsigned> Old, ArrayRef<unsigned> New, Likeness How,
                 bool InOrder) {
    SmallMapVector<uint64_t, std::array<SmallSetVector<unsigned, 2>, 2>, 4>
        Groups;
    for (auto [Which, Blocks] : enumerate(std::array{Old, New}))
      for (unsigned Block : Blocks)
        if (!Sides[Which].Partner[Block])
          Groups[Sides[Which].keyOf(Block, How)][Which].insert(Block);
    for (auto &[Was, Is] : Groups.values())
      if (Was.size() == Is.size() && (InOrder || Was.size() == 1))
        for (auto [A, B] : zip(Was, Is))
          pair(A, B);
  }

  void spread(Likeness How) {
    // Pairing adds to the list.
    for (size_t Next = 0; Next != Pairs.size(); ++Next) {
      auto [Old, New] = Pairs[Next];
      pairAlike(Sides[0].CFG.Blocks[Old].Successors,
                Sides[1].CFG.Blocks[New].Successors, How, /*InOrder=*/true);
      pairAlike(Sides[0].Predecessors[Old], Sides[1].Predecessors[New], How,
                /*InOrder=*/false);
    }
  }

  std::array<Side, 2> Sides;
  std::vector<std::pair<unsigned, unsigned>> Pairs;
};

} // namespace

BlockMatch matchBlocks(const Shape &Old, const Shape &New) {
  return Matcher(Old, New).run();
}

} // namespace flowkeep
