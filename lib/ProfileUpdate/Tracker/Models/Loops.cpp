/// \file
/// Finds the guards and loops that vectorising and unrolling have made.

#include "ProfileUpdate/Tracker/Models/GuardedLoops.h"
#include "ProfileUpdate/Tracker/Models/Trips.h"
#include "ProfileUpdate/Tracker/Tuning.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace flowkeep {

/// The trips of the loop whose exiting branch is the first copied one.
static SmallVector<TripBin> tripsAfter(const Change &C, BasicBlock &Guard) {
  SmallSetVector<BasicBlock *, 16> Ahead;
  Ahead.insert(&Guard);
  for (size_t Next = 0;
       Next != Ahead.size() && Next != SearchLimits::BlocksToLoop; ++Next) {
    Loop *L = C.loops().getLoopFor(Ahead[Next]);
    if (L == C.loops().getLoopFor(&Guard)) {
      Ahead.insert_range(successors(Ahead[Next]));
      continue;
    }
    std::optional<Edge> Stay = L ? stayEdgeOf(*L) : std::nullopt;
    if (!Stay)
      continue;
    if (const OldBranch *Was = C.branchCopiedTo(*Stay->From);
        Was && Was->Counts.size() == 2)
      return likelyTrips(C, *Was, 1 - Stay->Index);
    Ahead.insert(Edge{Stay->From, 1 - Stay->Index}.target());
  }
  return {};
}

/// Whether a run-time check asks how far apart two accesses to one array are.
/// The two addresses have then cancelled out of their difference.
static bool checksOffset(Value *Condition, unsigned Depth) {
  Value *Left = nullptr, *Right = nullptr;
  if (Depth && match(Condition, m_Or(m_Value(Left), m_Value(Right))))
    return checksOffset(Left, Depth - 1) || checksOffset(Right, Depth - 1);
  return match(Condition,
               m_SpecificICmp(ICmpInst::ICMP_ULT, m_ZExtOrSExt(m_Value()),
                              m_ConstantInt()));
}

static LoopPart branchPart(LoopPart::KindT Kind, BasicBlock &BB,
                           unsigned Taken) {
  return {Kind,
          BB.getNumber(),
          {Edge{&BB, 0}.target()->getNumber(),
           Edge{&BB, succ_size(&BB) - 1}.target()->getNumber()},
          Taken};
}

static LoopPart guardPart(const Change &C, BasicBlock &BB) {
  CmpPredicate Is;
  Value *Condition = conditionOf(BB.back()), *Left = nullptr, *Right = nullptr;
  uint64_t N = 0;
  LoopPart Part =
      branchPart(LoopPart::Check, BB, constantSuccessor(BB.back()).value_or(1));
  Part.IsOld = !C.isNew(BB);
  if (!isa<BranchInst>(BB.back()))
    return Part;
  if (!match(Condition, m_ICmp(Is, m_Value(Left), m_Value(Right)))) {
    if (checksOffset(Condition, SearchLimits::ConditionDepth))
      Part.FailChance = TripTuning::OverlapChance;
  } else if (ICmpInst::isEquality(Is)) {
    bool IsMasked = C.Pass.has(Unrolls) &&
                    match(Left, m_And(m_Value(), m_ConstantInt(N))) &&
                    match(Right, m_Zero()) && N != UINT64_MAX;
    Part.Kind = IsMasked ? LoopPart::Remainder : LoopPart::NoneLeft;
    Part.Taken = Is != ICmpInst::ICMP_EQ;
    Part.Size = N + 1;
  } else if (match(Right, m_ConstantInt(N)) &&
             (Is == ICmpInst::ICMP_ULT || Is == ICmpInst::ICMP_ULE)) {
    Part.Kind = LoopPart::Enough;
    // The unroller compares the number of back edges, which is one less.
    Part.Size = C.Pass.has(Unrolls) ? N + 1 : N;
    Part.KeepsOne = Is == ICmpInst::ICMP_ULE;
    Part.ComparesAddresses =
        C.Pass.has(Vectorises) &&
        match(Left, m_Sub(m_PtrToIntOrAddr(m_Value()), m_Value()));
  }
  return Part;
}

/// What \p BB is to a loop whose guards lie in \p Outer.
static LoopPart partAt(const Change &C, BasicBlock &BB, const Loop *Outer) {
  if (Loop *L = C.loops().getLoopFor(&BB); L != Outer) {
    std::optional<Edge> Stay =
        L && L->getParentLoop() == Outer ? stayEdgeOf(*L) : std::nullopt;
    if (!Stay)
      return {};
    LoopPart Part = branchPart(LoopPart::Loop, *Stay->From, Stay->Index);
    Part.IsOld = C.branchCopiedTo(*Stay->From);
    if (uint64_t Step = 0;
        match(conditionOf(Stay->From->back()),
              m_ICmp(m_Add(m_Value(), m_ConstantInt(Step)), m_Value())))
      Part.Size = Step;
    return Part;
  }
  if (succ_size(&BB) == 1)
    return branchPart(LoopPart::Jump, BB, 0);
  return succ_size(&BB) != 2 || C.branchCopiedTo(BB) ? LoopPart()
                                                     : guardPart(C, BB);
}

void suggestGuardedLoops(const Change &C, FlowConstraints &S) {
  if (!C.Pass.has(Vectorises | Unrolls))
    return;
  GuardedLoops Loops(C.Pass.has(Unrolls));
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&C.F)) {
    if (Loops.hasVisited(BB->getNumber()) || C.loops().isLoopHeader(BB))
      continue;
    Loop *Outer = C.loops().getLoopFor(BB);
    if (LoopPart First = partAt(C, *BB, Outer);
        First.Size &&
        (First.Kind == LoopPart::Enough || First.Kind == LoopPart::Remainder))
      Loops.send(tripsAfter(C, *BB), BB->getNumber(), [&](BlockId Block) {
        return partAt(C, C.block(Block), Outer);
      });
  }
  // A constant trip count has given its latch a prior already.
  S.setSource({"guarded loops"});
  for (const auto &[Block, Taken] : Loops.tallies())
    if (const FlowConstraints::Prior *Earlier = S.priorOf(Block);
        !Earlier || S.source(Earlier->SourceIndex).Trust == Source::Assumed)
      S.prior(Block, Taken);
}

} // namespace flowkeep
