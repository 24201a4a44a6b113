#include "Report/SuiteSummary.h"
#include "Report/AuditSummary.h"
#include "Report/Fields.h"
#include "Verify/Print.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include <filesystem>

using namespace llvm;

namespace flowkeep {

Baseline::Baseline(StringRef Path)
    : Path(Path), Folder(std::filesystem::path(Path.str()).parent_path()) {}

Error Baseline::read() {
  auto File = MemoryBuffer::getFile(Path);
  if (!File)
    return createFileError(Path, File.getError());
  StringRef Text = (*File)->getBuffer();
  Text.consume_front("\xEF\xBB\xBF");
  for (auto [Index, Whole] : enumerate(to_vector(split(Text, '\n')))) {
    SmallVector<StringRef> Words;
    SplitString(Whole, Words);
    if (Words.empty() || Words.front().starts_with("#"))
      continue;
    if (Words.size() != 5)
      return createStringError(
          formatv("{0}:{1}: expected five words: the test, the pass, the kind "
                  "of finding, the function and the site",
                  Path, Index + 1));
    Lines.insert(join(Words, " "));
  }
  return Error::success();
}

/// Escapes all that is not a visible character.
static std::string asWord(StringRef Text) {
  std::string Word;
  for (unsigned char C : Text)
    Word += isPrint(C) && C != ' ' && C != '\\' && C != '#'
                ? std::string(1, char(C))
                : "\\" + toHex(C);
  return Word.empty() ? "-" : Word;
}

std::string SuiteSummary::keyOf(const TestResult &Test) const {
  std::error_code Ignored;
  return asWord(std::filesystem::proximate(
                    Test.Run.Test, Known.Folder.empty() ? "." : Known.Folder,
                    Ignored)
                    .string()) +
         " ";
}

SuiteSummary::SuiteSummary(ArrayRef<TestResult> Results, const Baseline &Known)
    : Results(Results), Known(Known) {
  StringMap<bool> IsJudged;
  for (const TestResult &Test : Results) {
    std::string Start = keyOf(Test);
    auto Add = [&](const json::Value *Finding, ArrayRef<StringRef> Words) {
      std::string Key = Start + join(map_range(Words, asWord), " ");
      Entries.push_back({&Test, Finding, Key, Known.Lines.count(Key) != 0});
    };
    if (Test.State == TestResult::Failed)
      Add(nullptr, {Test.Run.Passes, "failure", "", ""});
    if (Test.State == TestResult::Judged)
      for (const json::Value &Own :
           *Test.Audit.getAsObject()->getArray("findings"))
        if (Fields F(&Own); F.text("kind") != "guess")
          Add(&Own, {F.text("pass"), F.text("kind"), F.text("function"),
                     F.text("site")});
    if (Test.Run.Problem.empty())
      IsJudged.try_emplace(Start, true).first->second &=
          Test.State == TestResult::Judged;
  }
  // Only a test that was judged in full shows that a finding is gone.
  for (const std::string &Line : Known.Lines)
    if (IsJudged.lookup(Line.substr(0, Line.find(' ') + 1)))
      Outdated.insert(Line);
  for (const Entry &Own : Entries)
    Outdated.erase(Own.Key);
  stable_sort(Entries, [](const Entry &A, const Entry &B) {
    return A.IsKnown < B.IsKnown;
  });
}

size_t SuiteSummary::numNew() const {
  return count_if(Entries, [](const Entry &Own) { return !Own.IsKnown; });
}

size_t SuiteSummary::numIn(TestResult::StateT State) const {
  return count_if(Results,
                  [&](const TestResult &Own) { return Own.State == State; });
}

static std::string placeOf(const OptRun &Run) {
  return Run.Line ? Run.Test + ":" + utostr(Run.Line) : Run.Test;
}

void SuiteSummary::print(raw_ostream &OS) const {
  for (const Entry &Own : ArrayRef(Entries).take_front(numNew())) {
    OS << placeOf(Own.Test->Run) << ": ";
    if (Fields F(Own.Finding); F)
      OS << formatv("{0}: {1}\n  {2}\n  {3}\n", F.text("pass"),
                    F.text("kind") == "wrong" ? "provably wrong" : "missing",
                    F.text("place"), F.text("text"));
    else
      OS << Own.Test->Run.Passes << ": " << Own.Test->Reason << '\n';
  }
  std::map<StringRef, SmallVector<const OptRun *>> ByReason;
  size_t NumFunctions = 0;
  for (const TestResult &Test : Results)
    if (Test.State == TestResult::Skipped)
      ByReason[Test.Reason].push_back(&Test.Run);
    else
      NumFunctions += Fields(&Test.Audit).list("skipped").size();
  if (!ByReason.empty())
    OS << "\nNot judged:\n";
  for (const auto &[Reason, Runs] : ByReason)
    OS << "  " << placeOf(*Runs.front())
       << (Runs.size() > 1 ? " and " + utostr(Runs.size() - 1) + " more" : "")
       << ": " << Reason << '\n';
  if (NumFunctions)
    OS << formatv(
        "\n{0} function(s) of the other tests were not judged; --json "
        "says why.\n",
        NumFunctions);
  if (!Outdated.empty())
    OS << formatv("\n{0} line(s) of the baseline match nothing now; "
                  "--update-baseline drops them.\n",
                  Outdated.size());
  OS << formatv("\n{0} runs of opt judged, {1} skipped, {2} failed; {3} "
                "new findings, {4} known\n",
                numIn(TestResult::Judged), numIn(TestResult::Skipped),
                numIn(TestResult::Failed), numNew(), Entries.size() - numNew());
}

std::string SuiteSummary::toBaseline() const {
  std::set<std::string> Lines = Known.Lines;
  for (const std::string &Line : Outdated)
    Lines.erase(Line);
  for (const Entry &Own : Entries)
    Lines.insert(Own.Key);
  std::string Text = "# Known findings: test, pass, kind, function, site\n";
  for (const std::string &Line : Lines)
    Text += Line + "\n";
  return Text;
}

json::Object SuiteSummary::toJSON(unsigned Top) const {
  constexpr std::array<StringRef, 3> States{"judged", "skipped", "failed"};
  constexpr std::array Columns{"misdirected", "off",     "missing",
                               "selects",     "entries", "guesses"};
  // Each test counts alike, whatever its made-up counts are.
  double NumJudged = std::max<double>(double(numIn(TestResult::Judged)), 1);
  auto AddUp = [&](json::Object &Sum, Fields Row) {
    for (StringRef Key : Columns)
      Sum[Key] = Sum.getNumber(Key).value_or(0) +
                 (Row.number(Key) / (Key == Columns[0] ? NumJudged : 1));
  };
  json::Array Tests, Findings, Passes;
  json::Object Total;
  std::map<StringRef, json::Object> ByPass;
  double Decisions = 0;
  for (const TestResult &Test : Results) {
    json::Object Row{
        {"test", asText(Test.Run.Test)},
        {"line", Test.Run.Line},
        {"pipeline", asText(Test.Run.Passes)},
        {"options", json::Array(map_range(Test.Run.Flags, asText))},
        {"state", States[Test.State]}};
    if (Test.State != TestResult::Judged)
      Row["reason"] = asText(Test.Reason);
    Fields Audit(&Test.Audit);
    if (Audit)
      Row["skipped"] = *Test.Audit.getAsObject()->get("skipped");
    Tests.push_back(std::move(Row));
    Decisions += Audit.number("decisions");
    AddUp(Total, Audit.object("total"));
    for (Fields Pass : Audit.list("passes"))
      AddUp(ByPass[Pass.text("pass")], Pass);
  }
  for (auto &[Pass, Row] : ByPass) {
    Row["pass"] = Pass;
    Passes.push_back(std::move(Row));
  }
  for (const Entry &Own : Entries) {
    json::Object Row =
        Own.Finding ? *Own.Finding->getAsObject()
                    : json::Object{{"pass", asText(Own.Test->Run.Passes)},
                                   {"kind", "failure"},
                                   {"text", asText(Own.Test->Reason)}};
    Row["test"] = asText(placeOf(Own.Test->Run));
    Row["known"] = Own.IsKnown;
    if (Findings.size() >= Top)
      for (StringRef Drawing : {"before", "after"})
        Row.erase(Drawing);
    Findings.push_back(std::move(Row));
  }
  return json::Object{
      {"audit", AuditVersion},       {"measured", false},
      {"decisions", Decisions},      {"total", std::move(Total)},
      {"passes", std::move(Passes)}, {"findings", std::move(Findings)},
      {"tests", std::move(Tests)}};
}

} // namespace flowkeep
