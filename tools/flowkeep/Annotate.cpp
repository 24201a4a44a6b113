/// \file
/// `flowkeep annotate`: the source, with a profile's counts beside it.

#include "Report/Annotation.h"
#include "Report/Listing.h"
#include "Verb.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace flowkeep {

static bool isSystemHeader(StringRef Path) {
  return Path.starts_with("/usr/include/") || Path.starts_with("/usr/lib/") ||
         Path.contains("/include/c++/") || Path.contains("/lib/clang/");
}

/// \p Wanted is the file itself, or the end of its path.
static bool isFile(StringRef Path, StringRef Wanted) {
  Wanted = sys::path::remove_leading_dotslash(Wanted);
  return Path == Wanted || Path.ends_with(("/" + Wanted).str()) ||
         sys::fs::equivalent(Path, Wanted);
}

/// Returns how many system headers it has left out.
static Expected<size_t> choose(std::vector<FileCounts> &Files,
                               ArrayRef<std::string> Named, bool WantsAll) {
  for (StringRef Wanted : Named)
    if (none_of(Files, [&](const FileCounts &Own) {
          return isFile(Own.File.Path, Wanted);
        }))
      return createStringError("it has no counts for a source '" + Wanted +
                               "'");
  size_t NumHeaders = 0;
  erase_if(Files, [&](const FileCounts &Own) {
    if (!Named.empty())
      return none_of(Named, [&](StringRef Wanted) {
        return isFile(Own.File.Path, Wanted);
      });
    bool IsHidden = !WantsAll && isSystemHeader(Own.File.Path);
    NumHeaders += IsHidden;
    return IsHidden;
  });
  return NumHeaders;
}

Expected<Status> runAnnotate(Arguments Args) {
  static cl::OptionCategory Category("Options");
  static cl::opt<std::string> Path(cl::Positional, cl::Required,
                                   cl::desc("PROFILE"), cl::cat(Category));
  static cl::list<std::string> Named(cl::Positional, cl::desc("[SOURCE...]"),
                                     cl::cat(Category));
  static cl::opt<std::string> Only("function", cl::value_desc("name"),
                                   cl::desc("Show only this function"),
                                   cl::cat(Category));
  static SourceFolderOption Folders(Category);
  static cl::opt<bool> WantsAll("system-headers",
                                cl::desc("Show the system's headers too"),
                                cl::cat(Category));
  static cl::opt<bool> AsJSON("json", cl::desc("Print JSON"),
                              cl::cat(Category));
  if (Error E = parseOptions(
          Args, Category,
          "Prints the sources of a -g build, with each line's count and each "
          "branch's\nsplit; `~` marks an estimate.\n\n"
          "  flowkeep annotate app.fkprof\n"
          "  flowkeep annotate app.fkprof parser.c --function=parse\n"))
    return E;

  Expected<ProfileFile> File = ProfileFile::open(Path);
  auto Profile =
      File ? readForReport(*File, /*WithEvidence=*/false) : File.takeError();
  if (!Profile)
    return Profile.takeError();
  const JoinedProfile &All = **Profile;
  std::vector<const MeasuredFunction *> Functions;
  double Total = 0;
  for (const MeasuredFunction &F : All.Counts.functions()) {
    Total += All.Sources.instructionsRun(F);
    if (isNamed(F, Only))
      Functions.push_back(&F);
  }
  if (Functions.empty() && !Only.empty())
    return createStringError(Path + ": it has no function '" + Only + "'");
  std::vector<FileCounts> Files = countLines(All, Functions);
  if (Files.empty())
    return createStringError(Path +
                             ": it has no source lines; compile with -g "
                             "and --generate, and run the program again");
  Expected<size_t> NumHidden =
      inFile(Path, choose(Files, Named, WantsAll || !Only.empty()));
  if (!NumHidden)
    return NumHidden.takeError();

  auto TextOf = [&](const FileCounts &Own) {
    SourceText Text = SourceText::find(Own.File, All.Sources, Folders);
    if (Text.State != SourceText::Found)
      printWarnings(Text.problem(Own.File));
    return Text;
  };
  if (AsJSON) {
    printObject(outs(), [&](json::OStream &JSON) {
      JSON.attributeArray("files", [&] {
        for (const FileCounts &Own : Files)
          JSON.object([&] { printAnnotated(JSON, Own, TextOf(Own)); });
      });
    });
    return Status::Fine;
  }
  ListSeparator Gap("\n");
  for (const FileCounts &Own : Files)
    printAnnotated(outs() << Gap, Own, TextOf(Own), Total, !Only.empty());
  if (*NumHidden)
    outs() << Gap << "--system-headers shows " << *NumHidden << " more.\n";
  return Status::Fine;
}

} // namespace flowkeep
