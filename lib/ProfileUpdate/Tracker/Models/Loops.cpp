/// \file
/// Vectorising and unrolling divide a loop's trips among new loops, behind
/// guards that look only at the trip count. An edge profile gives just the mean
/// of that. So likely trip counts are drawn around the mean, each is walked
/// through the guards and loops, and the tallies become their probabilities.

#include "ProfileUpdate/Tracker/Models/Trips.h"
#include "ProfileUpdate/Tracker/Tuning.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace flowkeep {

namespace {

class TripWalk {
public:
  TripWalk(const Change &C, const LoopInfo &Loops) : C(C), Loops(Loops) {}

  /// Whether \p BB ends in a new branch of the trip count.
  bool isGuard(BasicBlock &BB) const {
    State Probe{1};
    return !C.branchCopiedTo(BB) && !Loops.isLoopHeader(&BB) &&
           decide(BB, Probe) && Probe.Chunk;
  }
  bool hasVisited(BasicBlock &BB) const { return Tallies.contains(&BB); }

  void run(BasicBlock &Guard) {
    for (auto [Drawn, Chance] : tripsAfter(Guard))
      walk(Guard, Drawn, Chance);
  }

  void suggest(FlowConstraints &S) const {
    for (auto [BB, Ways] : Tallies)
      if (!S.priorOf(BB->getNumber()) || C.intactBranch(*BB).Was)
        S.prior(BB->getNumber(), Ways);
  }

private:
  struct State {
    uint64_t Left;
    /// How many old trips one trip of the main loop makes.
    uint64_t Chunk = 0;
    /// The vectoriser must leave a trip to the scalar loop.
    bool KeepsOne = false;
    /// The next loop makes the trips that do not fill a chunk.
    bool RemainderIsNext = false;
  };

  /// The trips of the loop whose exiting branch is the first copied one.
  SmallVector<TripBin> tripsAfter(BasicBlock &Guard) const {
    SmallSetVector<BasicBlock *, 16> Ahead;
    Ahead.insert(&Guard);
    for (size_t Next = 0;
         Next != Ahead.size() && Next != SearchLimits::BlocksToLoop; ++Next) {
      Loop *L = Loops.getLoopFor(Ahead[Next]);
      if (L == Loops.getLoopFor(&Guard)) {
        Ahead.insert_range(successors(Ahead[Next]));
        continue;
      }
      std::optional<Edge> Stay = L ? stayEdgeOf(*L) : std::nullopt;
      if (!Stay)
        continue;
      if (const OldBranch *Was = C.branchCopiedTo(*Stay->From);
          Was && Was->Ways.size() == 2)
        return likelyTrips(C, *Was, 1 - Stay->Index);
      Ahead.insert(Edge{Stay->From, 1 - Stay->Index}.target());
    }
    return {};
  }

  /// The successor that a guard takes, or nothing if \p BB ends in no guard.
  std::optional<unsigned> decide(BasicBlock &BB, State &S) const {
    CmpPredicate Is;
    Value *Left = nullptr, *Right = nullptr;
    uint64_t N = 0;
    if (!match(BB.getTerminator(),
               m_Br(m_ICmp(Is, m_Value(Left), m_Value(Right)), m_BasicBlock(),
                    m_BasicBlock())))
      return std::nullopt;
    if (ICmpInst::isEquality(Is)) {
      bool IsMasked = C.Pass.has(Unrolls) &&
                      match(Left, m_And(m_Value(), m_ConstantInt(N))) &&
                      match(Right, m_Zero()) && N != UINT64_MAX;
      if (!IsMasked && !S.Chunk)
        return std::nullopt;
      bool NoneLeft = (IsMasked ? S.Left & N : S.Left) == 0;
      if (IsMasked) {
        S.Chunk = N + 1;
        S.RemainderIsNext = !NoneLeft;
      }
      return NoneLeft != (Is == ICmpInst::ICMP_EQ);
    }
    // A run-time check compares the distance of two addresses like this too.
    if (!match(Right, m_ConstantInt(N)) ||
        (Is != ICmpInst::ICMP_ULT && Is != ICmpInst::ICMP_ULE) ||
        (S.Chunk && C.Pass.has(Vectorises) &&
         match(Left, m_Sub(m_PtrToIntOrAddr(m_Value()), m_Value()))))
      return std::nullopt;
    // The unroller compares the number of back edges, which is one less.
    S.Chunk = C.Pass.has(Unrolls) ? N + 1 : N;
    S.KeepsOne = Is == ICmpInst::ICMP_ULE;
    return S.Left >= S.Chunk + S.KeepsOne;
  }

  /// Makes as many trips as the loop that \p Stay closes will, and returns
  /// that.
  uint64_t consume(Edge Stay, State &S) const {
    uint64_t Step = 1, Available = S.Left - (S.KeepsOne && S.Left);
    bool IsUnrolled = C.Pass.has(Unrolls) && S.Left >= S.Chunk;
    if (std::exchange(S.RemainderIsNext, false))
      Available = S.Left % S.Chunk;
    else if (!IsUnrolled && C.branchCopiedTo(*Stay.From))
      Available = S.Left;
    else if (IsUnrolled ||
             !match(conditionOf(*Stay.From->getTerminator()),
                    m_ICmp(m_Add(m_Value(), m_ConstantInt(Step)), m_Value())))
      Step = S.Chunk;
    uint64_t Trips =
        std::max<uint64_t>(Available / std::max<uint64_t>(Step, 1), 1);
    S.Left -= std::min(S.Left, Trips * Step);
    return Trips;
  }

  void walk(BasicBlock &Guard, uint64_t Trips, double Chance) {
    State S{Trips};
    Loop *Outer = Loops.getLoopFor(&Guard);
    BasicBlock *BB = &Guard;
    for (unsigned Step = 0; Step != SearchLimits::BlocksOfLoops; ++Step) {
      if (Loop *L = Loops.getLoopFor(BB); L != Outer) {
        std::optional<Edge> Stay =
            L && L->getParentLoop() == Outer ? stayEdgeOf(*L) : std::nullopt;
        if (!Stay || !S.Left)
          return;
        std::array<double, 2> &Ways = Tallies[Stay->From];
        Ways[Stay->Index] += Chance * double(consume(*Stay, S) - 1);
        Ways[1 - Stay->Index] += Chance;
        BB = Edge{Stay->From, 1 - Stay->Index}.target();
      } else if (succ_size(BB) == 1) {
        BB = BB->getSingleSuccessor();
      } else if (succ_size(BB) != 2 || C.branchCopiedTo(*BB) ||
                 (!S.Left && isGuard(*BB) && !endsThisLoop(*BB))) {
        return;
      } else if (std::optional<unsigned> Way = decide(*BB, S)) {
        Tallies[BB][*Way] += Chance;
        BB = Edge{BB, *Way}.target();
      } else {
        // Run-time checks nearly always pass, and a constant goes its way.
        BB = Edge{BB, constantSuccessor(*BB->getTerminator()).value_or(1)}
                 .target();
      }
    }
  }

  /// Whether \p BB, met with no trips left, is one of this loop's guards rather
  /// than the first of the next loop's.
  bool endsThisLoop(BasicBlock &BB) const {
    return BB.getNumber() >= C.Old.Jumps.size() || hasVisited(BB);
  }

  const Change &C;
  const LoopInfo &Loops;
  MapVector<BasicBlock *, std::array<double, 2>> Tallies;
};

} // namespace

/// Its own copy, since what the shared one has been asked affects later passes.
static ScalarEvolution evolutionOf(Function &F, FunctionAnalysisManager &FAM) {
  return {F, FAM.getResult<TargetLibraryAnalysis>(F),
          FAM.getResult<AssumptionAnalysis>(F),
          FAM.getResult<DominatorTreeAnalysis>(F),
          FAM.getResult<LoopAnalysis>(F)};
}

void findRecountedLoops(Change &C) {
  auto HasNewCondition = [&](BasicBlock &BB) {
    const OldBranch *Was = C.intactBranch(BB).Was;
    return Was && Was->total().valueOr(0) && isa<BranchInst>(BB.back()) &&
           !Was->polarityOf(conditionOf(BB.back()));
  };
  if (!C.Pass.has(RunsLoopPasses) || none_of(C.F, HasNewCondition))
    return;
  ScalarEvolution Evolution = evolutionOf(C.F, C.FAM);
  for (Loop *L : C.loops().getLoopsInPreorder()) {
    std::optional<Edge> Stay = stayEdgeOf(*L);
    if (!Stay || !L->getExitingBlock() || !HasNewCondition(*Stay->From))
      continue;
    SmallVector<Count, 2> Old = C.intactBranch(*Stay->From).counts();
    Count Runs = sum(Old).value_or(Count::unknown());
    unsigned Trips = Evolution.getSmallConstantTripCount(L);
    double Expected = double(Old[1 - Stay->Index].valueOr(0)) * Trips;
    if (Expected > 0 &&
        std::abs(double(Runs.valueOr(0)) - Expected) >
            (Runs.isExact() ? 0 : TripTuning::RecountTolerance * Expected))
      C.addRecounted({*Stay, Trips});
  }
}

void stateCountedLoops(const Change &C, FlowConstraints &S) {
  auto State = [&](Edge Stay, uint64_t Trips) {
    bool MayLeak =
        any_of(C.loops().getLoopFor(Stay.From)->blocks(),
               [&](BasicBlock *BB) { return S.mayLeak(BB->getNumber()); });
    stateTripCount(S, numbered(Stay), Trips, MayLeak);
  };
  S.setSource({"constant trip counts", Source::Observed});
  for (auto [Stay, Trips] : C.RecountedLoops)
    State(Stay, Trips);
  if (!C.Pass.has(Vectorises | Unrolls))
    return;
  ScalarEvolution Evolution = evolutionOf(C.F, C.FAM);
  for (Loop *L : C.loops().getLoopsInPreorder()) {
    std::optional<Edge> Stay = stayEdgeOf(*L);
    if (!Stay || !L->getExitingBlock())
      continue;
    if (const OldBranch *Was = C.intactBranch(*Stay->From).Was;
        Was && Was->total().isExactZero())
      continue;
    if (unsigned Trips = Evolution.getSmallConstantTripCount(L))
      State(*Stay, Trips);
  }
}

void suggestGuardedLoops(const Change &C, FlowConstraints &S) {
  if (!C.Pass.has(Vectorises | Unrolls))
    return;
  TripWalk Walk(C, C.loops());
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&C.F))
    if (!Walk.hasVisited(*BB) && Walk.isGuard(*BB))
      Walk.run(*BB);
  S.setSource({"guarded loops"});
  Walk.suggest(S);
}

} // namespace flowkeep
