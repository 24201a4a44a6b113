#include "Transforms/Load/StockLoader.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DiagnosticInfo.h"

using namespace llvm;

namespace flowkeep {
namespace {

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

IntrusiveRefCntPtr<vfs::FileSystem> fileSystemOf(StringRef Bytes) {
  auto Files = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  Files->addFileNoOwn(MemoryFile, /*ModificationTime=*/0,
                      MemoryBufferRef(Bytes, MemoryFile));
  return Files;
}

Expected<Warnings> collectMessages(LLVMContext &Ctx,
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

} // namespace flowkeep
