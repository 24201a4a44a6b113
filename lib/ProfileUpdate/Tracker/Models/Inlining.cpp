#include "ProfileUpdate/Tracker/Models/Inlining.h"
#include "Profile/Arithmetic.h"
#include "Profile/Leaks.h"
#include "Profile/Network.h"
#include "Profile/Remainder.h"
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
    : Body(Body), CallBlocks(CallBlocks) {
  size_t NumOld = 0;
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
  for (Instruction *I : Caller.Untagged)
    if (TagPool::Tag Tag = Caller.Tags.read(*I);
        Owner != NoIndex && Tag.Owner == Owner && Tag.Site < Body.Sites.size())
      Copies[Tag.Site].push_back(I);
    else if (Tag.Owner == NoIndex)
      Untagged.insert(kindOf(*I));
}

void InlinedCallee::addTo(Imported &Known) const {
  // The body's landing pads get the clauses of the caller's, and so are entered
  // by exceptions that used to pass them by.
  if (WasInvoked && any_of(Body.Sites, std::mem_fn(&Site::MaySkipPad)))
    return;
  bool IsAll = CallBlocks.size() == 1 && Calls.isExact() && Calls == Body.Calls;
  for (const auto &[Index, Found] : Copies) {
    const Site &S = Body.Sites[Index];
    for (Instruction *I : Found) {
      if (S.BranchIndex == NoIndex || !isConditionalBranch(*I) ||
          I->getNumSuccessors() != Body.Branches[S.BranchIndex].Ways.size())
        continue;
      // What the callee never did, no copy of it does.
      SmallVector<Count, 2> Ways = Body.Branches[S.BranchIndex].Ways;
      for (Count &Way : Ways)
        if (!IsAll && !Way.isExactZero())
          Way = Count::unknown();
      Known.Edges.emplace_back(I->getParent(), std::move(Ways));
    }
  }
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
    for_each(T.Ways, Reduce);
  for (Decision &Choice : make_second_range(Callee.Selects))
    for_each(Choice.Ways, Reduce);
}

void InlinedCallee::refineRemainder(FunctionProfile &Callee,
                                    const FunctionProfile &Caller,
                                    bool CallsWereInlined) const {
  // Constant arguments prune a copy, which is then no fair share of the callee.
  // What is left of each block shows in how often the copies of its sites run.
  std::vector<BasicBlock *> Blocks(Callee.function().getMaxBlockNumber());
  for (BasicBlock &BB : Callee.function())
    Blocks[BB.getNumber()] = &BB;
  for (auto [Index, S] : enumerate(Body.Sites)) {
    BlockCounts &Counts = Callee.at(*Blocks[S.Block]);
    if (S.Hold == Firmness::None || Counts.Executions.isExact() ||
        !Counts.isSealed() || (S.IsCall && CallsWereInlined) ||
        Untagged.contains(S.Kind) || S.Kind == Instruction::Call)
      continue;
    Count Left = S.Runs;
    for (Instruction *I : Copies.lookup(Index))
      Left = subtract(Left, Caller.counts(*I->getParent()).isSealed()
                                ? Caller.count(*I->getParent())
                                : Caller.count(*I));
    Counts.Executions = Left;
  }
}

void findInlinedLeaks(const Change &Caller,
                      function_ref<const Site *(TagPool::Tag)> SourceOf,
                      Imported &Known) {
  // Only a call that leaked in the caller can have a body that does.
  bool Leaked = false, Gained = false;
  for (const Site &S : Caller.Old.Sites)
    if ((S.Leaks || S.Gains) && Caller.copiesOf(S).empty()) {
      Leaked = true;
      Gained |= S.Gains;
    }
  if (!Leaked)
    return;
  for (Instruction *I : Caller.Untagged)
    if (const Site *Source = SourceOf(Caller.Tags.read(*I));
        mayLeak(*I) && (!Source || Source->Leaks || Source->Gains))
      (Gained ? Known.Gaining : Known.Leaking).push_back(I->getParent());
}

} // namespace flowkeep
