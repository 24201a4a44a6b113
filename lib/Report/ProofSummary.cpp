#include "Report/ProofSummary.h"
#include "Verify/Print.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

constexpr std::array<StringRef, 4> KindNames{"not decided", "right",
                                             "not determined", "wrong"};
constexpr std::array Kinds{Answer::Right, Answer::Wrong, Answer::NotDetermined,
                           Answer::NotDecided};

static size_t numChanged(ArrayRef<Answer> Answers, Answer::KindT Kind) {
  return count_if(
      Answers, [&](const Answer &A) { return A.IsChanged && A.Kind == Kind; });
}

static std::string percent(double Probability) {
  return formatv("{0:f1}%", 100 * std::abs(Probability));
}

static std::string verdictOf(const Answer &A, double Tolerance) {
  switch (A.Kind) {
  case Answer::NotDecided:
    return A.Reason;
  case Answer::Right:
    if (!A.IsChanged)
      return "its counts and weights are as they were";
    return A.NumProfiles
               ? formatv("for each of the {0} profiles in which it was tried",
                         A.NumProfiles)
                     .str()
               : "proved for every profile, since it never runs";
  case Answer::NotDetermined:
    if (A.Weights.empty())
      return A.IsMarkedUnknown ? "the pass marks its weights as unknown"
                               : "the pass leaves no weights";
    return A.Distance > Tolerance ? "the pass's guess lies outside the range"
                                  : "the pass's guess lies inside the range";
  case Answer::Wrong:
    break;
  }
  return A.Weights.empty()
             ? "the pass leaves no weights"
             : formatv("off by {0} points", format("%.3g", 100 * A.Distance))
                   .str();
}

void ProofSummary::print(raw_ostream &OS, const Answer &A,
                         StringRef Margin) const {
  constexpr size_t MaxListed = 12;
  auto Line = [&](const Twine &Text) {
    // A name may hold a line break.
    OS << Margin << join(split(Text.str(), '\n'), "\\0A") << '\n';
  };
  Line(KindNames[A.Kind] + ": " + verdictOf(A, Tolerance));
  Line(A.Instruction);
  double Total = sum_of(A.Weights, 0.0);
  for (auto [Index, Own] :
       enumerate(ArrayRef(A.Successors).take_front(MaxListed))) {
    std::string Text = Own.Name + " = " + Own.Formula;
    if (A.Kind == Answer::Wrong)
      Text += formatv(" = {0:f0} ({1})", Own.Count, percent(Own.Low));
    if (A.Kind == Answer::NotDetermined)
      Text = formatv("{0}: from {1} to {2}", Own.Name, percent(Own.Low),
                     percent(Own.High));
    if (A.Witness && Total)
      Text += formatv("; the pass gives {0} ({1})", A.Weights[Index],
                      percent(A.Weights[Index] / Total));
    if (A.Witness || !Own.Formula.empty())
      Line("  " + Text);
  }
  if (A.Successors.size() > MaxListed)
    Line(formatv("  and {0} more successors", A.Successors.size() - MaxListed));
  if (!A.Witness)
    return;
  SmallVector<std::string> Counts;
  for (const auto &[Name, Count] : A.OldCounts)
    if (A.OldCounts.size() <= MaxListed ||
        any_of(ArrayRef(A.Successors).take_front(MaxListed),
               [&, &Name = Name](const Answer::Successor &Own) {
                 return StringRef(Own.Formula).contains(Name);
               }))
      Counts.push_back(Name + " = " + utostr(Count));
  Line("in " + A.Profile + (Counts.empty() ? "" : ": ") + join(Counts, ", "));
}

void ProofSummary::print(raw_ostream &OS, bool All) const {
  for (Answer::KindT Kind : {Answer::Wrong, Answer::NotDetermined,
                             Answer::NotDecided, Answer::Right})
    for (const Answer &A : Answers)
      if (A.Kind == Kind && (All || A.IsChanged)) {
        OS << A.Place << '\n';
        print(OS, A, "  ");
        OS << '\n';
      }
  size_t NumChanged = count_if(Answers, std::mem_fn(&Answer::IsChanged));
  OS << formatv("The pass changes {0} of {1} branches, switches and selects",
                NumChanged, Answers.size());
  ListSeparator Comma;
  OS << (NumChanged ? ": " : "");
  for (Answer::KindT Kind : Kinds)
    if (size_t Number = numChanged(Answers, Kind))
      OS << Comma << Number << ' ' << KindNames[Kind];
  OS << ".\n";
  if (size_t Number = count_if(Answers, [](const Answer &A) {
        return A.Kind == Answer::NotDetermined && !A.Cause.empty();
      }))
    OS << formatv("Of those that are not determined, {0} have no weights, or a "
                  "guess outside the range.\n",
                  Number);
}

static json::Object answerToJSON(const Answer &A, double Tolerance) {
  json::Object Result{
      {"function", asText(A.Function)},  {"site", asText(A.Site)},
      {"place", asText(A.Place)},        {"instruction", asText(A.Instruction)},
      {"answer", KindNames[A.Kind]},     {"changed", A.IsChanged},
      {"text", verdictOf(A, Tolerance)}, {"profiles", A.NumProfiles}};
  auto BySuccessor = [&](auto Field) {
    return json::Array(map_range(A.Successors, Field));
  };
  Result["successors"] = BySuccessor([](auto &S) { return asText(S.Name); });
  if (!A.Successors.front().Formula.empty())
    Result["formula"] = BySuccessor([](auto &S) { return asText(S.Formula); });
  if (A.Kind == Answer::NotDecided)
    Result["reason"] = A.Reason;
  if (!A.Cause.empty())
    Result["cause"] = asText(A.Cause);
  if (!A.Witness)
    return Result;
  json::Object Counts;
  for (const auto &[Name, Count] : A.OldCounts)
    Counts[asText(Name)] = Count;
  Result["profile"] =
      json::Object{{"name", A.Profile}, {"counts", std::move(Counts)}};
  Result["weights"] =
      A.Weights.empty() ? json::Value(nullptr) : json::Array(A.Weights);
  if (A.Kind == Answer::Wrong) {
    Result["counts"] = BySuccessor([](auto &S) { return uint64_t(S.Count); });
    return Result;
  }
  auto Rounded = [](double X) { return std::abs(std::round(X * 1e9) / 1e9); };
  Result["allowed"] = BySuccessor([&](auto &S) {
    return json::Value(json::Array{Rounded(S.Low), Rounded(S.High)});
  });
  Result["inside"] =
      A.Weights.empty() ? json::Value(nullptr) : A.Distance <= Tolerance;
  return Result;
}

json::Object ProofSummary::toJSON() const {
  json::Object Totals;
  for (Answer::KindT Kind : Kinds)
    Totals[KindNames[Kind]] = numChanged(Answers, Kind);
  json::Array Branches;
  for (const Answer &A : Answers)
    Branches.push_back(answerToJSON(A, Tolerance));
  return json::Object{{"changed", std::move(Totals)},
                      {"branches", std::move(Branches)}};
}

} // namespace flowkeep
