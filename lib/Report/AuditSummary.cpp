#include "Report/AuditSummary.h"
#include "Audit/Excerpt.h"
#include "Verify/Print.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

static double runsOf(const Finding &F) {
  return F.choice() ? double(F.choice()->Runs.valueOr(0)) : F.Added;
}

Summary::Summary(const PassBlame &Judge, double Noise) : Judge(Judge) {
  for (const PassBlame::Account &Own : make_second_range(Judge.ByFunction)) {
    Decisions += Own.Decisions;
    Total += Own.Present;
  }
  auto Rank = [](const Damage &D) {
    return std::tuple(std::round(D.Misdirected), D.Missing, D.Off, D.Selects,
                      D.EntryCounts, D.Guesses);
  };
  for (const auto &[Pass, Added] : Judge.ByPass)
    if (Rank(Added) != Rank(Damage()))
      Passes.emplace_back(Pass, Added);
  stable_sort(Passes, [&](const auto &A, const auto &B) {
    return Rank(A.second) > Rank(B.second);
  });
  // Proofs are lost along the pipeline, but the errors stay.
  if (!Judge.isMeasured()) {
    Total = Judge.OfInput;
    for (const Damage &Added : make_second_range(Passes))
      Total += Added;
  }

  auto IsFault = [&](const Finding *F) {
    return Judge.isMeasured() || F->Kind != Finding::Guess;
  };
  for (const Finding &F : Judge.Findings)
    if (!Noise || F.Kind == Finding::Missing || F.Added > Noise)
      Findings.push_back(&F);
  auto Weight = [&](const Finding *F) {
    bool IsBranch = F->choice() && !F->choice()->isSelect();
    return std::tuple(IsFault(F), IsBranch, F->Added, runsOf(*F));
  };
  stable_sort(Findings, [&](const Finding *A, const Finding *B) {
    return Weight(A) > Weight(B);
  });
  NumFaults = count_if(Findings, IsFault);
}

static void printSkipped(raw_ostream &OS, ArrayRef<Skipped> Left) {
  constexpr size_t MaxNamed = 3;
  MapVector<StringRef, SmallVector<StringRef>> ByReason;
  for (const Skipped &Own : Left)
    ByReason[Own.Reason].push_back(Own.Function);
  if (!Left.empty())
    OS << "\nNot judged:\n";
  for (const auto &[Reason, Names] : ByReason) {
    OS << "  '" << join(ArrayRef(Names).take_front(MaxNamed), "', '") << "'";
    if (Names.size() > MaxNamed)
      OS << " and " << Names.size() - MaxNamed << " more";
    OS << ": " << Reason << '\n';
  }
}

void Summary::print(raw_ostream &OS, unsigned Top) const {
  size_t Width = StringRef("(input)").size();
  for (StringRef Pass : make_first_range(Passes))
    Width = std::max(Width, Pass.size());
  bool IsMeasured = Judge.isMeasured();
  auto Row = [&](StringRef Name, const Damage &D) {
    OS << left_justify(Name, Width)
       << formatv("{0,12:f3}%{1,7}{2,9}{3,9}{4,9}", percent(D.Misdirected),
                  D.Off, D.Missing, D.Selects, D.EntryCounts);
    if (!IsMeasured)
      OS << formatv("{0,9}", D.Guesses);
    OS << '\n';
  };
  OS << (IsMeasured ? "The error that each pass added, measured by running it:"
                    : "The error that each pass provably added; --run "
                      "measures all of it:")
     << "\n\n"
     << left_justify("pass", Width)
     << "  misdirected    off  missing  selects  entries"
     << (IsMeasured ? "\n" : "  guesses\n");
  for (const auto &[Pass, Added] : Passes)
    Row(Pass, Added);
  Row("(input)", Judge.OfInput);
  Row("total", Total);

  if (!NumFaults && !Judge.ByFunction.empty())
    OS << formatv("\nNo pass left a weight missing, or {0}wrong by over {1}.\n",
                  IsMeasured ? "" : "provably ",
                  Judge.tolerance() == UsualTolerance
                      ? "a point; --strict lists less"
                      : "1e-6");
  constexpr size_t MaxGuesses = 5;
  constexpr std::array<StringRef, 3> Labels{"provably wrong", "missing",
                                            "a guess"};
  for (auto [Index, F] : enumerate(ArrayRef(Findings).take_front(
           std::min<size_t>(Top, NumFaults + MaxGuesses)))) {
    if (Index == 0 && NumFaults)
      OS << formatv(
          "\nThe worst of {0} findings, with probabilities in percent:\n",
          NumFaults);
    if (Index == NumFaults)
      OS << "\nThe hottest guesses, which may well be right:\n";
    OS << formatv("\n{0,3}. {1}: {2}\n     {3}\n     {4}\n", Index + 1, F->Pass,
                  Labels[F->Kind], F->place(), F->describe());
    for (const std::string &Line : F->details())
      OS << "     " << Line << '\n';
  }
  printSkipped(OS, Left);
}

/// The block of \p F, or the one that it came from.
static std::optional<unsigned> focusBefore(const Finding &F) {
  const Choice *C = F.choice();
  if (!C)
    return 0;
  if (const Choice *Old = F.original())
    return Old->Block;
  // An unnamed block goes by a number, which shifts.
  for (unsigned Block : reverse(seq(C->Block + 1)))
    for (auto [Index, Old] : enumerate(F.Before->Blocks))
      if (Old.Name == F.After->Blocks[Block].Name && !isDigit(Old.Name[0]))
        return Index;
  return std::min<size_t>(C->Block, F.Before->Blocks.size() - 1);
}

static json::Object findingToJSON(const Finding &F, bool WithExcerpts) {
  constexpr unsigned MaxBlocks = 14;
  const Choice *C = F.choice();
  json::Object Result{{"pass", F.Pass},
                      {"kind", kindName(F.Kind)},
                      {"function", asText(F.After->Name)},
                      {"place", asText(F.place())},
                      {"text", F.describe()},
                      {"added", F.Added}};
  if (!C) {
    Result["site"] = "<calls>";
    Result["claimed"] = F.After->EntryCount;
    Result["counts"] = json::Array{F.After->Blocks.front().Runs.value()};
  } else {
    Result["site"] = asText(C->isSelect() ? "%" + C->SelectName
                                          : F.After->Blocks[C->Block].Name);
    Result["claimed"] =
        C->hasWeights() ? json::Value(json::Array(C->Probabilities)) : nullptr;
    auto WeightsOf = [](const Choice *Own) {
      return Own && Own->hasWeights() ? json::Value(json::Array(Own->Weights))
                                      : nullptr;
    };
    Result["instruction"] = asText(F.instruction());
    Result["weights"] = json::Object{{"before", WeightsOf(F.original())},
                                     {"after", WeightsOf(C)}};
    if (std::optional<unsigned> Successor = F.wrongSuccessor())
      Result["edge"] =
          json::Object{{"successor", *Successor},
                       {"name", asText(F.nameOfSuccessor(*Successor))}};
    Result["runs"] = C->Runs.valueOr(0);
    json::Array Allowed, Counts;
    for (auto [Range, Successor] :
         zip(allowedProbabilities(*F.After, *C), C->Counts)) {
      Allowed.push_back(json::Array{Range.Low, Range.High});
      Counts.push_back(Successor.isExact() ? json::Value(Successor.value())
                                           : nullptr);
    }
    Result["allowed"] = std::move(Allowed);
    Result["counts"] = std::move(Counts);
    if (C->Line) {
      Result["file"] = asText(C->File);
      Result["line"] = C->Line;
    }
  }
  if (WithExcerpts && F.Before)
    Result["before"] = excerpt(*F.Before, focusBefore(F), MaxBlocks);
  if (WithExcerpts)
    Result["after"] = excerpt(*F.After, C ? C->Block : 0, MaxBlocks);
  return Result;
}

json::Object Summary::toJSON(unsigned Top) const {
  auto Figures = [&](const Damage &D) {
    return json::Object{{"misdirected", percent(D.Misdirected)},
                        {"off", D.Off},
                        {"missing", D.Missing},
                        {"selects", D.Selects},
                        {"entries", D.EntryCounts},
                        {"guesses", D.Guesses}};
  };
  json::Array ByPass, Stages, Functions, Found, Disproved;
  for (const auto &[Pass, Added] : Passes) {
    json::Object Row = Figures(Added);
    Row["pass"] = Pass;
    ByPass.push_back(std::move(Row));
  }
  double SoFar = 0;
  for (const PassBlame::Stage &S : make_second_range(Judge.ByStage)) {
    SoFar += S.Misdirected;
    Stages.push_back(json::Object{{"pass", S.Pass.empty() ? "(input)" : S.Pass},
                                  {"misdirected", percent(SoFar)}});
  }
  for (const auto &[Name, Own] : Judge.ByFunction) {
    if (!Own.Decisions)
      continue;
    json::Object Row = Figures(Own.Present);
    Row["function"] = asText(Name);
    Row["decisions"] = Own.Decisions;
    Functions.push_back(std::move(Row));
  }
  for (auto [Index, F] : enumerate(Findings))
    if (Index < NumFaults || Index < Top)
      Found.push_back(findingToJSON(*F, Index < Top));
  for (const Finding &F : Judge.Disproved)
    Disproved.push_back(findingToJSON(F, false));

  json::Object Result{
      {"audit", AuditVersion},       {"measured", Judge.isMeasured()},
      {"decisions", Decisions},      {"input", Figures(Judge.OfInput)},
      {"total", Figures(Total)},     {"passes", std::move(ByPass)},
      {"stages", std::move(Stages)}, {"functions", std::move(Functions)},
      {"findings", std::move(Found)}};
  Result["skipped"] = json::Array(map_range(Left, [](const Skipped &Own) {
    return json::Value(json::Object{{"function", asText(Own.Function)},
                                    {"reason", Own.Reason}});
  }));
  if (Judge.isMeasured())
    Result["proofs"] = json::Object{{"confirmed", Judge.NumConfirmed},
                                    {"disproved", std::move(Disproved)}};
  return Result;
}

} // namespace flowkeep
