#include "Load/Stock/StockCounts.h"
#include "Load/Stock/Derive.h"
#include "Load/Stock/Unreliable.h"
#include "Profile/Arithmetic.h"
#include "Profile/Consistency.h"
#include "Profile/Metadata.h"
#include "Profile/Network.h"
#include "Profile/Remainder.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace llvm;

namespace flowkeep {
namespace {

class ModuleSolver {
public:
  ModuleSolver(ArrayRef<FunctionCounters> All, FunctionAnalysisManager &FAM)
      : All(All), FAM(FAM) {
    for (const FunctionCounters &Measured : All)
      if (Measured.Fit == FunctionCounters::Fits)
        Functions.try_emplace(Measured.F,
                              Solved{&Measured, FunctionProfile(*Measured.F)});
  }

  StockCounts run(Module &M) {
    std::vector<Function *> CalleesFirst = proveAll(M);
    Unreliable = findUnreliable(M, All, [&](const CallBase &Call) {
      return !runsOf(Call).isExactZero();
    });
    for (Function *F : reverse(CalleesFirst))
      if (Solved &Own = Functions.at(F);
          Own.Measured->Trust != FunctionCounters::Approximate &&
          !Unreliable.contains(F) && !joinWithCalls(Own.P))
        Result.Contradicted = F;

    for (const FunctionCounters &Measured : All) {
      if (Measured.Fit != FunctionCounters::Fits)
        continue;
      FunctionProfile &P = Functions.at(Measured.F).P;
      estimateRest(P, Measured);
      if (Unreliable.contains(Measured.F))
        demoteAll(P);
      else if (Measured.ran() &&
               (!findImbalances(P).empty() || !fitsTripCounts(P, FAM)))
        Result.Contradicted = Measured.F;
      Result.Profiles.push_back(std::move(P));
    }
    if (Result.Contradicted)
      Result.demote();
    return std::move(Result);
  }

private:
  struct Solved {
    const FunctionCounters *Measured;
    FunctionProfile P;
  };

  void prove(Function &F) {
    Solved &Own = Functions.at(&F);
    if (std::optional<FunctionProfile> P =
            proveCounts(*Own.Measured, Calls, FAM)) {
      Own.P = std::move(*P);
      return;
    }
    Result.Contradicted = &F;
    Own.P = FunctionProfile(F);
    Calls.openLeaks(Own.P, FAM.getResult<TargetLibraryAnalysis>(F));
  }

  /// Functions that call each other are first assumed to escape, so that no
  /// proof rests on itself. They do escape only if something else in them does.
  void proveComponent(ArrayRef<Function *> Component, bool IsRecursive) {
    for (Function *F : Component)
      prove(*F);
    for (Function *F : Component)
      Calls.set(*F, {});
    Escape Possible;
    for (Function *F : Component)
      Possible.add(Calls.of(Functions.at(F).P,
                            FAM.getResult<TargetLibraryAnalysis>(*F)));
    for (Function *F : Component)
      Calls.set(*F, Possible);
    if (IsRecursive)
      for (Function *F : Component)
        prove(*F);
  }

  /// Returns the functions that fit, in the order in which they were proved.
  std::vector<Function *> proveAll(Module &M) {
    CallGraph Graph(M);
    // The walk starts from outside, and must get to unused functions too.
    for (Function &F : M)
      if (F.hasLocalLinkage())
        Graph.getExternalCallingNode()->addCalledFunction(nullptr, Graph[&F]);
    std::vector<Function *> Order;
    for (auto At = scc_begin(&Graph); !At.isAtEnd(); ++At) {
      size_t First = Order.size();
      for (CallGraphNode *Node : *At)
        if (Functions.contains(Node->getFunction()))
          Order.push_back(Node->getFunction());
      proveComponent(ArrayRef(Order).drop_front(First), At.hasCycle());
    }
    return Order;
  }

  Count runsOf(const CallBase &Call) const {
    auto Caller = Functions.find(Call.getFunction());
    if (Caller == Functions.end())
      return Count::unknown();
    const FunctionProfile &P = Caller->second.P;
    BlockCounts Counts = P.counts(*Call.getParent());
    bool NeverRan =
        Counts.Executions.isExactZero() && Counts.Gained.isExactZero();
    return NeverRan || Counts.isSealed() ? Counts.Executions : P.count(Call);
  }

  /// Checks the entry count against the calls, which decide it if they are all
  /// in sight and exact. Returns false on a contradiction.
  bool joinWithCalls(FunctionProfile &P) {
    Function &F = P.function();
    if (F.isWeakForLinker())
      return true;
    Count Certain = Count::zero();
    bool AreAllKnown = F.hasLocalLinkage();
    for (const Use &U : F.uses()) {
      const auto *Call = dyn_cast<CallBase>(U.getUser());
      // The counts of an inline function include its copies in other modules.
      bool IsCounted = Call && Call->isCallee(&U) &&
                       !Call->getFunction()->isWeakForLinker() &&
                       !Unreliable.contains(Call->getFunction());
      Count Runs = IsCounted ? runsOf(*Call) : Count::unknown();
      AreAllKnown &= Runs.isExact();
      if (Runs.isExact())
        Certain = add(Certain, Runs);
    }
    Count &Entry = P.at(F.front()).Executions;
    if (Entry.isExact())
      return AreAllKnown ? Entry == Certain
                         : Entry.value() >= Certain.valueOr(0);
    if (!AreAllKnown)
      return true;
    if (Certain.isExactZero() && !Functions.at(&F).Measured->ran()) {
      fillWithZeros(P);
      return true;
    }
    Entry = Certain;
    if (ProfileNetwork(P).propagate())
      return true;
    Entry = Count::unknown();
    return false;
  }

  ArrayRef<FunctionCounters> All;
  FunctionAnalysisManager &FAM;
  DenseMap<const Function *, Solved> Functions;
  DenseSet<const Function *> Unreliable;
  Escapes Calls;
  StockCounts Result;
};

} // namespace

void StockCounts::store(FunctionAnalysisManager &FAM) const {
  for (const FunctionProfile &P : Profiles) {
    // What was counted replaces a hint, even one that rounds to it.
    for (BasicBlock &BB : P.function())
      if (Instruction *Branch = BB.getTerminator();
          hasBranchWeightOrigin(*Branch) && P.counts(BB).outflow().valueOr(0))
        Branch->setMetadata(LLVMContext::MD_prof, nullptr);
    storeProfile(P);
    FAM.invalidate(P.function(), PreservedAnalyses::none());
  }
}

void StockCounts::demote() { for_each(Profiles, demoteAll); }

StockCounts deriveCounts(Module &M, ArrayRef<FunctionCounters> All,
                         FunctionAnalysisManager &FAM) {
  // Matching may have split the edges of an indirectbr.
  for (Function &F : M)
    if (any_of(F, std::mem_fn(&BasicBlock::hasAddressTaken)))
      FAM.invalidate(F, PreservedAnalyses::none());
  return ModuleSolver(All, FAM).run(M);
}

} // namespace flowkeep
