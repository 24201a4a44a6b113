/// \file
/// Peeling, and unrolling to a known limit, copy a loop's exiting branch
/// out in front of it. The Nth copy leaves if the loop makes just N trips.

#include "ProfileUpdate/Tracker/Models/Trips.h"
#include "ProfileUpdate/Tracker/Tuning.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace flowkeep {

std::optional<Row> findRow(const Change &C,
                           SmallVectorImpl<BasicBlock *> &Copies) {
  const DominatorTree &Dominators = C.FAM.getResult<DominatorTreeAnalysis>(C.F);
  const LoopInfo &Loops = C.loops();
  if (!all_of(Copies, [&](BasicBlock *BB) {
        return Dominators.isReachableFromEntry(BB);
      }))
    return std::nullopt;
  stable_sort(Copies, [&](BasicBlock *A, BasicBlock *B) {
    return Dominators.getNode(A)->getLevel() <
           Dominators.getNode(B)->getLevel();
  });
  Loop *Outer = Loops.getLoopFor(Copies.front());
  for (unsigned Stay : {0, 1})
    if (all_of(zip(Copies, drop_begin(Copies)), [&](auto Pair) {
          auto [BB, Next] = Pair;
          return Loops.getLoopFor(BB) == Outer &&
                 Dominators.dominates(
                     BasicBlockEdge(BB, Edge{BB, Stay}.target()), Next);
        }))
      return Row{Stay, Loops.getLoopFor(Copies.back()) != Outer};
  return std::nullopt;
}

std::optional<PeeledLast> findPeeledLast(const Change &C, const Site &Latch) {
  // The peeled copy leaves the loop whichever way it goes.
  auto IsPeeled = [](Instruction *I) {
    return isa<BranchInst>(I) && I->getParent()->getUniqueSuccessor();
  };
  ArrayRef<Instruction *> Copies = C.copiesOf(Latch);
  if (!C.Pass.has(RunsLoopPasses | Unrolls) || Copies.size() != 2 ||
      IsPeeled(Copies[0]) == IsPeeled(Copies[1]))
    return std::nullopt;
  BasicBlock *Own = Copies[IsPeeled(Copies[0])]->getParent();
  Loop *L = C.loops().getLoopFor(Own);
  std::optional<Edge> Stay = L ? stayEdgeOf(*L) : std::nullopt;
  BasicBlock *Preheader = L ? L->getLoopPreheader() : nullptr,
             *Guard = Preheader ? Preheader->getSinglePredecessor() : nullptr;
  if (!Stay || Stay->From != Own || !Guard || succ_size(Guard) != 2 ||
      C.siteOf(Guard->back()) || !isa<BranchInst>(Guard->back()))
    return std::nullopt;
  return PeeledLast{{Guard, GetSuccessorNumber(Guard, Preheader)}, *Stay};
}

/// Whether \p Exit compares what each trip of \p L has just loaded, or got from
/// a call.
static bool searches(const Loop &L, const Instruction &Exit) {
  auto *Compare = dyn_cast<CmpInst>(conditionOf(Exit));
  if (!Compare)
    return false;
  bool Reads = false;
  for (Value *Side : Compare->operand_values()) {
    while (auto *Cast = dyn_cast<CastInst>(Side))
      Side = Cast->getOperand(0);
    if (L.isLoopInvariant(Side))
      continue;
    if (!isa<LoadInst>(Side) && !isRealCall(*cast<Instruction>(Side)))
      return false;
    Reads = true;
  }
  return Reads;
}

void suggestPeeledTrips(const Change &C, FlowConstraints &S) {
  if (!C.Pass.has(Unrolls | RunsLoopPasses))
    return;
  S.setSource({"peeling"});
  for (const Site &Old : C.Old.Sites) {
    ArrayRef<Instruction *> Found = C.copiesOf(Old);
    if (Old.BranchIndex == NoIndex || Found.size() < 2 ||
        !all_of(Found, [](Instruction *I) {
          return isa<BranchInst>(I) && isConditionalBranch(*I);
        }))
      continue;
    const OldBranch &Was = C.Old.Branches[Old.BranchIndex];
    if (!Was.total().valueOr(0) || any_of(Was.Counts, [](Count Successor) {
          return Successor.value() == 0;
        }))
      continue;
    // Of a loop that has lost its last trip, nothing better is known than what
    // the pass guessed, unless the trips were counted.
    if (std::optional<PeeledLast> Peeled = findPeeledLast(C, Old)) {
      suggestRow(S, countedTrips(C, Was, 1 - Peeled->Stay.Index),
                 {numbered(Peeled->Enter), numbered(Peeled->Stay)},
                 /*EndsInLoop=*/true);
      continue;
    }
    LoopInfo &Loops = C.loops();
    auto Copies =
        map_to_vector(Found, [](Instruction *I) { return I->getParent(); });
    std::optional<Row> Lined = findRow(C, Copies);
    if (!Lined)
      continue;
    // With another way out, this branch's probabilities are not those of the
    // trip count.
    Loop *Last = Loops.getLoopFor(Copies.back());
    bool EndsInLoop = Lined->EndsInLoop;
    // Rotation guesses that a loop is seldom skipped. That is right of one that
    // counts, but one that searches ends on its first trip as on any other.
    if (!C.Pass.has(Unrolls) &&
        !(EndsInLoop && Last && searches(*Last, Copies.back()->back())))
      continue;
    SmallVector<BasicBlock *, 4> Exiting;
    if (EndsInLoop && Last)
      Last->getExitingBlocks(Exiting);
    auto Leaves = [&](BasicBlock *BB) {
      const OldBranch *Other = C.branchCopiedTo(*BB);
      return Other != &Was &&
             (!Other || Other->Counts.size() != succ_size(BB) ||
              any_of(zip(successors(BB), Other->Counts), [&](auto Successor) {
                return !Last->contains(std::get<0>(Successor)) &&
                       std::get<1>(Successor).value() != 0;
              }));
    };
    if (none_of(Exiting, Leaves) &&
        (!EndsInLoop || is_contained(Exiting, Copies.back())))
      suggestRow(S,
                 (Was.WasPeeled && !Was.total().isExact()
                      ? countedTrips
                      : likelyTrips)(C, Was, 1 - Lined->Stay),
                 map_to_vector(Copies,
                               [&](BasicBlock *BB) {
                                 return StayEdge{BB->getNumber(), Lined->Stay};
                               }),
                 EndsInLoop);
  }
}

} // namespace flowkeep
