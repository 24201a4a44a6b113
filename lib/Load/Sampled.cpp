/// \file
/// Loads a sample profile through LLVM's pass, which knows how to match it.

#include "Load/Sources.h"
#include "Profile/Measured.h"
#include "Profile/Metadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/ProfileData/SampleProfReader.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/Transforms/IPO/SampleProfile.h"

using namespace llvm;
using namespace llvm::sampleprof;

namespace flowkeep {
namespace {

struct Collector : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &Info) override {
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

/// Calls \p Load, and holds back LLVM's messages about the profile. Returns the
/// first error, or else the warnings.
static Expected<Warnings> collectMessages(LLVMContext &Ctx,
                                          function_ref<void()> Load) {
  auto Handler = std::make_unique<Collector>();
  Collector &Messages = *Handler;
  Messages.Next = Ctx.getDiagnosticHandler();
  Ctx.setDiagnosticHandler(std::move(Handler));
  Load();
  Warnings Found = std::move(Messages.Found),
           Errors = std::move(Messages.Errors);
  Ctx.setDiagnosticHandler(std::move(Messages.Next));
  if (!Errors.empty())
    return createStringError(Errors.front());
  return Found;
}

/// A copy with a terminator, up to which LLVM's readers read.
static std::string contentsOf(const ProfileFile &File) {
  std::string Converted;
  return asUTF8(File.bytes(), Converted).str();
}

/// The reader of the extensible format takes its table of sections on trust.
static Error checkLength(const std::string &Contents) {
  std::unique_ptr<MemoryBuffer> Bytes = MemoryBuffer::getMemBuffer(Contents);
  if (!SampleProfileReaderExtBinary::hasFormat(*Bytes))
    return Error::success();
  LLVMContext Quiet;
  Quiet.setDiagnosticHandlerCallBack([](const DiagnosticInfo *, void *) {});
  SampleProfileReaderExtBinary Reader(std::move(Bytes), Quiet);
  if (static_cast<SampleProfileReader &>(Reader).readHeader() ||
      Reader.getFileSize() > Contents.size())
    return createStringError("truncated or corrupt sample profile");
  return Error::success();
}

Error checkSampleProfile(const ProfileFile &File) {
  return inFile(File.path(), checkLength(contentsOf(File)));
}

Expected<Warnings> loadSampled(Module &M, ModuleAnalysisManager &MAM,
                               const ProfileFile &File) {
  std::string Contents = contentsOf(File);
  if (Error E = checkLength(Contents))
    return E;
  for (Function &F : M)
    if (!F.isDeclaration()) {
      dropStoredCounts(F);
      F.addFnAttr("use-sample-profile");
    }
  Expected<Warnings> Found = collectMessages(M.getContext(), [&] {
    constexpr StringRef Name = "/profile";
    auto Files = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
    Files->addFile(Name, /*ModificationTime=*/0,
                   MemoryBuffer::getMemBuffer(Contents));
    SampleProfileLoaderPass Loader(Name.str(), "", ThinOrFullLTOPhase::None,
                                   Files);
    MAM.invalidate(M, Loader.run(M, MAM));
  });
  if (Found && !all_of(M, std::mem_fn(&Function::isDeclaration)) &&
      none_of(M, [](Function &F) { return F.getEntryCount(); }))
    return matchesNothing(M, *Found);
  return Found;
}

} // namespace flowkeep
