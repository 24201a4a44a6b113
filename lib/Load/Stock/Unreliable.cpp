#include "Load/Stock/Unreliable.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace flowkeep {

/// After these, counts from before the call are doubled or lost.
constexpr std::array SplitsTheRun{"fork",
                                  "vfork",
                                  "daemon",
                                  "__llvm_profile_dump",
                                  "__llvm_profile_reset_counters",
                                  "__llvm_profile_write_file"};

/// By default LLVM's counters are not atomic, so threads lose increments.
constexpr std::array StartsThreads{
    "pthread_create", "thrd_create", "__kmpc_fork_call",
    "_ZNSt6thread15_M_start_threadESt10unique_"
    "ptrINS_6_StateESt14default_deleteIS1_EEPFvvE"};

using Functions = SmallVector<const Function *>;

/// The entries of `llvm.global_ctors` or `llvm.global_dtors`.
static Functions listedIn(const Module &M, StringRef Name) {
  Functions Listed;
  if (const GlobalVariable *List = M.getNamedGlobal(Name);
      List && List->hasInitializer())
    for (const Use &Entry : List->getInitializer()->operands())
      Listed.push_back(
          dyn_cast<Function>(cast<Constant>(Entry)->getAggregateElement(1U)));
  return Listed;
}

static void addIndirectCallees(const Module &M, Functions &Work) {
  for (const Function &F : M)
    if (F.hasAddressTaken())
      Work.push_back(&F);
}

/// \p Work and all that those may call. Null entries are skipped.
static DenseSet<const Function *> withCallees(const Module &M, Functions Work) {
  DenseSet<const Function *> Reached;
  bool CallsIndirectly = false;
  while (!Work.empty()) {
    const Function *F = Work.pop_back_val();
    if (!F || !Reached.insert(F).second)
      continue;
    for (const Instruction &I : instructions(*F))
      if (const auto *Call = dyn_cast<CallBase>(&I)) {
        Work.push_back(dyn_cast<Function>(
            Call->getCalledOperand()->stripPointerCastsAndAliases()));
        if (Call->isIndirectCall() && !std::exchange(CallsIndirectly, true))
          addIndirectCallees(M, Work);
      }
  }
  return Reached;
}

/// LLVM's runtime writes the profile before these run: destructors, and the
/// exit handlers that constructors have registered.
static Functions findLateRunners(const Module &M) {
  Functions Late = listedIn(M, "llvm.global_dtors");
  DenseSet<const Function *> Early =
      withCallees(M, listedIn(M, "llvm.global_ctors"));
  for (StringRef Name : {"atexit", "__cxa_atexit"})
    if (const Function *Register = M.getFunction(Name))
      for (const User *U : Register->users())
        if (const auto *Call = dyn_cast<CallBase>(U);
            Call && !Call->arg_empty() && Early.contains(Call->getFunction()))
          Late.push_back(dyn_cast<Function>(
              Call->getArgOperand(0)->stripPointerCastsAndAliases()));
  return Late;
}

DenseSet<const Function *>
findUnreliable(Module &M, ArrayRef<FunctionCounters> All,
               function_ref<bool(const CallBase &)> MayHaveRun) {
  auto IsCalled = [&](const Function *F) {
    return F && any_of(F->users(), [&](const User *U) {
             return isa<CallBase>(U) && MayHaveRun(*cast<CallBase>(U));
           });
  };
  auto CallsAny = [&](ArrayRef<const char *> Names) {
    return any_of(
        Names, [&](StringRef Name) { return IsCalled(M.getFunction(Name)); });
  };

  Functions Work = findLateRunners(M);
  TargetLibraryInfoImpl Library(M.getTargetTriple());
  bool IsSplit = CallsAny(SplitsTheRun);
  for (const FunctionCounters &Measured : All) {
    const Function &F = *Measured.F;
    // Another form of a function may have inlined other calls than this one.
    bool IsOtherForm = Measured.Fit == FunctionCounters::Differs ||
                       (Measured.Fit == FunctionCounters::Absent &&
                        (!F.isDiscardableIfUnused() || IsCalled(&F)));
    // The training build may have removed calls that have no side effects.
    bool IsRemovable =
        F.onlyReadsMemory() && (!F.hasLocalLinkage() || IsCalled(&F));
    // LLVM's runtime calls the program's own `malloc`, for example.
    LibFunc Known = NotLibFunc;
    bool ReplacesLibrary = !F.hasLocalLinkage() && Library.getLibFunc(F, Known);
    if (IsSplit || IsOtherForm || IsRemovable || ReplacesLibrary)
      Work.push_back(&F);
  }
  if (CallsAny(StartsThreads))
    addIndirectCallees(M, Work);
  return withCallees(M, std::move(Work));
}

} // namespace flowkeep
