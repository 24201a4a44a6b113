/// \file
/// The page for an audit.

#include "Report/Html.h"
#include "Report/Pages.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace flowkeep {

static std::vector<Cell> rowOf(StringRef Name, Fields Damage) {
  std::vector<Cell> Row{{Name.str()},
                        Cell::percent(Damage.number("misdirected"))};
  for (StringRef Key : {"off", "missing", "selects", "entries"})
    Row.push_back(Cell::count(Damage.number(Key)));
  return Row;
}

static StringRef verdictOf(Fields Finding) {
  return StringSwitch<StringRef>(Finding.text("kind"))
      .Case("wrong", "provably wrong")
      .Case("guess", "a guess")
      .Case("failure", "failed to run")
      .Default("missing");
}

std::string drawFinding(Fields Finding) {
  std::vector<TitledExcerpt> Excerpts;
  for (StringRef When : {"before", "after"})
    if (Fields Excerpt = Finding.object(When))
      Excerpts.push_back({(When + " " + Finding.text("pass")).str(), Excerpt});
  return toDot(Excerpts);
}

static Error addFindings(Page &Out, ArrayRef<Fields> Findings, Scratch &Files) {
  constexpr size_t MaxRows = 500;
  Out.heading("Findings");
  if (Findings.size() > MaxRows)
    Out.paragraph(formatv("The worst {0} of {1:N}.", MaxRows, Findings.size()));
  std::vector<std::vector<Cell>> Rows;
  for (auto [Index, F] : enumerate(Findings.take_front(MaxRows))) {
    Cell Rank = Cell::count(double(Index + 1));
    if (F.has("after"))
      Rank.Target = "finding-" + std::to_string(Index + 1);
    std::string Source = F.text("test").str();
    if (Source.empty() && F.has("line"))
      Source = formatv("{0}:{1:f0}", sys::path::filename(F.text("file")),
                       F.number("line"));
    Rows.push_back(
        {Rank,
         {F.text("pass").str()},
         {(verdictOf(F) + (F.flag("known") ? " (known)" : "")).str()},
         Cell::count(F.number("added")),
         {demangle(F.text("function"))},
         {Source},
         {F.text("text").str()}});
  }
  Out.table("findings",
            {"rank", "pass", "verdict", "decisions", "function", "source",
             "probabilities (%)"},
            Rows);

  if (any_of(Findings, [](Fields F) { return F.has("after"); })) {
    Out.heading("Before and after");
    Out.paragraph(Legend);
  }
  for (auto [Index, F] : enumerate(Findings)) {
    if (!F.has("after"))
      continue;
    Expected<std::string> SVG = toSVG(drawFinding(F), Files);
    if (!SVG)
      return SVG.takeError();
    Out.figure("finding-" + Twine(Index + 1),
               Twine(Index + 1) + ". " + F.text("pass") + " in " +
                   demangle(F.text("function")),
               F.text("place") + ": " + F.text("text"), *SVG, Index == 0);
  }
  return Error::success();
}

static void addSkipped(Page &Out, Fields Audit) {
  std::vector<std::vector<Cell>> Rows;
  auto AddFunctions = [&](Fields Holder, const Twine &Where) {
    for (Fields F : Holder.list("skipped"))
      Rows.push_back({{(Where + demangle(F.text("function"))).str()},
                      {F.text("reason").str()}});
  };
  AddFunctions(Audit, "");
  for (Fields Test : Audit.list("tests"))
    if (Test.has("reason"))
      Rows.push_back({{Test.text("test").str()}, {Test.text("reason").str()}});
    else
      AddFunctions(Test, Test.text("test") + ": ");
  if (Rows.empty())
    return;
  Out.heading("Not judged");
  Out.table("skipped", {"what", "why"}, Rows);
}

Expected<std::string> writeAuditPage(Fields Audit, Scratch &Files) {
  Page Out("Audit of " + Audit.text("pipeline") + " on " +
           Audit.text("module"));
  Out.paragraph(formatv(
      "At the end, {0}{1:f3}% of {2} branch decisions are misdirected. {3}",
      Audit.flag("measured") ? "" : "at least ",
      Audit.object("total").number("misdirected"),
      grouped(Audit.number("decisions")),
      Audit.flag("measured")
          ? "Each step was measured by running the program."
          : "Nothing was run, so this is only what the counts prove."));

  // A suite has many pipelines, and many modules.
  bool IsSuite = Audit.has("tests");
  if (!IsSuite) {
    Out.heading("Misdirected along the pipeline");
    Out.chart(map_to_vector(Audit.list("stages"), [](Fields Stage) {
      return std::pair(Stage.text("pass"), Stage.number("misdirected"));
    }));
  }

  std::vector<std::vector<Cell>> Passes, Functions;
  for (Fields Pass : Audit.list("passes"))
    Passes.push_back(rowOf(Pass.text("pass"), Pass));
  Out.heading("What each pass added");
  Out.table("passes",
            {"pass", "misdirected", "off", "missing", "selects", "entries"},
            Passes);

  if (Error E = addFindings(Out, Audit.list("findings"), Files))
    return E;
  addSkipped(Out, Audit);
  if (IsSuite)
    return Out.finish();

  for (Fields F : Audit.list("functions")) {
    Functions.push_back(rowOf(demangle(F.text("function")), F));
    Functions.back().push_back(Cell::count(F.number("decisions")));
  }
  stable_sort(Functions, [](const auto &A, const auto &B) {
    return A[1].Value > B[1].Value;
  });
  Out.heading("Functions at the end");
  Out.table("functions",
            {"function", "misdirected", "off", "missing", "selects", "entries",
             "decisions"},
            Functions);
  return Out.finish();
}

} // namespace flowkeep
