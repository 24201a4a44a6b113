#include "Run/History.h"
#include "Flow/ConstraintSolver.h"
#include "Flow/Reasons.h"
#include "Profile/Constraints.h"
#include "Profile/Network.h"
#include "Profile/Sites.h"
#include "ProfileUpdate/Tracker/ProfileTracker.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace flowkeep {

using ArcInfo = FlowConstraints::ArcInfo;

std::optional<ArcId> History::Step::find(const Value *BB,
                                         std::optional<unsigned> Index,
                                         Count Value) const {
  auto Found = BB ? llvm::find(Blocks, BB) : Blocks.end();
  if (Found == Blocks.end())
    return std::nullopt;
  auto Id = BlockId(Found - Blocks.begin());
  SmallVector<ArcId, 2> Candidates;
  if (!Index)
    Candidates = {S.block(Id)};
  else if (*Index < S.numSuccessors(Id))
    Candidates = {S.edge(Id, *Index)};
  // Inverting a condition swaps the successors, and needs no solving.
  if (Index && *Index < 2 && S.numSuccessors(Id) == 2)
    Candidates.push_back(S.edge(Id, 1 - *Index));
  for (ArcId Arc : Candidates)
    if (S.known(Arc) == Value)
      return Arc;
  return std::nullopt;
}

void History::afterSolving(Function &F, StringRef Pass,
                           const FlowConstraints &S) {
  if (F.getName() != Name)
    return;
  Step &New = Steps.emplace_back(Step{Pass.str(), S, ConstraintNames(F), {}});
  New.Blocks.resize(F.getMaxBlockNumber());
  for (BasicBlock &BB : F)
    New.Blocks[BB.getNumber()] = &BB;
}

void History::update(const FunctionProfile &P, StringRef Pass) {
  Function &F = P.function();
  if (!Steps.empty() && all_of(F, [&](BasicBlock &BB) {
        return Steps.back().find(&BB, std::nullopt, P.count(BB)) &&
               all_of(enumerate(P.counts(BB).Edges), [&](auto Taken) {
                 return Steps.back().find(&BB, Taken.index(), Taken.value());
               });
      }))
    return;
  // Branches come first, so that the other counts are shown to follow from
  // them.
  FunctionProfile Own = copyOf(P);
  FlowConstraints S = constraintsFor(F);
  S.setSource(
      {Steps.empty() ? "profile" : "counts as given", Source::Observed});
  S.equal(S.block(F.front().getNumber()), P.entryCount());
  for (BasicBlock &BB : F) {
    const BlockCounts &Counts = Own.at(BB);
    if (Counts.Edges.size() > 1)
      S.equalEdges(BB.getNumber(), Counts.Edges);
    if (!Counts.Leaked.isExactZero())
      S.equal(S.allowLeak(BB.getNumber()), Counts.Leaked);
    if (!Counts.Gained.isExactZero())
      S.equal(S.allowGain(BB.getNumber()), Counts.Gained);
  }
  ConstraintSolver(S).solve([&] { stateFacts(Own, S); });
  afterSolving(F, Steps.empty() ? "" : Pass, S);
}

static const FunctionProfile *countsOf(StringRef Name, const PassRun &Run) {
  Function *F = Run.M.getFunction(Name);
  return F && !F->isDeclaration() ? Run.Tracker.countsOf(*F) : nullptr;
}

void History::beforePass(const PassRun &Run) {
  // Between passes, only the end of inlining changes counts.
  if (Steps.empty() || Run.IsModulePass)
    if (const FunctionProfile *P = countsOf(Name, Run))
      update(*P, "InlinerPass");
}

void History::afterPass(const PassRun &Run, bool Changed) {
  // A pass that keeps the counts itself has them read again by the next.
  if (Changed && !Run.ClassName.starts_with("flowkeep::"))
    if (const FunctionProfile *P = countsOf(Name, Run))
      update(*P, Run.ClassName);
}

std::pair<size_t, ArcId> History::firstWith(size_t Last, ArcId Arc) const {
  for (; Last; --Last) {
    const Step &Own = Steps[Last];
    const ArcInfo &Info = Own.S.arcs()[Arc];
    std::optional<unsigned> Index;
    if (Info.Kind == ArcInfo::Edge)
      Index = Arc - Own.S.edge(Info.From, 0);
    std::optional<ArcId> Earlier =
        Index || Info.Kind == ArcInfo::Block
            ? Steps[Last - 1].find(Own.Blocks[Info.From], Index,
                                   Own.S.known(Arc))
            : std::nullopt;
    // A branch that a pass has replaced has its counts from a model.
    if (!Earlier ||
        (Index && any_of(Own.S.statements(), [&](const auto &Claim) {
           StringRef Model = Own.S.source(Claim.SourceIndex).Model;
           return Claim.Sum.front().Variable == Arc &&
                  (Model == Own.Pass || Model == "conditions" ||
                   Model == "case values");
         })))
      break;
    Arc = *Earlier;
  }
  return {Last, Arc};
}

Explanation History::explain(size_t Number, ArcId Arc) {
  Step &Own = Steps[Number];
  Explanation Result{"",       {}, Own.S.known(Arc), boundsOf(Own.S, Arc, {}),
                     Own.Pass, {}};
  Reasons Found = reasonsFor(Own.S, Arc);
  for (unsigned Index : Found.Statements) {
    const FlowConstraints::Statement &Claim = Own.S.statements()[Index];
    // A count that a model only carries over comes from the pass that set it.
    ArcId First = Claim.Sum.front().Variable;
    bool IsCarried = Claim.Sum.size() == 1 && Claim.Value == Own.S.known(First);
    Result.Reasons.push_back(
        {ConstraintNames::kindOf(Claim).str(), Own.Names.describe(Own.S, Claim),
         Own.S.source(Claim.SourceIndex).Model.str(),
         IsCarried ? Steps[firstWith(Number, First).first].Pass : Own.Pass});
  }
  for (BlockId Branch : Found.Priors) {
    const FlowConstraints::Prior &Prior = *Own.S.priorOf(Branch);
    Result.Reasons.push_back({"prior", Own.Names.describe(Own.S, Prior),
                              Own.S.source(Prior.SourceIndex).Model.str(),
                              Own.Pass});
  }
  return Result;
}

std::vector<Explanation> History::explain(BasicBlock &BB,
                                          const FunctionProfile &P) {
  SiteNames Names(*BB.getModule());
  std::vector<Explanation> All;
  auto Add = [&](std::optional<unsigned> Index, Count Value) {
    std::optional<ArcId> Arc = Steps.back().find(&BB, Index, Value);
    auto [Number, First] =
        Arc ? firstWith(Steps.size() - 1, *Arc) : std::pair<size_t, ArcId>();
    Explanation &New = All.emplace_back(
        Arc ? explain(Number, First) : Explanation{"", {}, Value, {}, "", {}});
    New.Block = Names.of(BB);
    if (Index)
      New.Successor = Names.of(*Edge{&BB, *Index}.target());
  };
  Add(std::nullopt, P.count(BB));
  if (succ_size(&BB) > 1)
    for (unsigned Index : seq(succ_size(&BB)))
      Add(Index, P.count(Edge{&BB, Index}));
  return All;
}

} // namespace flowkeep
