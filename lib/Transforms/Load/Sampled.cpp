/// \file
/// LLVM's reader of sample profiles follows the sizes and offsets in a file on
/// trust. So it is tried in a child process, where a crash does no harm.

#include "Transforms/Load/ProfileLoad.h"
#include "llvm/ProfileData/ProfileCommon.h"
#include "llvm/ProfileData/SampleProfReader.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/VirtualFileSystem.h"
#include <csignal>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace flowkeep {

/// Keeps the child from printing, or from tidying up for its parent.
static void dieQuietly() {
  for (int Signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP})
    (void)std::signal(Signal, SIG_DFL);
  rlimit NoCore{0, 0};
  setrlimit(RLIMIT_CORE, &NoCore);
  close(STDERR_FILENO);
  remove_fatal_error_handler();
  install_fatal_error_handler([](void *, const char *, bool) { _exit(1); });
}

/// With \p M, the reader goes to its functions by a table of offsets. Without,
/// it reads from end to end.
static bool isSafe(StringRef Path, const Module *M) {
  LLVMContext Ctx;
  Ctx.setDiagnosticHandlerCallBack([](const DiagnosticInfo *, void *) {});
  auto Created = sampleprof::SampleProfileReader::create(
      Path, Ctx, *vfs::getRealFileSystem());
  // What the reader notices, it will report when it is run in earnest.
  if (!Created)
    return true;
  sampleprof::SampleProfileReader &Reader = **Created;
  Reader.setModule(M);
  bool Failed = bool(Reader.read());
  if (!M) {
    Module All("", Ctx);
    for (auto &Samples : make_second_range(Reader.getProfiles()))
      All.getOrInsertFunction(Samples.getFunction().str(),
                              Type::getVoidTy(Ctx));
    return isSafe(Path, &All);
  }
  if (Failed)
    return true;
  // LLVM stops the compiler if it cannot find the cutoff that it wants.
  auto Cutoffs = map_range(Reader.getSummary().getDetailedSummary(),
                           [](const auto &Entry) { return Entry.Cutoff; });
  return is_sorted(Cutoffs) &&
         is_contained(Cutoffs, ProfileSummaryBuilder::DefaultCutoffs.back());
}

Error checkSampleProfile(StringRef Path, const Module *M) {
  pid_t Child = fork();
  if (Child == 0) {
    dieQuietly();
    _exit(isSafe(Path, M) ? 0 : 1);
  }
  // If there can be no trial, the file gets the trust that LLVM gives it.
  int Status = 0;
  if (Child > 0)
    sys::RetryAfterSignal(-1, waitpid, Child, &Status, 0);
  return Status
             ? createStringError("corrupt sample profile: LLVM cannot read it")
             : Error::success();
}

} // namespace flowkeep
