/// \file
/// The short texts that people type: parameters of passes, counts, pipelines,
/// the arguments of `flowkeep cc`, and the runtime's file names.

#include "Plugin/Parameters.h"
#include "Report/Listing.h"
#include "Run/Audit/Pipeline.h"
#include "Run/Compile/Runtimes.h"
#include "Support.h"

extern "C" {
#include "Common/Output.h"
}

using namespace flowkeep;
using namespace flowkeep::fuzz;
using namespace llvm;

static void parseWord(StringRef Text) {
  consumeError(parseProfileGen(Text).takeError());
  consumeError(parseTraceGen(Text).takeError());
  consumeError(parseProfileVerify(Text).takeError());
  consumeError(parseSimplifyCFG(Text).takeError());
  consumeError(parseBlockPlacement(Text).takeError());
  consumeError(Top::parse(Text).takeError());
  for (const Leaf &L : leavesOf(Text))
    require(Text.contains(L.Holder) && L.Text.starts_with(L.name()),
            "a leaf is a part of its pipeline");
  if (std::optional<Count> Parsed = Count::parse(Text)) {
    std::string Printed;
    raw_string_ostream(Printed) << *Parsed;
    require(Count::parse(Printed) == Parsed, "a count survives printing");
  }
}

static void parseRequest(ArrayRef<std::string> Lines) {
  SmallVector<const char *> Args;
  for (const std::string &Line : Lines)
    // Files in other folders are left alone.
    if (!StringRef(Line).contains('/'))
      Args.push_back(Line.c_str());
  Request Asked("clang");
  if (errorToBool(Asked.parse(Args)))
    return;
  Asked.compileFlags();
  consumeError(runtimeFlagsFor(Asked, "aarch64-linux-gnu").takeError());
}

static void fillPattern(StringRef Text) {
  // No folder can be made below a device.
  FlowKeepOutput Output{"", "/dev/null", 0};
  copy(Text.take_front(PATH_MAX - 1), Output.Pattern);
  std::string Path(PATH_MAX, '?');
  if (!__flowkeep_output_path(&Output, Path.data()))
    require(Path.find('\0') < PATH_MAX, "a path has an end");
}

int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  StringRef Text = toStringRef(ArrayRef(Data, Size));
  std::vector<std::string> Lines;
  for (StringRef Line : split(Text, '\n')) {
    parseWord(Line);
    Lines.push_back(Line.str());
  }
  parseRequest(Lines);
  fillPattern(Text);
  return 0;
}
