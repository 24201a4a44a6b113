/// \file
/// Applies LLVM's own profiles through LLVM's passes, which alone know where it
/// put its counters, and how it matches samples.

#include "ProfileUpdate/Measured.h"
#include "ProfileUpdate/Metadata.h"
#include "Transforms/Load/Sources.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/Transforms/IPO/SampleProfile.h"
#include "llvm/Transforms/Instrumentation/PGOInstrumentation.h"

using namespace llvm;

namespace flowkeep {
namespace {

/// Holds back LLVM's messages about the profile, so that they are reported as
/// ours are, and an error only once.
struct Collector : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (const auto *Message = dyn_cast<DiagnosticInfoPGOProfile>(&Info)) {
      (Info.getSeverity() == DS_Error ? Errors : Found)
          .push_back(Message->getMsg().str());
      return true;
    }
    if (const auto *Message = dyn_cast<DiagnosticInfoSampleProfile>(&Info)) {
      std::string Line = Message->getLineNum()
                             ? "line " + utostr(Message->getLineNum()) + ": "
                             : "";
      (Info.getSeverity() == DS_Error ? Errors : Found)
          .push_back(Line + Message->getMsg().str());
      return true;
    }
    return Next->handleDiagnostics(Info);
  }

  std::unique_ptr<DiagnosticHandler> Next;
  Warnings Found;
  Warnings Errors;
};

} // namespace

/// `pgo-instr-use` splits the critical edges that had counters.
static void rejoinEdges(Function &F, unsigned FirstNewBlock) {
  for (BasicBlock &BB : make_early_inc_range(F)) {
    BasicBlock *From = BB.getSinglePredecessor(), *To = BB.getSingleSuccessor();
    if (BB.getNumber() < FirstNewBlock || BB.size() != 1 || !From || !To ||
        To->getNumber() >= FirstNewBlock || BB.hasAddressTaken())
      continue;
    To->replacePhiUsesWith(&BB, From);
    From->getTerminator()->replaceSuccessorWith(&BB, To);
    BB.eraseFromParent();
  }
}

template <typename PassT>
static Expected<Warnings> annotate(Module &M, ModuleAnalysisManager &MAM,
                                   PassT Loader) {
  for_each(M, clearProfile);
  LLVMContext &Ctx = M.getContext();
  auto Handler = std::make_unique<Collector>();
  Collector &Messages = *Handler;
  Messages.Next = Ctx.getDiagnosticHandler();
  Ctx.setDiagnosticHandler(std::move(Handler));
  MAM.invalidate(M, Loader.run(M, MAM));
  Warnings Found = std::move(Messages.Found),
           Errors = std::move(Messages.Errors);
  Ctx.setDiagnosticHandler(std::move(Messages.Next));
  if (!Errors.empty())
    return createStringError(Errors.front());
  if (!all_of(M, std::mem_fn(&Function::isDeclaration)) &&
      none_of(M, [](Function &F) { return F.getEntryCount(); }))
    return matchesNothing(M, Found);
  return Found;
}

Expected<Warnings> annotateFrom(Module &M, ModuleAnalysisManager &MAM,
                                const IndexedProfile &Profile) {
  std::vector<std::pair<Function *, unsigned>> Defined;
  for (Function &F : M)
    Defined.emplace_back(&F, F.getMaxBlockNumber());
  Expected<Warnings> Found =
      annotate(M, MAM, PGOInstrumentationUse(Profile.Path));
  for (auto [F, FirstNewBlock] : Defined)
    rejoinEdges(*F, FirstNewBlock);
  return Found;
}

Expected<Warnings> annotateFrom(Module &M, ModuleAnalysisManager &MAM,
                                const SampledProfile &Profile) {
  if (Error E = checkSampleProfile(Profile.Path, &M))
    return E;
  for (Function &F : M)
    if (!F.isDeclaration())
      F.addFnAttr("use-sample-profile");
  return annotate(M, MAM, SampleProfileLoaderPass(Profile.Path));
}

} // namespace flowkeep
