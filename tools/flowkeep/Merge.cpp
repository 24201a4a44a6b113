/// \file
/// `flowkeep merge`: adds profiles up.

#include "ProfileData/Merge.h"
#include "ProfileData/ProfileFile.h"
#include "Run/Process.h"
#include "Verb.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace flowkeep {

static Expected<RecordFile> readWhole(const ProfileFile &File) {
  Expected<RecordFile> Records = File.records();
  if (Error E = Records ? Records->checkAll() : Error::success())
    return inFile(File.path(), std::move(E));
  return Records;
}

Expected<Status> runMerge(Arguments Args) {
  static cl::OptionCategory Category("Options");
  static cl::list<std::string> Inputs(cl::Positional, cl::desc("PROFILE..."),
                                      cl::cat(Category));
  static cl::list<std::string> Weighted(
      "weighted-input", cl::desc("Add a profile this many times"),
      cl::value_desc("weight>,<profile"), cl::cat(Category));
  static cl::opt<std::string> Output("o", cl::Required,
                                     cl::desc("Where to write"),
                                     cl::value_desc("file"), cl::cat(Category));
  static cl::opt<bool> AllowsOtherBuilds(
      "other-builds", cl::desc("Keep both forms of a function that differs"),
      cl::cat(Category));
  static cl::opt<bool> SkipsDamaged(
      "skip-damaged", cl::desc("Name each input that is damaged, and go on"),
      cl::cat(Category));
  if (Error E = parseOptions(Args, Category,
                             "Adds profiles up. Their order makes no "
                             "difference, and @FILE names more.\n\n"
                             "  flowkeep merge runs/*.fkprof "
                             "--weighted-input=10,rare.fkprof -o app.fkprof\n"))
    return E;

  std::vector<std::pair<StringRef, uint64_t>> All;
  for (const std::string &Path : Inputs)
    All.emplace_back(Path, 1);
  for (StringRef Text : Weighted) {
    auto [Number, Path] = Text.split(',');
    uint64_t Weight = 0;
    if (!to_integer(Number.trim(), Weight, 10) || !Weight || Path.empty())
      return createStringError(
          "--weighted-input=" + Text +
          ": expected a whole number above zero, a comma and a file");
    All.emplace_back(Path, Weight);
  }
  if (All.empty())
    return createStringError("there is no profile to merge");

  if (Error E = checkNameOfMeasured(Output))
    return E;

  ProfileSum Sum(AllowsOtherBuilds);
  SideFileFinder Finder;
  StringSet<> Paths(from_range, make_first_range(All));
  bool HasAny = false;
  Progress Adding("adding profiles", All.size());
  for (auto [Path, Weight] : All) {
    Adding.step();
    // A shell's `*` finds side files too, which come with their profile.
    if (std::optional<StringRef> Owner = ownerOfSideFile(Path);
        Owner && Paths.contains(*Owner))
      continue;
    Expected<ProfileFile> File =
        ProfileFile::open(Path, "the profile", &Finder);
    if (File && File->bytes().empty()) {
      printWarnings((Path + ": skipped, since it is empty").str());
      continue;
    }
    bool IsOtherKind =
        File && !is_contained({ProfileKind::Unknown, ProfileKind::Measured},
                              File->kind());
    Expected<RecordFile> Records = File ? readWhole(*File) : File.takeError();
    // A mistyped name or another kind of profile is the user's mistake.
    if (!Records && SkipsDamaged && sys::fs::exists(Path) && !IsOtherKind) {
      printWarnings("skipped " + toString(Records.takeError()));
      continue;
    }
    if (Error E = Records ? inFile(Path, Sum.add(*Records, Weight))
                          : Records.takeError())
      return E;
    HasAny = true;
  }
  if (!HasAny)
    return createStringError("no input has any counts to merge");
  Expected<StringRef> Bytes = inFile(Output, Sum.finish());
  if (Error E = Bytes ? writeProfile(Output, *Bytes) : Bytes.takeError())
    return E;
  return Status::Fine;
}

} // namespace flowkeep
