#include "Prove/Classes.h"
#include "Prove/Cuts.h"
#include "Prove/Origins.h"
#include "Prove/Tuning.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/ScopeExit.h"
#include <deque>
#include <set>

using namespace llvm;

namespace flowkeep {

namespace {

enum class Failure : uint8_t { None, OutOfStep, Endless, TooHard, TooLarge };

/// One attempt, with one set of cuts.
class Product {
public:
  Product(Version &Before, Version &After, InstructionSet Cuts, bool IsPrecise)
      : Before(Before), After(After), Cuts(std::move(Cuts)),
        Meaning(Terms, Before.F.getDataLayout(), IsPrecise) {
    for (const BasicBlock *BB : ReversePostOrderTraversal(&Before.F))
      for (const Instruction &I : *BB)
        Order.try_emplace(&I, Order.size());
  }

  Failure explore() {
    Nodes.push_back({{}, Invariant({&Before, &After}), {}});
    for (Pending.emplace(0, 0); !Pending.empty();)
      if (Failure Why =
              exploreFrom(Pending.extract(Pending.begin()).value().second);
          Why != Failure::None)
        return Why;
    return Failure::None;
  }

  Classes result() const {
    Classes Found{
        {}, unsigned(Nodes.size()), Meaning.IsExact && Nodes.size() == 1};
    for (const Node &Own : Nodes)
      append_range(Found.All, Own.Leaving);
    return Found;
  }

  /// The cut at which the two fell out of step.
  const Instruction *Culprit = nullptr;

private:
  struct Node {
    Both<const Instruction *> At;
    Invariant Holds;
    std::vector<Classes::Class> Leaving;
  };

  Path start(const Node &From, bool IsOld, Input &Shared) {
    return {IsOld ? Before : After, IsOld, Shared,
            From.Holds.known(IsOld, Meaning)};
  }

  Failure exploreFrom(unsigned Number) {
    Node &From = Nodes[Number];
    // An arrival here weakens the invariant only for the next round.
    Node Start{From.At, From.Holds, {}};
    NumClasses -= std::exchange(From.Leaving, {}).size();
    Terms.enterScope();
    scope_exit Leave([&] { Terms.leaveScope(); });
    if (Number) {
      Input None{Meaning};
      Path Old = start(Start, true, None), New = start(Start, false, None);
      Start.Holds.require({&Old, &New}, Meaning);
      for (Bits Fact :
           concat<Bits>(Old.factsAt(*From.At[0]), New.factsAt(*From.At[1])))
        Terms.require(Fact);
    }
    while (!Pending.count({Order.lookup(From.At[0]), Number})) {
      if (Outcome Answer = Terms.check(); Answer != Outcome::Satisfiable)
        return Answer == Outcome::Unsatisfiable ? Failure::None
                                                : Failure::TooHard;
      Input Shared{Meaning};
      if (Failure Why = follow(Start, Number, Shared); Why != Failure::None)
        return Why;
      Terms.exclude(Shared.Conditions);
    }
    return Failure::None;
  }

  /// Follows both versions on the input of the present model.
  Failure follow(const Node &From, unsigned Number, Input &Shared) {
    using End = Path::End;
    Path Old = start(From, true, Shared), New = start(From, false, Shared);
    End First = Old.run(
        From.At[0], [&](const Instruction &I) { return Cuts.contains(&I); });
    if (First == End::Impossible || First == End::Endless)
      return First == End::Endless ? Failure::Endless : Failure::None;
    // An event says for certain where the new version has to be.
    bool IsCertain = First == End::Left || Before.isEvent(*Old.Last);
    End Second = New.run(From.At[1], [&](const Instruction &I) {
      return First == End::AtCut && New.NumEvents == Old.NumEvents &&
             (IsCertain ? After.isEvent(I)
                        : originOf(I) == originOf(*Old.Last));
    });
    if (Second == End::Impossible)
      return Failure::None;
    // A pass may have found that the call at the cut does not return.
    bool Agree = New.NumEvents == Old.NumEvents &&
                 (Second == First || (IsCertain && Second == End::Left));
    if (!Agree && IsCertain && Second != End::Endless)
      return Failure::None;
    if (!Agree) {
      Culprit = First == End::AtCut && !IsCertain ? Old.Last : From.At[0];
      return Culprit ? Failure::OutOfStep : Failure::Endless;
    }
    unsigned To = Second == End::Left ? 0 : arrive(Old, New, Shared);
    Nodes[Number].Leaving.push_back({Number, To, {Old.Passed, New.Passed}});
    return ++NumClasses > ProveTuning::MaxClasses ? Failure::TooLarge
                                                  : Failure::None;
  }

  unsigned arrive(Path &Old, Path &New, Input &Shared) {
    auto [Entry, IsNew] =
        Numbers.try_emplace({Old.Last, New.Last}, Nodes.size());
    Both<const Instruction *> At{Old.Last, New.Last};
    if (IsNew)
      Nodes.push_back({At, Invariant({&Before, &After}, At), {}});
    if (Nodes[Entry->second].Holds.meet({&Old, &New}, Shared) || IsNew)
      Pending.emplace(Order[Old.Last], Entry->second);
    return Entry->second;
  }

  Version &Before, &After;
  InstructionSet Cuts;
  Prover Z3{ProveTuning::Budget};
  BitVectors Terms{Z3};
  Operations Meaning;
  std::deque<Node> Nodes;
  DenseMap<std::pair<const Instruction *, const Instruction *>, unsigned>
      Numbers;
  /// Earlier cuts are explored first, so that later ones have all arrivals.
  DenseMap<const Instruction *, unsigned> Order;
  std::set<std::pair<unsigned, unsigned>> Pending;
  size_t NumClasses = 0;
};

} // namespace

Expected<Classes> Classes::find(Version &Before, Version &After) {
  agreeOnEvents(Before, After);
  InstructionSet Banned;
  bool IsPrecise = true;
  for (unsigned Attempt = 0; Attempt != ProveTuning::MaxAttempts; ++Attempt) {
    Product Pairs(Before, After, chooseCuts(Before, After, Banned), IsPrecise);
    switch (Pairs.explore()) {
    case Failure::None:
      return Pairs.result();
    case Failure::OutOfStep:
      if (!Banned.insert(Pairs.Culprit).second)
        break;
      // What a pass bypasses is mostly a whole block.
      for (const Instruction &I : *Pairs.Culprit->getParent())
        if (!I.mayReadOrWriteMemory() &&
            isa<PHINode>(I) == isa<PHINode>(Pairs.Culprit))
          Banned.insert(&I);
      continue;
    case Failure::TooHard:
      if (std::exchange(IsPrecise, false))
        continue;
      return createStringError("Z3 ran out of its budget");
    case Failure::TooLarge:
      return createStringError("the function has too many paths");
    case Failure::Endless:
      break;
    }
    break;
  }
  return createStringError("its loops could not be brought into step");
}

} // namespace flowkeep
