/// \file
/// Loads a sample profile through LLVM's pass, which knows how to match it.

#include "ProfileUpdate/Measured.h"
#include "ProfileUpdate/Metadata.h"
#include "Transforms/Load/Sources.h"
#include "Transforms/Load/StockLoader.h"
#include "llvm/ProfileData/SampleProfReader.h"
#include "llvm/Transforms/IPO/SampleProfile.h"

using namespace llvm;
using namespace llvm::sampleprof;

namespace flowkeep {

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
    SampleProfileLoaderPass Loader(
        MemoryFile.str(), "", ThinOrFullLTOPhase::None, fileSystemOf(Contents));
    MAM.invalidate(M, Loader.run(M, MAM));
  });
  if (Found && !all_of(M, std::mem_fn(&Function::isDeclaration)) &&
      none_of(M, [](Function &F) { return F.getEntryCount(); }))
    return matchesNothing(M, *Found);
  return Found;
}

} // namespace flowkeep
