#include "Report/Dot.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Program.h"
#include <cmath>

using namespace llvm;

namespace flowkeep {

std::string grouped(double Number) {
  constexpr double Largest = 1e19;
  return formatv("{0}{1:N}", Number <= -0.5 ? "-" : "",
                 uint64_t(std::round(std::min(std::abs(Number), Largest))));
}

/// Graphviz reads entities and backslashes even in a plain label.
static std::string escaped(StringRef Text) {
  constexpr size_t MaxLength = 48;
  std::string Short = Text.str();
  if (Text.size() > MaxLength)
    Short = json::fixUTF8(Text.take_front(MaxLength / 2).str() + "\u2026" +
                          Text.take_back(MaxLength / 2).str());
  std::string Result;
  for (char C : Short) {
    if (C == '"' || C == '\\')
      Result += '\\';
    if (C == '&')
      Result += "&amp;";
    else
      Result += isASCII(C) && !isPrint(C) ? '?' : C;
  }
  return Result;
}

static std::string countOf(Fields Counted) {
  if (!Counted.has("count"))
    return "";
  return (Counted.text("quality") == "exact" ? "" : "~") +
         grouped(Counted.number("count"));
}

/// A bare number would look like a count.
static std::string nameOf(Fields Block) {
  StringRef Name = Block.text("name");
  return ((all_of(Name, isDigit) ? "%" : "") + Name).str();
}

static void drawEdge(raw_ostream &OS, Fields E, double Total, double Hottest) {
  std::string Label = countOf(E);
  if (Total > 0 && E.flag("wrong"))
    Label += formatv(" = {0:f0}%", 100 * E.number("count") / Total);
  if (E.flag("wrong"))
    Label += E.has("claimed")
                 ? formatv("\\nclaims {0:f0}%", 100 * E.number("claimed")).str()
                 : "\\nno weight";
  else if (E.has("claimed"))
    Label += formatv("\\n{0:f0}%", 100 * E.number("claimed"));
  OS << formatv(" [label=\" {0}\", penwidth={1:f1}", Label,
                1 + (2 * std::min(E.number("count") / Hottest, 1.0)));
  if (E.text("quality") == "estimated")
    OS << ", style=dashed";
  if (E.flag("wrong"))
    OS << R"(, color="#c4162a", fontcolor="#c4162a", class=wrong)";
  OS << "];\n";
}

static void drawExcerpt(raw_ostream &OS, Fields Excerpt, size_t Number) {
  std::vector<Fields> Blocks = Excerpt.list("blocks");
  double Hottest = 1;
  for (Fields B : Blocks)
    Hottest = std::max(Hottest, B.number("count"));
  for (auto [Index, B] : enumerate(Blocks)) {
    std::string Node = formatv("n{0}_{1}", Number, Index);
    double Heat = std::sqrt(std::max(B.number("count"), 0.0) / Hottest);
    OS << formatv(
        "  {0} [label=\"{1}\\n{2}\", fillcolor=\"0.09 {3:f2} 1\"{4}{5}];\n",
        Node, escaped(nameOf(B)), countOf(B), 0.6 * Heat,
        B.text("quality") == "exact" ? "" : ", style=\"filled,rounded,dashed\"",
        B.flag("focus") ? ", penwidth=2.5" : "");
    std::vector<Fields> Edges = B.list("edges");
    double Total = 0;
    unsigned NumElsewhere = 0;
    for (Fields E : Edges)
      Total += E.number("count");
    for (auto [Successor, E] : enumerate(Edges)) {
      constexpr unsigned MaxElsewhere = 3;
      std::string Target =
          formatv("n{0}_{1:f0}", Number, std::abs(E.number("to")));
      if (!E.has("to")) {
        if (++NumElsewhere > MaxElsewhere && !E.flag("wrong"))
          continue;
        Target = formatv("{0}_{1}", Node, Successor);
        OS << "  " << Target
           << " [label=\"\u2026\", shape=plain, style=\"\"];\n";
      }
      OS << "  " << Node << " -> " << Target;
      drawEdge(OS, E, Total, Hottest);
    }
  }
}

std::string toDot(ArrayRef<TitledExcerpt> Excerpts) {
  std::string Dot;
  raw_string_ostream OS(Dot);
  OS << R"(digraph cfg {
  graph [fontname=Helvetica, fontsize=12, labelloc=t, ranksep=0.25];
  node [fontname=Helvetica, fontsize=10, shape=box, style="filled,rounded", height=0.3];
  edge [fontname=Helvetica, fontsize=9, color="#555555", arrowsize=0.6];
)";
  for (auto [Index, S] : enumerate(Excerpts)) {
    OS << "subgraph cluster" << Index << " {\n  color=\"#dddddd\";\n  label=\""
       << escaped(S.Title);
    if (double Omitted = S.Excerpt.number("omitted"); Omitted > 0)
      OS << " (" << grouped(Omitted) << " more blocks)";
    OS << "\";\n";
    drawExcerpt(OS, S.Excerpt, Index);
    OS << "}\n";
  }
  OS << "}\n";
  return Dot;
}

Expected<std::string> toSVG(StringRef Dot, Scratch &Files) {
  constexpr unsigned MaxSeconds = 120;
  ErrorOr<std::string> Program = sys::findProgramByName("dot");
  if (!Program)
    return createStringError(
        "Graphviz's `dot` is not on the PATH. Install the package graphviz, or "
        "ask for --format=dot, which does not need it");
  Expected<std::string> Input = Files.newFile(".dot", Dot);
  if (!Input)
    return Input;
  Expected<std::string> Drawn = Files.runTool(
      {{*Program, "-Tsvg", *Input}, {}, "", MaxSeconds}, "cannot draw a CFG");
  if (Drawn)
    Drawn->erase(0, Drawn->find("<svg"));
  return Drawn;
}

} // namespace flowkeep
