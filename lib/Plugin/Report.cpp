#include "Plugin/Report.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Pass.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace flowkeep {

static cl::opt<int>
    FaultStatus("flowkeep-fault-status", cl::Hidden,
                cl::desc("Exit with this status when a check finds a fault; "
                         "`flowkeep opt` tells faults from bad input by it"));

static cl::opt<bool>
    PrintsNotes("flowkeep-print-notes", cl::Hidden,
                cl::desc("For `flowkeep cc -Werror`: print the warnings that "
                         "are not to be errors"));

void reportWarnings(LLVMContext &Ctx, ArrayRef<std::string> Warnings) {
  if (!PrintsNotes)
    reportStale(Ctx, Warnings);
  else
    for (const std::string &Warning : Warnings)
      WithColor::warning() << "flowkeep: " << Warning << '\n';
}

void reportStale(LLVMContext &Ctx, ArrayRef<std::string> Warnings) {
  for (const std::string &Warning : Warnings)
    Ctx.diagnose(DiagnosticInfoGeneric("flowkeep: " + Warning, DS_Warning));
}

static void fail(LLVMContext &Ctx, const Twine &Message) {
  // opt exits inside diagnose(), and would leave its empty output file behind.
  sys::RunInterruptHandlers();
  Ctx.diagnose(DiagnosticInfoGeneric("flowkeep: " + Message, DS_Error));
}

void reportBadInput(LLVMContext &Ctx, Error E) {
  fail(Ctx, toString(std::move(E)));
}

Pass *createRefusal(std::string Message) {
  static char ID;
  struct Refusal : ImmutablePass {
    explicit Refusal(std::string Message)
        : ImmutablePass(ID), Message(std::move(Message)) {}
    bool doInitialization(Module &M) override {
      reportBadInput(M.getContext(), createStringError(Message));
      return false;
    }
    std::string Message;
  };
  return new Refusal(std::move(Message));
}

void reportFaults(LLVMContext &Ctx, ArrayRef<std::string> Faults) {
  constexpr size_t MaxShown = 50;
  if (Faults.empty())
    return;
  std::string Message = "the profile is inconsistent:\n  " +
                        join(Faults.take_front(MaxShown), "\n  ");
  if (Faults.size() > MaxShown)
    Message += "\n  and " + utostr(Faults.size() - MaxShown) + " more";
  if (!FaultStatus) {
    fail(Ctx, Message);
    return;
  }
  sys::RunInterruptHandlers();
  errs() << "error: flowkeep: " << Message << '\n';
  sys::Process::Exit(FaultStatus);
}

} // namespace flowkeep
