#include "Audit/PassBlame.h"

using namespace llvm;

namespace flowkeep {

Damage &Damage::operator+=(const Damage &More) {
  Misdirected += More.Misdirected;
  Off += More.Off;
  Missing += More.Missing;
  Guesses += More.Guesses;
  Selects += More.Selects;
  EntryCounts += More.EntryCounts;
  return *this;
}

Damage Damage::operator-() const {
  return {-Misdirected, -Off, -Missing, -Guesses, -Selects, -EntryCounts};
}

PassBlame::Verdict PassBlame::verdictOn(const FunctionState &State,
                                        const Choice &C) const {
  Verdict V;
  V.IsJudged = true;
  V.Claim = C.hasWeights() ? C.Probabilities.front() : -1;
  if (!C.Runs.valueOr(0)) {
    V.MayHaveRun = !C.Runs.isExact();
    return V;
  }
  // The pass has said that it cannot know, so there is no claim to judge.
  if (C.IsMarkedUnknown) {
    V.IsOpen = true;
    return V;
  }
  SmallVector<ProbabilityRange, 2> Allowed = allowedProbabilities(State, C);
  V.IsMissing = !C.hasWeights();
  V.IsOpen = any_of(Allowed, [](ProbabilityRange R) { return R.Low < R.High; });
  // The probabilities of what may never run cannot be proved wrong.
  if (C.Runs.floor()) {
    V.Distance = distance(C.Probabilities, Allowed);
    V.DistanceByTarget = V.Distance ? distanceByTarget(State, C, Allowed) : 0;
  }
  return V;
}

Damage PassBlame::damageOf(const Choice &C, const Verdict &V) const {
  constexpr double OffBeyond = 0.10;
  Damage D;
  if (!C.Runs.valueOr(0))
    return D;
  if (C.isSelect()) {
    D.Selects = V.IsMissing || V.Distance > Tolerance;
    return D;
  }
  D.Misdirected = V.DistanceByTarget * double(C.Runs.floor());
  D.Off = V.DistanceByTarget > OffBeyond;
  D.Missing = V.IsMissing;
  D.Guesses = V.IsOpen && !V.IsMissing;
  return D;
}

void PassBlame::charge(const Step &S, StringRef Pass, const Damage &Added) {
  (S.Kind == Step::Input ? OfInput : ByPass[Pass]) += Added;
  Stage &Own = ByStage[S.Stage];
  if (Own.Pass.empty() || Added.Misdirected > Own.Largest) {
    Own.Pass = Pass;
    Own.Largest = Added.Misdirected;
  }
  Own.Misdirected += Added.Misdirected;
}

void PassBlame::file(const Step &S, Finding F) {
  F.IsOfModule = S.Kind == Step::Whole;
  std::pair Key(S.Number, F.After->Name);
  if (!Proofs && F.Kind == Finding::Wrong)
    Proved.emplace(Key, F);
  if (Proofs && F.Kind == Finding::Wrong &&
      none_of(make_range(Proofs->Proved.equal_range(Key)),
              [&](auto &Entry) { return Entry.second.Index == F.Index; }))
    F.Kind = Finding::Guess;
  Findings.push_back(std::move(F));
}

void PassBlame::judgeEntry(const Step &S, const Account &Old, Account &New) {
  const FunctionState &State = *New.State;
  Count Calls = State.Blocks.front().Runs;
  New.EntryError = Old.EntryError;
  // What other functions did to its calls is judged when the walk ends.
  if (S.Kind != Step::Part || (Old.State && !S.CallsInFlux &&
                               (Old.State->EntryCount != State.EntryCount ||
                                Old.State->CallsItself != State.CallsItself))) {
    auto Claimed = double(State.EntryCount.value_or(0));
    auto True = double(Calls.valueOr(0));
    if (Calls.isExact() && !State.IsEntryMarkedUnknown)
      New.EntryError =
          std::abs(Claimed - True) / std::max({Claimed, True, 1.0});
  }
  New.Present.EntryCounts = New.EntryError > Tolerance;
  if (S.Kind != Step::Input && New.EntryError > Old.EntryError + Tolerance)
    file(S, {State.EntryCount ? Finding::Wrong : Finding::Missing, S.Pass,
             S.Run, Old.State, New.State, std::nullopt,
             std::abs(double(State.EntryCount.value_or(0)) -
                      double(Calls.value()))});
}

void PassBlame::judge(const Step &S, const SharedState &State, Account &Own) {
  Account New{State, {}};
  std::vector<Verdict> Now;
  std::vector<Finding> Found;
  Damage Charged;
  for (auto [Index, C] : enumerate(State->Choices)) {
    Verdicts.resize(std::max<size_t>(Verdicts.size(), C.Id + 1));
    Verdict Was = Verdicts[Verdicts[C.Id].IsJudged ? C.Id : C.Parent];
    Verdict Is = verdictOn(*State, C);
    New.Present += damageOf(C, Is);
    auto Runs = double(C.Runs.valueOr(0));
    New.Decisions += C.isSelect() ? 0 : Runs;
    if (Runs && (!Is.IsOpen || Is.Distance || Is.IsMissing))
      Judged.insert(State->Name);

    // Without a run, an error that can no longer be proved is not thereby
    // mended, nor is it new if it can be proved again.
    if (!Proofs) {
      Is.Distance = std::max(Is.Distance, Was.Distance);
      Is.DistanceByTarget = std::max(Is.DistanceByTarget, Was.DistanceByTarget);
      Is.IsOpen |= Was.IsOpen;
      Is.IsMissing |= Was.IsMissing;
    }
    StringRef Pass = C.Pass.empty() || S.Kind != Step::Part ? S.Pass : C.Pass;
    bool IsAsItWas =
        Was.IsJudged &&
        std::min(std::abs(Is.Claim - Was.Claim),
                 std::abs(1 - Is.Claim - Was.Claim)) < StrictTolerance;
    Is.Author = IsAsItWas && !(Is.IsOpen && !Was.IsOpen) ? Was.Author : Pass;
    Now.push_back(Is);
    // This pass may only have shown what an earlier one did.
    bool IsOlder = !Proofs && IsAsItWas && (Was.IsOpen || Was.MayHaveRun);
    if (IsOlder)
      Pass = Was.Author;
    if (Pass.empty() && S.Kind != Step::Input)
      continue;
    Damage Added = damageOf(C, Is);
    Added += -damageOf(C, Was);
    if (Added.Misdirected || Added.Off || Added.Missing || Added.Guesses ||
        Added.Selects)
      charge(S, Pass, Added);
    Charged += Added;

    auto Note = [&, Index = Index](Finding::KindT Kind, double Share) {
      Found.push_back({Kind, Pass, IsOlder ? 0 : S.Run, Own.State, State, Index,
                       Runs * std::max(Share, 0.0)});
    };
    if (Is.IsMissing && !Was.IsMissing)
      Note(Finding::Missing, Is.Distance - Was.Distance);
    else if (!Is.IsMissing && Is.Distance > Was.Distance + Tolerance)
      Note(Finding::Wrong, Is.Distance - Was.Distance);
    else if (Added.Guesses > 0 && !C.IsMarkedUnknown)
      Note(Finding::Guess, 0);
  }
  for (auto [C, Is] : zip(State->Choices, Now))
    Verdicts[C.Id] = Is;
  judgeEntry(S, Own, New);

  // A run also shows what went with the choices that are gone, and what came
  // with more executions of the same.
  Damage Net = New.Present;
  Net += -Own.Present;
  Damage Rest = Net;
  Rest += -Charged;
  if (!Proofs)
    Rest = {0, 0, 0, 0, 0, std::max(Net.EntryCounts, 0)};
  charge(S, S.Pass, Rest);

  // A branch that is rebuilt looks new, but brings along the error that it had.
  for (Finding &F : Found) {
    const Choice &C = *F.choice();
    bool IsNoWorse = C.isSelect() ? Net.Selects <= 0 && Net.Misdirected < 0
                                  : Net.Misdirected < 0.5 && Net.Missing <= 0;
    if (S.Kind != Step::Input &&
        !(Proofs && !C.Parent && IsNoWorse && Own.Present.Misdirected >= 0.5))
      file(S, std::move(F));
  }
  if (Proofs)
    crossCheck(S, New);
  Own = std::move(New);
}

void PassBlame::crossCheck(const Step &S, const Account &New) {
  for (const auto &Entry :
       make_range(Proofs->Proved.equal_range({S.Number, New.State->Name}))) {
    const Finding &Claim = Entry.second;
    double Error =
        Claim.Index ? Verdicts[Claim.choice()->Id].Distance : New.EntryError;
    if (Claim.Index && !New.State->Choices[*Claim.Index].Runs.valueOr(0))
      continue;
    if (Error > Tolerance / 2)
      ++NumConfirmed;
    else
      Disproved.push_back(Claim);
  }
}

void PassBlame::add(const Step &S) {
  if (S.Kind == Step::Input)
    ByFunction.clear();
  StringSet<> Present;
  for (const SharedState &State : S.States) {
    Account &Own = ByFunction[State->Name];
    Present.insert(State->Name);
    if (Own.State != State)
      judge(S, State, Own);
    else if (Account New = Own; S.Kind == Step::Whole) {
      judgeEntry(S, Own, New);
      Damage Added;
      Added.EntryCounts = New.Present.EntryCounts > Own.Present.EntryCounts;
      charge(S, S.Pass, Added);
      Own = std::move(New);
    }
  }
  if (S.Kind != Step::Whole)
    return;
  for (auto At = ByFunction.begin(); At != ByFunction.end();) {
    bool IsGone = !Present.contains(At->first);
    if (IsGone && Proofs)
      charge(S, S.Pass, -At->second.Present);
    At = IsGone ? ByFunction.erase(At) : std::next(At);
  }
}

} // namespace flowkeep
