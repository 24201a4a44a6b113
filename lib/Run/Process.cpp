#include "Run/Process.h"
#include "ProfileData/SideFiles.h"
#include "Run/Cleanup.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"
#include <csignal>
#include <thread>
#include <unistd.h>

using namespace llvm;

namespace flowkeep {

std::string ownPath() {
  return sys::fs::getMainExecutable("flowkeep", nullptr);
}

std::string libraryPath(StringRef Name) {
  SmallString<128> Path(ownPath());
  sys::path::remove_filename(Path);
  sys::path::remove_filename(Path);
  sys::path::append(Path, "lib", Name);
  return std::string(Path);
}

std::string pluginPath() { return libraryPath("FlowKeep.so"); }

std::string loadableName(StringRef Path) {
  StringRef Name = sys::path::filename(Path);
  return (Name == "FlowKeep.so" ? Name : Path).str();
}

std::string llvmProgram(StringRef Name) {
  return (FLOWKEEP_LLVM_BIN "/" + Name).str();
}

int runAndWait(ArrayRef<std::string> Words) {
  std::string Problem;
  sys::ProcessInfo Child;
  startWatchedChild([&] {
    Child = sys::ExecuteNoWait(Words.front(), SmallVector<StringRef>(Words),
                               std::nullopt, {}, 0, &Problem);
    return Child.Pid;
  });
  int Code =
      Child.Pid ? sys::Wait(Child, std::nullopt, &Problem).ReturnCode : -1;
  forgetChild(Child.Pid);
  if (Code >= 0)
    return Code;
  WithColor::error(errs(), "flowkeep")
      << Words.front() << ": " << Problem << '\n';
  return 2;
}

/// A stream that is destroyed with an error ends the process.
static Error fill(raw_fd_ostream &OS, StringRef Path,
                  function_ref<Error(raw_pwrite_stream &)> Write) {
  Error Result = Write(OS);
  OS.flush();
  std::error_code Failure = OS.error();
  OS.clear_error();
  return Result || !Failure ? std::move(Result)
                            : createFileError(Path, Failure);
}

Error replaceFile(StringRef Path,
                  function_ref<Expected<bool>(StringRef)> Make) {
  if (Path == "-" || (sys::fs::exists(Path) && !sys::fs::is_regular_file(Path)))
    return Make(Path).takeError();
  SmallString<128> Target;
  if (sys::fs::real_path(Path, Target))
    Target = Path;
  if (StringRef Folder = sys::path::parent_path(Target);
      !Folder.empty() && !sys::fs::is_directory(Folder))
    return createStringError(
        Path + ": cannot write the output: its folder does not exist");
  // The path may itself hold a `%`, which a model would replace.
  SmallString<32> Suffix;
  sys::fs::createUniquePath(".tmp-%%%%%%%%", Suffix, /*MakeAbsolute=*/false);
  std::string Temporary = (Target + Suffix).str();
  FileRemover Cleanup(Temporary);
  sys::RemoveFileOnSignal(Temporary);
  Expected<bool> IsMade = Make(Temporary);
  if (!IsMade || !*IsMade)
    return IsMade.takeError();
  if (sys::fs::file_status Old; !sys::fs::status(Target, Old)) {
    // Only root may give a file away, but its group can often be kept.
    if (chown(Temporary.c_str(), Old.getUser(), Old.getGroup()))
      std::ignore = chown(Temporary.c_str(), -1, Old.getGroup());
    std::ignore = sys::fs::setPermissions(Temporary, Old.permissions());
  }
  std::error_code Failure = sys::fs::rename(Temporary, Target);
  return Failure ? createFileError(Path, Failure) : Error::success();
}

Error writeFile(StringRef Path,
                function_ref<Error(raw_pwrite_stream &)> Write) {
  return replaceFile(Path, [&](StringRef Temporary) -> Expected<bool> {
    std::error_code Failure;
    raw_fd_ostream OS(Temporary, Failure);
    if (Error E =
            Failure ? createFileError(Path, Failure) : fill(OS, Path, Write))
      return E;
    return true;
  });
}

Error writeFile(StringRef Path, StringRef Contents) {
  return writeFile(Path, [&](raw_ostream &OS) {
    OS << Contents;
    return Error::success();
  });
}

Error writeProfile(StringRef Path, StringRef Contents) {
  return replaceWithSideFiles(Path, [&] { return writeFile(Path, Contents); });
}

Expected<std::unique_ptr<Scratch>> Scratch::create() {
  SmallString<128> Folder;
  std::error_code Failure;
  makeWatchedFolder([&] {
    Failure = sys::fs::createUniqueDirectory("flowkeep", Folder);
    std::ignore = sys::fs::make_absolute(Folder);
    return Failure ? "" : std::string(Folder);
  });
  if (Failure)
    return createStringError("cannot make a temporary folder: " +
                             Failure.message());
  return std::make_unique<Scratch>(std::string(Folder));
}

Scratch::~Scratch() { removeWatchedFolder(Folder); }

std::string Scratch::newPath(StringRef Suffix) {
  return (Folder + "/" + Twine(NumFiles++) + Suffix).str();
}

Expected<std::string> Scratch::newFile(StringRef Suffix, StringRef Contents) {
  std::string Path = newPath(Suffix);
  if (Error E = writeFile(Path, Contents))
    return E;
  return Path;
}

static std::string takeFile(StringRef Path) {
  auto File = MemoryBuffer::getFile(Path);
  std::ignore = sys::fs::remove(Path);
  return File ? (*File)->getBuffer().str() : "";
}

/// LLVM's own time limit is an alarm, which threads cannot share.
static Outcome await(const sys::ProcessInfo &Child, const Command &C,
                     ArrayRef<std::string> Outputs) {
  unsigned Seconds = C.Seconds;
  using Clock = std::chrono::steady_clock;
  constexpr uint64_t MaxOutput = uint64_t(1) << 30;
  Clock::time_point Deadline = Clock::now() + std::chrono::seconds(Seconds);
  std::string Mishap, Signal;
  sys::ProcessInfo Ended;
  while (Seconds && Mishap.empty() &&
         !(Ended = sys::Wait(Child, 0, &Signal)).Pid) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    for (const std::string &Path : Outputs)
      if (uint64_t Size = 0;
          !sys::fs::file_size(Path, Size) && Size > MaxOutput)
        Mishap = "wrote over 1 GiB of output";
    if (Clock::now() > Deadline)
      Mishap = "did not end within " + std::to_string(Seconds) + " s";
  }
  if (!Mishap.empty())
    kill(Child.Pid, SIGKILL);
  if (!Ended.Pid)
    Ended = sys::Wait(Child, std::nullopt, &Signal);
  if (Mishap.empty() && Ended.ReturnCode == -2)
    Mishap = "crashed (" + Signal + ")";
  forgetChild(Child.Pid);
  bool LeftOrphans = C.WaitsForOrphans && hasOrphans();
  while (LeftOrphans && Mishap.empty() &&
         (!Seconds || Clock::now() < Deadline)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    LeftOrphans = hasOrphans();
  }
  if (LeftOrphans || !Mishap.empty())
    killOrphans();
  return {Ended.ReturnCode, "", "", Mishap, LeftOrphans};
}

Expected<Outcome> Scratch::run(const Command &C) {
  SmallVector<StringRef> Environment(C.Environment.begin(),
                                     C.Environment.end());
  for (char **Entry = environ; *Entry; ++Entry)
    if (none_of(C.Environment, [&](StringRef Own) {
          return Own.split('=').first == StringRef(*Entry).split('=').first;
        }))
      Environment.push_back(*Entry);
  SmallVector<StringRef> Words;
  if (!C.Folder.empty())
    Words = {"/usr/bin/env", "-C", C.Folder};
  append_range(Words, C.Words);
  std::array<std::string, 2> Outputs{newPath(".out"), newPath(".err")};
  std::string Problem;
  sys::ProcessInfo Child;
  startWatchedChild([&] {
    Child = sys::ExecuteNoWait(Words.front(), Words, Environment,
                               {C.Input, Outputs[0], Outputs[1]}, 0, &Problem);
    return Child.Pid;
  });
  if (!Child.Pid)
    return createStringError(C.Words.front() + ": cannot run it: " + Problem);
  Outcome Result = await(Child, C, Outputs);
  Result.Output = takeFile(Outputs[0]);
  Result.Errors = takeFile(Outputs[1]);
  return Result;
}

Expected<std::string> Scratch::runTool(const Command &C, const Twine &Purpose) {
  constexpr size_t MaxShown = 3000;
  Expected<Outcome> Result = run(C);
  if (!Result)
    return Result.takeError();
  if (Result->Status == 0)
    return std::move(Result->Output);
  return createStringError(
      Purpose + ": " + sys::path::filename(C.Words.front()) + " " +
      (Result->Mishap.empty() ? "says" : Result->Mishap) + "\n" +
      StringRef(Result->Errors).take_front(MaxShown).rtrim());
}

} // namespace flowkeep
