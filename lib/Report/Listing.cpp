#include "Report/Listing.h"
#include "Run/Console.h"
#include "Verify/Print.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace flowkeep {

std::string displayName(const FunctionName &Function) {
  std::string Name = demangle(Function.Name);
  if (Function.Unit)
    Name += (" [" + sys::path::filename(Function.Unit->SourcePath) + "]").str();
  return asText(Name);
}

bool isNamed(const FunctionName &Function, StringRef Wanted) {
  if (Wanted.empty() || Function.Name == Wanted)
    return true;
  std::string Demangled = demangle(Function.Name);
  if (Demangled == Wanted || StringRef(Demangled).split('(').first == Wanted)
    return true;
  // A template's name also has a return type and arguments.
  ItaniumPartialDemangler Parts;
  if (Parts.partialDemangle(Function.Name.c_str()) || !Parts.isFunction())
    return false;
  std::unique_ptr<char, decltype(&free)> Name(
      Parts.getFunctionName(nullptr, nullptr), free);
  StringRef Rest = Name.get();
  return Rest.consume_front(Wanted) &&
         (Rest.empty() || (Rest.starts_with("<") && Rest.ends_with(">")));
}

void addName(json::OStream &JSON, const FunctionName &Function) {
  JSON.attribute("function", asText(Function.Name));
  JSON.attribute("demangled", asText(demangle(Function.Name)));
  if (Function.Unit)
    JSON.attribute("unit", asText(Function.Unit->SourcePath));
}

void addCount(json::OStream &JSON, Count C) {
  JSON.attribute("count", C.valueOr(0));
  JSON.attribute("quality", qualityName(C.quality()));
}

Expected<std::unique_ptr<JoinedProfile>> readForReport(const ProfileFile &File,
                                                       bool WithEvidence) {
  if (File.kind() == ProfileKind::Indexed)
    return createStringError(
        File.path() + ": a .profdata does not say what its counters count; "
                      "make a .fkprof of it with `flowkeep convert`");
  Progress Reading("reading " + File.path());
  auto Profile = JoinedProfile::read(File, WithEvidence);
  if (!Profile)
    return Profile;
  ArrayRef<MeasuredFunction> Functions = (*Profile)->Counts.functions();
  if (const auto *Mixed =
          find_if(Functions, std::mem_fn(&MeasuredFunction::HasOtherBuild));
      Mixed != Functions.end())
    printWarnings((File.path() + ": it has runs of several builds, in which '" +
                   Mixed->Name + "' differs")
                      .str());
  return Profile;
}

void printObject(raw_ostream &OS,
                 function_ref<void(json::OStream &)> Attributes) {
  json::OStream JSON(OS, 1);
  JSON.object([&] { Attributes(JSON); });
  OS << '\n';
}

std::string describeBlock(const Shape &CFG, unsigned Block) {
  unsigned Line = CFG.Signatures[Block].Line;
  return asText(CFG.nameOf(Block)) + (Line ? ":" + utostr(Line) : "");
}

std::string describePath(const Shape &CFG, const NumberedPath &Path) {
  SmallVector<std::string> Names;
  for (unsigned Block : Path.Blocks)
    Names.push_back(describeBlock(CFG, Block));
  if (Path.Successors.size() == Path.Blocks.size())
    Names.push_back(
        "(" +
        describeBlock(
            CFG,
            CFG.Blocks[Path.Blocks.back()].Successors[Path.Successors.back()]) +
        ")");
  return join(Names, " ");
}

std::string describeValue(const ValueRecords &All, ValueKind Kind,
                          uint64_t Key) {
  if (Kind != ValueKind::CallTarget)
    return Kind == ValueKind::SwitchOperand ? itostr(int64_t(Key))
                                            : utostr(Key);
  auto Target = All.Targets.find(Key);
  return Target == All.Targets.end() ? "(unknown)"
                                     : displayName(Target->second);
}

std::vector<const MeasuredValues *> rankedSites(const ValueRecords &All) {
  std::vector<const MeasuredValues *> Sites;
  append_range(Sites, make_pointer_range(All.Sites));
  stable_sort(Sites, [](const MeasuredValues *A, const MeasuredValues *B) {
    return std::tie(B->Total, A->Site.Function.Name, A->Site.Block) <
           std::tie(A->Total, B->Site.Function.Name, B->Site.Block);
  });
  return Sites;
}

Expected<Top> Top::parse(StringRef Text) {
  Top Result;
  StringRef Number = Text.trim();
  double Percent = 0;
  if (!Number.consume_back("%")) {
    if (Number == "all" || to_integer(Number, Result.MaxItems, 10))
      return Result;
  } else if (to_float(Number.rtrim(), Percent) && Percent > 0 &&
             Percent <= 100) {
    Result.MaxShare = Percent < 100 ? Percent / 100 : Result.MaxShare;
    return Result;
  }
  return createStringError(
      "--top=" + Text + ": expected a number, a share such as 80%, or 'all'");
}

} // namespace flowkeep
