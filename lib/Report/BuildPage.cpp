#include "Report/BuildPage.h"
#include "Report/Exports.h"
#include "Report/FunctionDetails.h"
#include "Report/LineCounts.h"
#include "Report/Listing.h"
#include "Report/SourceText.h"
#include "Run/Console.h"
#include "Verify/Print.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

// CMake makes these of the files in Assets.
extern const char *const BuildPageMarkup, *const BuildPageStyle,
                                              *const BuildPageScript;

namespace {

/// A node of the flame graph.
struct Frame {
  double Cost = 0;
  /// By rank.
  std::map<unsigned, Frame> Callees;
};

class BuildPage {
public:
  BuildPage(const JoinedProfile &Profile, const BuildPageOptions &Options)
      : Profile(Profile), Options(Options), OS(Text) {
    for (const MeasuredFunction &F : Profile.Counts.functions())
      if (double Cost = Profile.Sources.instructionsRun(F); Cost > 0)
        Ranked.emplace_back(&F, Cost);
    stable_sort(Ranked, [](auto A, auto B) { return A.second > B.second; });
    Total = sum_of(make_second_range(Ranked));
  }

  Expected<std::string> write(StringRef Path) {
    OS << "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width\">\n<title>";
    printHTMLEscaped("Profile of " + asText(Path), OS);
    OS << "</title>\n<style>\n"
       << BuildPageStyle << "</style>\n"
       << BuildPageMarkup;
    addIndex();
    addFlames();
    if (Error E = addDetails())
      return E;
    addSources();
    OS << "<script>\n" << BuildPageScript << "</script>\n</html>\n";
    return std::move(Text);
  }

private:
  /// Each part is parsed only when it is shown. No `<` may end the element.
  void addData(const Twine &Id, const json::Value &Data) {
    OS << R"(<script type="application/json" id="data-)" << Id << "\">";
    std::string Plain = formatv("{0}", Data);
    interleave(split(Plain, '<'), OS, "\\u003c");
    OS << "</script>\n";
  }

  void addIndex() {
    json::Array Functions;
    for (auto [F, Cost] : Ranked)
      Functions.push_back(json::Array{displayName(*F), wholeCount(Cost),
                                      packCount(F->Blocks.front().Executions)});
    addData("index",
            json::Object{{"functions", std::move(Functions)},
                         {"measured", Profile.Counts.functions().size()},
                         {"unit", Profile.Sources.isComplete()
                                      ? "IR instructions"
                                      : "executions of blocks"},
                         {"total", wholeCount(Total)}});
  }

  json::Array pack(const Frame &Own) const {
    // It is a few pixels wide when the view is of a hundredth of the run.
    constexpr double LeastShare = 2e-5;
    json::Array Callees;
    for (const auto &[Rank, Callee] : Own.Callees)
      if (Callee.Cost >= LeastShare * Total)
        Callees.push_back(
            json::Array{Rank, wholeCount(Callee.Cost), pack(Callee)});
    return Callees;
  }

  void addFlames() {
    if (!Profile.Counts.file().has(FlowKeepContextRecord))
      return;
    DenseMap<const MeasuredFunction *, unsigned> Ranks;
    for (auto [Rank, Own] : enumerate(Ranked))
      Ranks[Own.first] = Rank;
    Frame Root;
    for (const auto &[Stack, Cost] : stacksOf(Profile)) {
      Frame *At = &Root;
      for (const MeasuredFunction *F : Stack)
        if (auto Rank = Ranks.find(F); Rank != Ranks.end()) {
          At = &At->Callees[Rank->second];
          At->Cost += Cost;
        }
    }
    addData("flames", pack(Root));
  }

  /// The function's own lines, and then those of what was inlined into it.
  json::Array linesOf(const MeasuredFunction &F) {
    const FunctionSource *Source = Profile.Sources.of(F);
    std::vector<FileCounts> Files = countLines(Profile, &F);
    std::stable_partition(Files.begin(), Files.end(), [&](const auto &Own) {
      return Own.File.Path == Source->Files[Source->Start.File].Path;
    });
    json::Array Result;
    for (const FileCounts &Own : Files) {
      auto [Known, IsNew] = Shown.try_emplace({Own.File.Path, Own.File.Hash});
      if (IsNew)
        Known->second.Number = Shown.size() - 1;
      json::Array Lines;
      for (const auto &[Number, Line] : Own.Lines) {
        Known->second.Lines.push_back(Number);
        json::Array Row{Number, packCount(Line.Runs),
                        wholeCount(Line.Instructions)};
        for (const ChoiceCounts &Choice : make_second_range(Line.Choices))
          Row.push_back(asText(describeChoice(Choice)));
        Lines.push_back(std::move(Row));
      }
      Result.push_back(
          json::Array{Known->second.Number, std::move(Lines), Own.IsOptimised});
    }
    return Result;
  }

  Error addDetails() {
    auto Detailed = ArrayRef(Ranked).take_front(Options.MaxDetailed);
    Progress Writing("writing functions", Detailed.size());
    for (auto [Rank, Own] : enumerate(Detailed)) {
      Expected<json::Object> Details =
          detailsOf(*Own.first, Profile, Options.MaxBlocks);
      if (!Details)
        return Details.takeError();
      (*Details)["sources"] = linesOf(*Own.first);
      addData("function-" + Twine(Rank), std::move(*Details));
      Writing.step();
    }
    return Error::success();
  }

  /// Only the lines near counted ones go into the page.
  void addSources() {
    constexpr unsigned Margin = 6;
    for (const auto &[Name, Own] : Shown) {
      SourceFile File{Name.first, Name.second};
      SourceText Source =
          SourceText::find(File, Profile.Sources, Options.SourceFolders);
      if (Source.State != SourceText::Found)
        printWarnings(Source.problem(File));
      json::Object Lines;
      for (size_t Counted : Own.Lines)
        for (size_t Number = Counted > Margin ? Counted - Margin : 1;
             Number <= std::min(Counted + Margin, Source.Lines.size());
             ++Number)
          Lines.try_emplace(utostr(Number), Source.Lines[Number - 1]);
      addData("file-" + Twine(Own.Number),
              json::Object{{"path", asText(File.Path)},
                           {"problem", Source.problem(File)},
                           {"lines", std::move(Lines)}});
    }
  }

  struct ShownFile {
    size_t Number = 0;
    std::vector<unsigned> Lines;
  };

  const JoinedProfile &Profile;
  const BuildPageOptions &Options;
  std::string Text;
  raw_string_ostream OS;
  /// The functions that ran, hottest first.
  std::vector<std::pair<const MeasuredFunction *, double>> Ranked;
  double Total = 0;
  /// By path and hash.
  std::map<std::pair<std::string, uint64_t>, ShownFile> Shown;
};

} // namespace

Expected<std::string> writeBuildPage(StringRef Path,
                                     const JoinedProfile &Profile,
                                     const BuildPageOptions &Options) {
  return inFile(Path, BuildPage(Profile, Options).write(Path));
}

} // namespace flowkeep
