/// \file
/// Counts survive any end of a process. They are exact only if the runtime
/// knows that it came in a call, so it is told before each such call.

#include "Instrument/Probes.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace flowkeep {

constexpr StringRef Stop = "__flowkeep_stop";

/// The runtime's function for a call to libc's \p Name, or an empty string.
static StringRef hookFor(StringRef Name) {
  return StringSwitch<StringRef>(Name)
      .Cases({"_exit", "_Exit"}, "__flowkeep_end")
      .Cases({"abort", "__assert_fail", "quick_exit", "daemon"}, Stop)
      .Cases({"execl", "execle", "execlp", "execv", "execve", "execveat",
              "execvp", "execvpe", "fexecve"},
             Stop)
      .Cases({"_Fork", "clone"}, "__flowkeep_clone")
      .Cases({"longjmp", "_longjmp", "siglongjmp", "__longjmp_chk",
              "setcontext", "swapcontext", "pthread_exit"},
             "__flowkeep_jump")
      .Default("");
}

void insertProcessProbes(Prober &Probe, Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<CallBase>(&I);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    StringRef Hook = Callee && Callee->isDeclarationForLinker()
                         ? hookFor(Callee->getName())
                         : "";
    if (Hook.empty())
      continue;
    if (Hook == Stop && !Call->doesNotReturn()) {
      if (Call->isTerminator() || Call->isMustTailCall())
        continue;
      Probe.SetInsertPoint(Call->getNextNode());
      callRuntime(Probe, "__flowkeep_resume", Probe.getVoidTy(), {});
    }
    Probe.SetInsertPoint(Call);
    callRuntime(Probe, Hook, Probe.getVoidTy(), {});
  }
}

} // namespace flowkeep
