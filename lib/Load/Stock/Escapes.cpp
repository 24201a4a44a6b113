#include "Load/Stock/Escapes.h"
#include "Profile/Leaks.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace flowkeep {

/// Whether \p Call runs library code that neither ends the program nor calls
/// back into it.
static bool staysInLibrary(const CallBase &Call, const TargetLibraryInfo &TLI) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration())
    return Call.isInlineAsm();
  StringRef Name = Callee->getName();
  // These raise an exception, or abort without writing a profile.
  if (Name.starts_with("__cxa_") ||
      (Name.starts_with("_ZSt") && Name.contains("__throw_")) ||
      is_contained({"abort", "__assert_fail", "_ZSt9terminatev", "llvm.trap"},
                   Name))
    return true;
  if (Call.doesNotReturn())
    return false;
  if (Callee->isIntrinsic())
    return Call.hasFnAttr(Attribute::NoCallback);
  LibFunc Known = NotLibFunc;
  return TLI.getLibFunc(*Callee, Known) && Known != LibFunc_qsort &&
         !Name.starts_with("exec");
}

Escape Escapes::of(const CallBase &Call, const TargetLibraryInfo &TLI) const {
  Escape Possible{!Call.willReturn(), !Call.doesNotThrow()};
  const Function *Callee = Call.getCalledFunction();
  if (auto Known = ByFunction.find(Callee);
      Known != ByFunction.end() && !Callee->isInterposable()) {
    Possible.Jumps &= Known->second.Jumps;
    Possible.Throws &= Known->second.Throws;
  } else if (staysInLibrary(Call, TLI)) {
    Possible.Jumps = false;
    // The C library throws only to cancel a thread.
    Possible.Throws &= !Callee || Callee->getName().starts_with("_");
  }
  if (const auto *Invoke = dyn_cast<InvokeInst>(&Call))
    Possible.Throws &= !landsEveryException(*Invoke);
  return Possible;
}

void Escapes::openLeaks(FunctionProfile &P,
                        const TargetLibraryInfo &TLI) const {
  openUnavoidableLeaks(P);
  for (BasicBlock &BB : P.function())
    for (Instruction &I : BB) {
      if (!mayLeak(I))
        continue;
      if (returnsTwice(I))
        P.at(BB).Gained = Count::unknown();
      if (of(cast<CallBase>(I), TLI).any())
        P.at(BB).Leaked = Count::unknown();
    }
}

Escape Escapes::of(const FunctionProfile &P,
                   const TargetLibraryInfo &TLI) const {
  Escape All;
  for (BasicBlock &BB : P.function()) {
    BlockCounts Counts = P.counts(BB);
    if (Counts.Executions.isExactZero() && Counts.Gained.isExactZero())
      continue;
    for (Instruction &I : BB)
      if (const auto *Call = dyn_cast<CallBase>(&I))
        All.add(of(*Call, TLI));
    All.Throws |=
        BB.getTerminator()->mayThrow() && !isa<CallBase>(BB.getTerminator());
  }
  return All;
}

} // namespace flowkeep
