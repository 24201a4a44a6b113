#include "Support.h"
#include "Load/Analyses.h"
#include "Run/Process.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;

namespace flowkeep::fuzz {

void require(bool Holds, const Twine &Promise) {
  if (!Holds)
    report_fatal_error("broken promise: " + Promise);
}

std::string asFile(StringRef Bytes) {
  static std::unique_ptr<Scratch> Files = cantFail(Scratch::create());
  static std::string Path = Files->newPath("");
  cantFail(writeFile(Path, Bytes));
  return Path;
}

std::string sample(StringRef Name) {
  return (FLOWKEEP_SAMPLES "/" + Name).str();
}

std::unique_ptr<Module> readSample(StringRef Name, LLVMContext &Ctx) {
  return cantFail(readModule(sample(Name), Ctx));
}

void runVerb(Expected<Status> (&Verb)(Arguments),
             std::initializer_list<const char *> Args) {
  SmallVector<const char *> All{"flowkeep"};
  append_range(All, Args);
  cl::ResetAllOptionOccurrences();
  consumeError(Verb(All).takeError());
}

/// Returns false after an error.
static bool runPasses(Module &M, StringRef Text) {
  struct Quiet : DiagnosticHandler {
    bool handleDiagnostics(const DiagnosticInfo &) override { return true; }
  };
  M.getContext().setDiagnosticHandler(std::make_unique<Quiet>());
  PassInstrumentationCallbacks Callbacks;
  PassBuilder Builder(nullptr, {}, std::nullopt, &Callbacks);
  llvmGetPassPluginInfo().RegisterPassBuilderCallbacks(Builder);
  Analyses All(Builder);
  ModulePassManager Passes;
  cantFail(Builder.parsePassPipeline(Passes, Text));
  Passes.run(M, All.OfModules);
  return !M.getContext().getDiagHandlerPtr()->HasErrors;
}

void optimise(Module &M, StringRef FirstPass, StringRef Profile) {
  cl::ResetAllOptionOccurrences();
  cl::getRegisteredOptions()["flowkeep-profile"]->addOccurrence(0, "", Profile);
  if (!runPasses(M, FirstPass))
    return;
  runPasses(M, "pgo-icall-prom,cgscc(inline),function(print<paths>,"
               "loop(loop-rotate),loop-unroll<runtime>,jump-threading,"
               "simplifycfg-pu<switch-to-lookup>,block-placement,"
               "print<profile>),profile-verify<warn>");
  require(!verifyModule(M, &errs()), "the IR stays valid");
}

void mutateWords(std::string &Words, size_t Room) {
  size_t Size = Words.size();
  Words.resize(Size + alignDown(Room, 8));
  if (!Words.empty())
    Words.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t *>(Words.data()),
                                  Size, Words.size()));
  Words.resize(alignTo(Words.size(), 8));
}

} // namespace flowkeep::fuzz
