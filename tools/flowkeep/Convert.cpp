/// \file
/// `flowkeep convert`: writes a profile in another format.

#include "ProfileData/Merge.h"
#include "ProfileData/StockExport.h"
#include "ProfileData/TextExport.h"
#include "Report/Exports.h"
#include "Report/Listing.h"
#include "Run/Refit.h"
#include "Verb.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace flowkeep {

constexpr StringRef GiveSources =
    "; give the trained sources, as in `-- -O2 app.c` or with "
    "--compile-commands";

static Expected<PortableProfile> readAlone(const ProfileFile &File) {
  if (File.kind() == ProfileKind::Indexed)
    return createStringError(File.path() +
                             ": a .profdata does not say what its counters "
                             "count" +
                             GiveSources);
  if (File.kind() == ProfileKind::Text)
    return createStringError(File.path() +
                             ": it has no 'code' lines, so it needs its "
                             "module; give that with --module");
  Expected<RecordFile> Records = File.records();
  if (!Records)
    return Records.takeError();
  return inFile(File.path(), PortableProfile::read(*Records));
}

static Expected<std::string> convert(const ProfileFile &File,
                                     StringRef Extension,
                                     const SourceOptions &Sources) {
  if (Extension == ".fkprof" && Sources.empty() &&
      File.kind() == ProfileKind::Measured) {
    Expected<MeasuredProfile> Whole = File.measured();
    return Whole ? inFile(File.path(), finishImage(File.bytes()))
                 : Whole.takeError();
  }
  Expected<PortableProfile> Profile =
      Sources.empty() ? readAlone(File) : refitProfile(File, Sources);
  if (!Profile)
    return Profile.takeError();
  if (Extension == ".fkprof")
    return inFile(File.path(), Profile->write());
  if (Extension == ".profdata") {
    if (!Profile->hasLayouts())
      return createStringError(File.path() +
                               ": it does not say where LLVM would count" +
                               GiveSources);
    return inFile(File.path(), writeStockProfile(*Profile));
  }
  std::string Text = writeTextProfile(*Profile);
  if (Text.size() > TextProfile::MaxSize)
    return createStringError(File.path() + ": as text it would be over 64 MiB, "
                                           "and could not be read again");
  return Text;
}

static Expected<std::string> forViewer(ProfileFile File, bool IsFolded,
                                       const SourceOptions &Sources) {
  if (!Sources.empty() || File.kind() != ProfileKind::Measured) {
    Expected<std::string> Bytes = convert(File, ".fkprof", Sources);
    if (!Bytes)
      return Bytes;
    File = ProfileFile::inMemory(File.path(), *Bytes);
  }
  auto Profile = readForReport(File, /*WithEvidence=*/IsFolded);
  if (!Profile)
    return Profile.takeError();
  if (!(*Profile)->Sources.isComplete())
    return createStringError(File.path() +
                             ": it does not say how many instructions its "
                             "blocks have" +
                             GiveSources);
  std::string Text;
  raw_string_ostream OS(Text);
  (IsFolded ? writeFoldedStacks : writeCallgrind)(OS, **Profile);
  return Text;
}

Expected<Status> runConvert(Arguments Args) {
  static cl::OptionCategory Category("Options");
  static cl::opt<std::string> Input(cl::Positional, cl::Required,
                                    cl::desc("PROFILE [-- CLANG-ARGS]"),
                                    cl::cat(Category));
  static cl::opt<std::string> Output(
      "o", cl::Required, cl::value_desc("file"),
      cl::desc("A .fkprof, .profdata, .txt, .callgrind or .folded; or - to "
               "print text"),
      cl::cat(Category));
  static SourceOptions Sources(Category);
  if (Error E = parseOptions(
          Sources.takeArguments(Args), Category,
          "Writes a profile in the format that the output's name asks for. "
          "Reading a\n.profdata takes the sources and flags of its training "
          "build.\n\n"
          "  flowkeep convert app.fkprof -o app.profdata\n"
          "  flowkeep convert app.profdata -o app.fkprof -- -O2 main.c "
          "lib.c\n"))
    return E;
  std::string Extension =
      Output == "-" ? ".txt" : sys::path::extension(Output).lower();
  // KCachegrind lists only files with such a name.
  if (sys::path::filename(Output).starts_with("callgrind.out"))
    Extension = ".callgrind";
  bool IsForViewer = is_contained({".callgrind", ".folded"}, Extension);
  if (!IsForViewer &&
      !is_contained({".fkprof", ".profdata", ".txt"}, Extension))
    return createStringError(Output +
                             ": the output's name must end in .fkprof, "
                             ".profdata, .txt, .callgrind or .folded");

  Expected<ProfileFile> File = ProfileFile::open(Input);
  if (!File)
    return File.takeError();
  Expected<std::string> Bytes =
      IsForViewer ? forViewer(*File, Extension == ".folded", Sources)
                  : convert(*File, Extension, Sources);
  if (Error E = Bytes ? writeProfile(Output, *Bytes) : Bytes.takeError())
    return E;
  return Status::Fine;
}

} // namespace flowkeep
