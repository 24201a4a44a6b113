#include "Prove/Prove.h"
#include "Load/Analyses.h"
#include "Profile/Import.h"
#include "Profile/Sites.h"
#include "Profile/Weights.h"
#include "Prove/Origins.h"
#include "Prove/Update.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include <list>

using namespace llvm;

namespace flowkeep {

static OldCounts countsOf(Function &F) {
  FunctionProfile P = recoverProfile(F, {}, WeightTrust::Always).Profile;
  OldCounts Counts;
  auto Add = [&](Count C) {
    Counts.push_back(C.isExact() ? std::optional(double(C.value()))
                                 : std::nullopt);
  };
  Add(P.entryCount());
  for (auto [I, Way] : Columns(F).All)
    if (const auto *Select = dyn_cast<SelectInst>(I))
      Add(Way ? P.counts(*Select).False : P.counts(*Select).True);
    else
      Add(P.counts(*I->getParent()).Edges[Way]);
  return Counts;
}

/// The functions whose counts depend on more than their own code, because calls
/// have been inlined, turned into loops or sent elsewhere.
static StringSet<> findMovedCalls(const Module &Before, const Module &After,
                                  bool IsFunctionPass) {
  std::map<std::pair<StringRef, StringRef>, int> Change;
  StringSet<> Moved;
  for (const Module *M : {&Before, &After})
    for (const Function &F : *M)
      for (const Instruction &I : instructions(F)) {
        if (const MDNode *Origin = originOf(I);
            Origin && homeOf(*Origin) != F.getName())
          Moved.insert_range(std::array{F.getName(), homeOf(*Origin)});
        if (const auto *Call = dyn_cast<CallBase>(&I);
            Call && Call->getCalledFunction() &&
            !Call->getCalledFunction()->isDeclaration())
          Change[{F.getName(), Call->getCalledOperand()->getName()}] +=
              M == &After ? 1 : -1;
      }
  for (auto [Call, More] : Change)
    if (IsFunctionPass ? More < 0 && Call.first == Call.second : More != 0)
      Moved.insert_range(std::array{Call.first, Call.second});
  return Moved;
}

/// Passes name what they make, and mostly have a name for each transform.
static std::string causeOf(const Instruction &I, const Answer &A,
                           const Trial &T) {
  auto StemOf = [](const Value &V) {
    const auto *Own = dyn_cast<Instruction>(&V);
    return Own && !originOf(*Own) && V.getName().size() > 1 &&
                   !isDigit(V.getName()[1])
               ? " %" + V.getName().rtrim("0123456789.").str()
               : "";
  };
  std::string Condition = StemOf(*I.getOperand(0));
  return formatv(
      "{0} {1}{2}{3} has {4}{5}", originOf(I) ? "an old" : "a new",
      I.getOpcodeName(), StemOf(I), Condition.empty() ? "" : " on" + Condition,
      A.Weights.empty() ? "no weights" : "wrong weights", T.Condition);
}

constexpr StringRef NeverRan = "no profile was found in which it runs";

namespace {

class Judge {
public:
  Judge(const Module &M, const ProveOptions &Options)
      : Options(Options), Before(marked(M)),
        Runs(*Before, Options.Seed, Options.IsFunctionPass), OldNames(*Before) {
  }

  Expected<std::vector<Answer>> run() {
    for (const Trial &T : Runs.All) {
      Module &After = *Results.emplace_back(CloneModule(*T.Input));
      if (Error E = Options.Transform(After))
        return E;
      StringSet<> Moved =
          findMovedCalls(*Before, After, Options.IsFunctionPass);
      SiteNames Names(After);
      for (Function &F : After)
        if (!F.isDeclaration())
          judge(T, F, Moved.contains(F.getName()), Names);
    }
    std::vector<Answer> All;
    for (auto &Sites : Answers.values())
      append_range(All, Sites.values());
    return All;
  }

private:
  static std::unique_ptr<Module> marked(const Module &M) {
    std::unique_ptr<Module> Copy = CloneModule(M);
    markOrigins(*Copy);
    return Copy;
  }

  /// What a pass makes of a function can depend on the profile.
  Update &updateOf(Function &Old, Function &New) {
    std::list<Update> &Known = Updates[&Old];
    auto Found = find_if(
        Known, [&](const Update &U) { return haveSameCode(U.After, New); });
    return Found != Known.end()
               ? *Found
               : Known.emplace_back(Old, New, Runs, Cache.OfFunctions);
  }

  std::string nameOf(const Update &U, unsigned Position) {
    if (!Position)
      return "[calls]";
    auto [I, Way] = U.Old.All[Position - 1];
    return formatv("[{0}: {1}]", OldNames.site(*I), OldNames.way(*I, Way));
  }

  std::string spell(const Update &U, const Combination &Formula) {
    auto Terms = to_vector(Formula);
    sort(Terms, [](auto A, auto B) {
      return std::pair(A.second < 0, A.first) <
             std::pair(B.second < 0, B.first);
    });
    std::string Text;
    for (auto [Position, Factor] : Terms) {
      if (!Text.empty() || Factor < 0)
        Text += Factor < 0 ? " - " : " + ";
      if (std::abs(std::abs(Factor) - 1) > 1e-9)
        raw_string_ostream(Text) << format("%g * ", std::abs(Factor));
      Text += nameOf(U, Position);
    }
    return Text.empty() ? "0" : Text;
  }

  /// Fills in what each successor is allowed. Returns false if the instruction
  /// does not run, or this profile does not say how.
  Expected<bool> allow(Update &U, unsigned First, const Trial &T,
                       const OldCounts &Counts, Answer &A) const {
    ArrayRef<Combination> Formulas = U.ruleAt(First).Formulas;
    double Total = 0;
    for (auto [Formula, Own] : zip(Formulas, A.Successors)) {
      Total += Own.Count = std::round(evaluate(Formula, Counts).value_or(-1));
      if (Own.Count < 0)
        return false;
    }
    for (Answer::Successor &Own : A.Successors)
      Own.Low = Own.High = Own.Count / std::max(Total, 1.0);
    // A made-up profile is known to be that of a run; the module's may not be.
    if (!Formulas.empty() && (!Total || T.IsMadeUp || !U.hasClasses()))
      return Total != 0;
    auto Ranges = U.rangesAt(First, Counts);
    if (!Ranges)
      return Ranges.takeError();
    const auto &Found = *Ranges;
    if (!Found)
      return false;
    for (auto [Range, Own] : zip(*Found, A.Successors))
      if (Formulas.empty())
        std::tie(Own.Low, Own.High) = Range;
    return true;
  }

  static double distanceOf(const Answer &A) {
    double Total = sum_of(A.Weights, 0.0), Excess = 0, Lack = 0;
    for (auto [Weight, Own] : zip(A.Weights, A.Successors)) {
      Excess += std::max((Weight / Total) - Own.High, 0.0);
      Lack += std::max(Own.Low - (Weight / Total), 0.0);
    }
    return std::max(Excess, Lack);
  }

  /// Whether an old instruction of this kind had these counts and weights.
  static bool isUnchanged(const Instruction &I, const Update::Rule &Rule,
                          const Answer &A, const Columns &Old) {
    if (!Rule.Problem.empty() || !Rule.Twin)
      return false;
    const Instruction &Twin = *Old.All[*Rule.Twin].first;
    if (Twin.getOpcode() != I.getOpcode())
      return false;
    SmallVector<uint32_t, 2> Weights = readWeights(Twin);
    return A.Weights == Weights || (A.Weights.empty() && !sum_of(Weights, 0.0));
  }

  void decide(const Instruction &I, Update &U, unsigned First, const Trial &T,
              const OldCounts &Counts, Answer &A) {
    const Update::Rule &Rule = U.ruleAt(First);
    A.Reason = Rule.Problem;
    if (!A.Reason.empty())
      return;
    for (auto [Formula, Own] : zip(Rule.Formulas, A.Successors))
      Own.Formula = spell(U, Formula);
    if (!Rule.Formulas.empty() &&
        all_of(Rule.Formulas, std::mem_fn(&Combination::empty))) {
      A.Kind = Answer::Right;
      return;
    }
    Expected<bool> IsReached = allow(U, First, T, Counts, A);
    if (!IsReached || !*IsReached) {
      A.Reason = IsReached ? NeverRan.str() : toString(IsReached.takeError());
      return;
    }
    if (!Rule.Formulas.empty() && A.IsMarkedUnknown) {
      A.Reason = "the pass marks its weights as unknown";
      return;
    }
    A.NumProfiles = 1;
    A.Distance = distanceOf(A);
    if (Rule.Formulas.empty())
      A.Kind = Answer::NotDetermined;
    else
      A.Kind = A.Weights.empty() || A.Distance > Options.Tolerance
                   ? Answer::Wrong
                   : Answer::Right;
    if (A.Kind == Answer::Right)
      return;
    if (A.Weights.empty() ? !A.IsMarkedUnknown : A.Distance > Options.Tolerance)
      A.Cause = causeOf(I, A, T);
    A.Profile = T.Name;
    A.Witness = T.Input;
    for (auto [Position, Count] : enumerate(Counts))
      if (Count)
        A.OldCounts.emplace_back(nameOf(U, Position), uint64_t(*Count));
  }

  void merge(Answer New) {
    auto [Entry, IsFirst] =
        Answers[New.Function].try_emplace(New.Site + New.Instruction, New);
    Answer &Old = Entry->second;
    auto Rank = [](const Answer &A) {
      return std::pair(A.Kind, !A.Cause.empty());
    };
    if (IsFirst)
      return;
    if (Rank(New) > Rank(Old))
      std::swap(Old, New);
    Old.NumProfiles += New.NumProfiles;
    Old.IsChanged |= New.IsChanged;
  }

  void judge(const Trial &T, Function &F, bool HasMovedCalls,
             SiteNames &Names) {
    Function *Old = Before->getFunction(F.getName()),
             *Given = T.Input->getFunction(F.getName());
    bool IsComparable = Old && !Old->isDeclaration() && !HasMovedCalls &&
                        Old->getFunctionType() == F.getFunctionType();
    if (IsComparable && !Given->getEntryCount())
      return;
    Update *U = IsComparable ? &updateOf(*Old, F) : nullptr;
    OldCounts Counts = U ? countsOf(*Given) : OldCounts();
    Columns Now(F), Earlier(U ? *Given : F);
    // The pass reads all weights, so they must all be counts of one run.
    if (U && any_of(zip(Earlier.All, drop_begin(Counts)), [](auto Pair) {
          auto [Way, Count] = Pair;
          return !Count && !readWeights(*Way.first).empty();
        }))
      return;
    for (auto [First, Way] : enumerate(Now.All)) {
      const Instruction &I = *Way.first;
      if (Way.second || !isa<BranchInst, SwitchInst, SelectInst>(I))
        continue;
      Answer A;
      A.Function = F.getName();
      A.Site = Names.site(I);
      A.Place = Names.place(I);
      if (!I.isTerminator())
        A.Place += ", select '" + A.Site + "'";
      A.Instruction = Names.text(I);
      A.IsMarkedUnknown = hasExplicitlyUnknownBranchWeights(I);
      if (SmallVector<uint32_t, 2> Weights = readWeights(I);
          sum_of(Weights, 0.0) != 0)
        A.Weights = Weights;
      for (unsigned Successor : seq(Columns::numWays(I)))
        A.Successors.push_back({Names.way(I, Successor), ""});
      A.IsChanged = !U || !isUnchanged(I, U->ruleAt(First), A, Earlier);
      if (!U)
        A.Reason = "the pass changes which functions call each other";
      else if (A.IsChanged)
        decide(I, *U, First, T, Counts, A);
      else
        keep(*U, First, Counts, A);
      // A pass may make other code for a profile in which that does not run.
      if (A.Reason != NeverRan || T.IsFull)
        merge(std::move(A));
    }
  }

  /// What the pass has left alone is as right as it was.
  void keep(Update &U, unsigned First, const OldCounts &Counts, Answer &A) {
    A.Kind = Answer::Right;
    for (auto [Formula, Own] : zip(U.ruleAt(First).Formulas, A.Successors)) {
      Own.Formula = spell(U, Formula);
      A.NumProfiles |= evaluate(Formula, Counts).value_or(0) > 0;
    }
  }

  const ProveOptions &Options;
  std::unique_ptr<Module> Before;
  Trials Runs;
  SiteNames OldNames;
  std::vector<std::unique_ptr<Module>> Results;
  Analyses Cache;
  std::map<const Function *, std::list<Update>> Updates;
  MapVector<std::string, MapVector<std::string, Answer, StringMap<unsigned>>,
            StringMap<unsigned>>
      Answers;
};

} // namespace

Expected<std::vector<Answer>> prove(const Module &M,
                                    const ProveOptions &Options) {
  return Judge(M, Options).run();
}

} // namespace flowkeep
