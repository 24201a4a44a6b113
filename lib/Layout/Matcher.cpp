#include "Layout/Matcher.h"
#include "Layout/Tuning.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/IntEqClasses.h"
#include <queue>

using namespace llvm;

namespace flowkeep {

Matcher::Matcher(unsigned NumBlocks, ArrayRef<FallThrough> Edges)
    : Chosen(NumBlocks, NoBlock), Edges(Edges), Forbidden(Edges.size()),
      EdgesFrom(NumBlocks), GroupOf(NumBlocks), Owner(NumBlocks, NoBlock),
      Price(NumBlocks) {
  IntEqClasses Rivals(NumBlocks);
  std::vector<unsigned> FirstInto(NumBlocks, NoBlock);
  for (auto [Index, E] : enumerate(Edges)) {
    EdgesFrom[E.From].push_back(Index);
    if (FirstInto[E.To] == NoBlock)
      FirstInto[E.To] = E.From;
    Rivals.join(FirstInto[E.To], E.From);
  }
  Rivals.compress();
  SourcesOf.resize(Rivals.getNumClasses());
  for (unsigned Block = 0; Block != NumBlocks; ++Block) {
    GroupOf[Block] = Rivals[Block];
    SourcesOf[GroupOf[Block]].push_back(Block);
  }
  for (unsigned Group = 0; Group != SourcesOf.size(); ++Group)
    solve(Group);
}

void Matcher::cut(unsigned Edge) {
  Weight -= Edges[Edge].Weight;
  Chosen[Edges[Edge].From] = Owner[Edges[Edge].To] = NoBlock;
}

void Matcher::setForbidden(unsigned Edge, bool IsForbidden) {
  Forbidden[Edge] = IsForbidden;
  solve(GroupOf[Edges[Edge].From]);
}

void Matcher::solve(unsigned Group) {
  for (unsigned Source : SourcesOf[Group]) {
    if (Chosen[Source] != NoBlock)
      cut(Chosen[Source]);
    for (unsigned Edge : EdgesFrom[Source])
      Price[Edges[Edge].To] = 0;
  }
  for (unsigned Source : SourcesOf[Group])
    augment(Source);
}

/// Each source on the path takes the next one's target. The last takes a free
/// target, or goes without.
void Matcher::augment(unsigned Source) {
  struct Offer {
    double Cost;
    unsigned From;
    /// `NoBlock` if the source goes without.
    unsigned Edge;
    bool operator<(const Offer &Other) const {
      return std::tie(Cost, From, Edge) >
             std::tie(Other.Cost, Other.From, Other.Edge);
    }
  };
  std::priority_queue<Offer, SmallVector<Offer, 8>> Queue;
  SmallDenseMap<unsigned, Offer, 8> Reached;
  auto Open = [&](unsigned From, double Cost) {
    Queue.push({Cost, From, NoBlock});
    for (unsigned Edge : EdgesFrom[From])
      if (!Forbidden[Edge] && Edge != Chosen[From] &&
          Reached.size() < CoverTuning::MaxVisits)
        Queue.push(
            {Cost - Edges[Edge].Weight + Price[Edges[Edge].To], From, Edge});
    Work += 1 + EdgesFrom[From].size();
  };
  Open(Source, 0);
  Offer Last = Queue.top();
  for (; Last.Edge != NoBlock && Owner[Edges[Last.Edge].To] != NoBlock;
       Last = Queue.top()) {
    Queue.pop();
    unsigned Target = Edges[Last.Edge].To;
    if (Reached.try_emplace(Target, Last).second)
      Open(Owner[Target],
           Last.Cost + Edges[Chosen[Owner[Target]]].Weight - Price[Target]);
  }

  for (const auto &[Target, How] : Reached)
    Price[Target] += Last.Cost - How.Cost;
  for (Offer Step = Last;;) {
    unsigned Given = Chosen[Step.From];
    if (Given != NoBlock)
      cut(Given);
    if (Step.Edge != NoBlock) {
      Chosen[Step.From] = Step.Edge;
      Owner[Edges[Step.Edge].To] = Step.From;
      Weight += Edges[Step.Edge].Weight;
    }
    if (Given == NoBlock)
      return;
    Step = Reached.at(Edges[Given].To);
  }
}

} // namespace flowkeep
