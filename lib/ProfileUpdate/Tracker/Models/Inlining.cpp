#include "ProfileUpdate/Tracker/Models/Inlining.h"
#include "Profile/Arithmetic.h"
#include "ProfileUpdate/Tracker/Tuning.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace flowkeep {

/// Turns on just enough to get the remarks built, and passes on only what the
/// handler that it stands in for asked for.
struct InlineListener::Handler : DiagnosticHandler {
  Handler(InlineListener &Listener, Module &M)
      : Listener(Listener), M(M), Next(M.getContext().getDiagnosticHandler()) {}

  bool isAnyRemarkEnabled() const override { return true; }
  bool isPassedOptRemarkEnabled(StringRef Pass) const override {
    return Next->isPassedOptRemarkEnabled(Pass);
  }
  bool isMissedOptRemarkEnabled(StringRef Pass) const override {
    return Next->isMissedOptRemarkEnabled(Pass);
  }
  bool isAnalysisRemarkEnabled(StringRef Pass) const override {
    return Next->isAnalysisRemarkEnabled(Pass);
  }

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    const auto *Remark = dyn_cast<OptimizationRemark>(&Info);
    if (Remark &&
        is_contained({"Inlined", "AlwaysInline"}, Remark->getRemarkName()))
      for (const auto &Argument : Remark->getArgs())
        if (Argument.Key == "Callee") {
          Function *Callee = M.getFunction(Argument.Val);
          auto *Block = const_cast<BasicBlock *>(Remark->getCodeRegion());
          Listener.Events[&Remark->getFunction()].push_back({Callee, Block});
          if (Block)
            Listener.Tell(Callee, *Block);
        }
    const auto *Optional = dyn_cast<DiagnosticInfoOptimizationBase>(&Info);
    Next->HasErrors |= Info.getSeverity() == DS_Error;
    return (Optional && !Optional->isEnabled()) ||
           Next->handleDiagnostics(Info);
  }

  InlineListener &Listener;
  Module &M;
  std::unique_ptr<DiagnosticHandler> Next;
};

InlineListener::InlineListener(Module &M, Observer Tell)
    : Ctx(M.getContext()), Tell(std::move(Tell)) {
  auto Listening = std::make_unique<Handler>(*this, M);
  Installed = Listening.get();
  Ctx.setDiagnosticHandler(std::move(Listening));
}

InlineListener::~InlineListener() {
  Ctx.setDiagnosticHandler(std::move(Installed->Next), /*RespectFilters=*/true);
}

InlinedCallee::InlinedCallee(const Change &Caller, const Function &Callee,
                             const Snapshot &Body, unsigned Owner,
                             ArrayRef<BasicBlock *> CallBlocks)
    : Body(Body), CallBlocks(CallBlocks), Copies(Body.Sites.size()) {
  size_t NumOld = 0;
  bool WasInvoked = false;
  for (const Site &S : Caller.Old.Sites)
    if (S.Callee == &Callee && Caller.copiesOf(S).empty()) {
      Calls = add(Calls, S.Runs);
      ++NumOld;
      WasInvoked |= S.BranchIndex != NoIndex;
    }
  if (NumOld != CallBlocks.size()) {
    Calls = Count::unknown();
    WasInvoked = true;
  }
  LandsMore = WasInvoked && any_of(Body.Sites, std::mem_fn(&Site::MaySkipPad));
  for (Instruction *I : Caller.Untagged)
    if (TagPool::Tag Tag = Caller.Tags.read(*I);
        Owner != NoIndex && Tag.Owner == Owner && Tag.Site < Body.Sites.size())
      Copies[Tag.Site].push_back(I);
    else if (Tag.Owner == NoIndex)
      Untagged.insert(kindOf(*I));
}

/// Null unless \p Copy branches as the site \p S of \p Body did.
static const OldBranch *branchOf(const Snapshot &Body, const Site &S,
                                 const Instruction &Copy) {
  return S.BranchIndex != NoIndex && isConditionalBranch(Copy) &&
                 Copy.getNumSuccessors() ==
                     Body.Branches[S.BranchIndex].Counts.size()
             ? &Body.Branches[S.BranchIndex]
             : nullptr;
}

void InlinedCallee::state(FlowConstraints &S) const {
  if (LandsMore)
    return;
  Quality IsAll =
      CallBlocks.size() == 1 && Calls.valueOr(0) == Body.Calls.valueOr(0)
          ? std::min(Calls.quality(), Body.Calls.quality())
          : Quality::Unknown;
  S.setSource({"inlining"});
  for (auto [Index, Found] : enumerate(Copies))
    for (Instruction *I : Found)
      if (const OldBranch *Was = branchOf(Body, Body.Sites[Index], *I))
        stateInlinedBranch(S, blockOf(*I), Was->Counts, IsAll);
}

Count InlinedCallee::calls(const FunctionProfile &Caller) const {
  if (Calls.isKnown())
    return Calls;
  Count Total = Count::zero();
  for (BasicBlock *BB : CallBlocks)
    Total = add(Total, BB ? Caller.count(*BB) : Count::estimated(0));
  return Total.isExactZero() ? Total : Total.demoted();
}

void keepRemainder(Snapshot &Callee, Count Calls) {
  Count All = Callee.Calls;
  auto Reduce = [&](Count &C) {
    C = subtract(C, C.share(Calls.demoted(), All));
  };
  Reduce(Callee.Calls);
  for (Site &S : Callee.Sites)
    Reduce(S.Runs);
  for (OldBranch &T : Callee.Branches)
    for_each(T.Counts, Reduce);
  for (Decision &Choice : make_second_range(Callee.Selects))
    for_each(Choice.Counts, Reduce);
}

bool InlinedCallee::isPruned() const {
  return any_of(enumerate(Body.Sites), [&](auto Pair) {
    auto [Index, S] = Pair;
    return S.BranchIndex != NoIndex && S.Runs.valueOr(0) &&
           Copies[Index].size() != CallBlocks.size();
  });
}

/// Constant arguments prune a copy, which is then no fair share of the callee.
/// What is left of each block shows in how often the copies of its sites run.
void InlinedCallee::stateRemainder(const FunctionProfile &Caller,
                                   bool CallsWereInlined,
                                   FlowConstraints &S) const {
  if (LandsMore)
    return;
  S.setSource({"inlining"});
  for (auto [Index, Old] : enumerate(Body.Sites)) {
    ArrayRef<Instruction *> Found = Copies[Index];
    if (Old.Hold != Firmness::None && !S.mayLeak(Old.Block) &&
        !(Old.IsCall && CallsWereInlined) && !Untagged.contains(Old.Kind) &&
        Old.Kind != Instruction::Call) {
      Count Left = Old.Runs;
      for (Instruction *I : Found)
        Left = subtract(Left, Caller.count(*I));
      S.equal(S.block(Old.Block), Left, TargetWeights::Remainder);
    }
    // A branch that some copy lacks may have been folded there.
    if (Found.size() != CallBlocks.size() ||
        !all_of(Found, [&, &Old = Old](Instruction *I) {
          return branchOf(Body, Old, *I);
        }))
      continue;
    for (auto [Succ, Taken] :
         enumerate(Body.Branches[Old.BranchIndex].Counts)) {
      Count Left = Taken;
      for (Instruction *I : Found)
        Left =
            subtract(Left, Caller.count(Edge{I->getParent(), unsigned(Succ)}));
      S.equal(S.edge(Old.Block, Succ), Left, TargetWeights::Remainder);
    }
  }
}

} // namespace flowkeep
