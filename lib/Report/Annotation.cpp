#include "Report/Annotation.h"
#include "Report/Listing.h"
#include "Verify/Print.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

static void printLine(raw_ostream &OS, unsigned Number, const LineCount *Own,
                      const SourceText &Text, double Total) {
  constexpr double LeastShown = 0.00005;
  std::string Share, Runs;
  if (Own && Own->Instructions >= LeastShown * Total && Total > 0)
    Share = formatv("{0:p}", Own->Instructions / Total);
  if (Own)
    Runs = formatv("{0}", Own->Runs);
  StringRef Source;
  if (Number <= Text.Lines.size())
    Source = Text.Lines[Number - 1];
  OS << formatv("{0,7}{1,13}{2,7} |{3}{4}\n", Share, Runs, Number,
                Source.empty() ? "" : " ", Source);
  if (!Own)
    return;
  for (const auto &[Column, Choice] : Own->Choices) {
    constexpr unsigned FarthestMark = 60;
    OS.indent(28) << "| ";
    for (char C :
         Source.take_front(std::min(std::max(Column, 1U), FarthestMark) - 1))
      OS << (C == '\t' ? C : ' ');
    OS << "^ " << asText(describeChoice(Choice)) << '\n';
  }
}

void printAnnotated(raw_ostream &OS, const FileCounts &Counts,
                    const SourceText &Text, double Total, bool IsExcerpt) {
  constexpr unsigned LongestGap = 8;
  OS << formatv("== {0}: {1:p} of the instructions{2}\n{3}"
                "  share        count   line\n",
                asText(Counts.File.Path),
                Total > 0 ? Counts.Instructions / Total : 0.0,
                Text.State == SourceText::Found
                    ? ""
                    : " (source " + Text.stateName().str() + ")",
                Counts.IsOptimised ? "These are the counts of optimised code, "
                                     "so a line may have run more often.\n"
                                   : "");
  size_t Next = 1;
  auto FillUpTo = [&](size_t End, bool IsInside) {
    End = std::min(End, Text.Lines.size() + 1);
    if (!IsExcerpt || (IsInside && End <= Next + LongestGap))
      for (; Next < End; ++Next)
        printLine(OS, Next, nullptr, Text, Total);
    else if (IsInside)
      OS.indent(24) << "...\n";
  };
  for (const auto &[Number, Own] : Counts.Lines) {
    FillUpTo(Number, Next != 1);
    printLine(OS, Number, &Own, Text, Total);
    Next = size_t(Number) + 1;
  }
  FillUpTo(SIZE_MAX, false);
}

void printAnnotated(json::OStream &JSON, const FileCounts &Counts,
                    const SourceText &Text) {
  auto AddChoice = [&](unsigned Column, const ChoiceCounts &Choice) {
    JSON.attribute("kind", Choice.Kind);
    JSON.attribute("column", Column);
    JSON.attributeArray("arms", [&] {
      for (const auto &[Where, Runs] : Choice.Arms)
        JSON.object([&, &Where = Where, Runs = Runs] {
          JSON.attribute("label", asText(Where));
          addCount(JSON, Runs);
        });
    });
  };
  JSON.attribute("file", asText(Counts.File.Path));
  JSON.attribute("source", Text.stateName());
  JSON.attribute("optimised", Counts.IsOptimised);
  JSON.attribute("instructions", wholeCount(Counts.Instructions));
  JSON.attributeArray("lines", [&] {
    for (const auto &Line : Counts.Lines)
      JSON.object([&] {
        JSON.attribute("line", Line.first);
        addCount(JSON, Line.second.Runs);
        JSON.attribute("instructions", wholeCount(Line.second.Instructions));
        JSON.attributeArray("branches", [&] {
          for (const auto &Choice : Line.second.Choices)
            JSON.object([&] { AddChoice(Choice.first, Choice.second); });
        });
      });
  });
}

} // namespace flowkeep
