#include "Report/Exports.h"
#include "Report/Listing.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;

namespace flowkeep {

static std::string without(StringRef Forbidden, std::string Text) {
  std::replace_if(
      Text.begin(), Text.end(), [&](char C) { return Forbidden.contains(C); },
      ' ');
  return Text;
}

/// The format ends a name at the line's end, and reads `(1)` as an
/// abbreviation.
static std::string abbreviate(StringRef Name, StringMap<unsigned> &Known) {
  auto [Entry, IsNew] = Known.try_emplace(Name, Known.size() + 1);
  return without("\r\n", formatv("({0}){1}", Entry->second,
                                 IsNew ? (" " + Name).str() : ""));
}

CallgrindWriter::CallgrindWriter(raw_ostream &OS, uint64_t Total) : OS(OS) {
  OS << "# callgrind format\nversion: 1\ncreator: FlowKeep\npositions: line\n"
        "event: Ir : IR instructions\nevents: Ir\nsummary: "
     << Total << '\n';
}

void CallgrindWriter::addFunction(StringRef Name, StringRef Home,
                                  const Costs &Lines) {
  if (Lines.empty())
    return;
  OS << "\nfl=" << abbreviate(Home, Files)
     << "\nfn=" << abbreviate(demangle(Name), Names) << '\n';
  StringRef Current = Home;
  for (const auto &[Place, Cost] : Lines) {
    if (std::exchange(Current, Place.first) != Place.first)
      OS << (Current == Home ? "fe=" : "fi=") << abbreviate(Current, Files)
         << '\n';
    OS << Place.second << ' ' << Cost << '\n';
  }
}

void writeCallgrind(raw_ostream &OS, const JoinedProfile &Profile) {
  ArrayRef<MeasuredFunction> Functions = Profile.Counts.functions();
  CallgrindWriter Writer(
      OS, wholeCount(sum_of(map_range(Functions, [&](const auto &F) {
        return Profile.Sources.instructionsRun(F);
      }))));
  for (const MeasuredFunction &F : Functions) {
    const FunctionSource &Source = *Profile.Sources.of(F);
    auto FileOf = [&](SourcePlace Place) {
      if (Place.Line || Source.Start.Line)
        return Source.Files[(Place.Line ? Place : Source.Start).File].Path;
      return F.Unit ? F.Unit->SourcePath : "???";
    };
    CallgrindWriter::Costs Lines;
    for (auto [B, Counts] : zip(Source.Blocks, F.Blocks))
      for (const BlockSource::Span &S : B.Spans)
        if (uint64_t Runs = S.runs(Counts).valueOr(0); Runs && S.Instructions) {
          uint64_t &Cost = Lines[{
              FileOf(S.Place), (S.Place.Line ? S.Place : Source.Start).Line}];
          Cost = SaturatingMultiplyAdd<uint64_t>(Runs, S.Instructions, Cost);
        }
    Writer.addFunction(F.Name, FileOf(Source.Start), Lines);
  }
}

Stacks stacksOf(const JoinedProfile &Profile) {
  Stacks All;
  for (const MeasuredFunction &F : Profile.Counts.functions()) {
    double Whole = Profile.Sources.instructionsRun(F);
    const FunctionContexts *Own = Profile.evidenceOf(F).Contexts;
    if (Whole == 0)
      continue;
    if (!Own) {
      All[{&F}] += Whole;
      continue;
    }
    std::vector<double> Weights;
    for (unsigned Block : seq(F.Blocks.size()))
      Weights.push_back(
          Profile.Sources.instructionsRun(F, Block) /
          std::max(double(F.Blocks[Block].Executions.value()), 1.0));
    for (const auto &[Calls, Counts] : Own->Contexts) {
      std::vector<const MeasuredFunction *> Stack;
      append_range(Stack, Profile.callersIn(Calls));
      Stack.push_back(&F);
      double &Cost = All[Stack];
      for (auto [Weight, Runs] : zip(Weights, Own->blocksIn(Counts)))
        Cost += Weight * Runs;
    }
  }
  return All;
}

void writeFoldedStacks(raw_ostream &OS, const JoinedProfile &Profile) {
  DenseMap<const MeasuredFunction *, std::string> Names;
  for (const auto &[Stack, Cost] : stacksOf(Profile)) {
    ListSeparator Semicolon(";");
    for (const MeasuredFunction *F : Stack) {
      std::string &Name = Names[F];
      if (Name.empty())
        Name = without(";\r\n", displayName(*F));
      OS << Semicolon << Name;
    }
    OS << ' ' << wholeCount(std::round(Cost)) << '\n';
  }
}

} // namespace flowkeep
