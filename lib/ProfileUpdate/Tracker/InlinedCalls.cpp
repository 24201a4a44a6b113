#include "ProfileUpdate/Tracker/InlinedCalls.h"
#include "Profile/Arithmetic.h"

using namespace llvm;

namespace flowkeep {

ProfileTracker::InlinedCalls::InlinedCalls(
    ProfileTracker &Tracker, Tracked &Caller,
    ArrayRef<InlineListener::Event> Events)
    : Tracker(Tracker), Caller(Caller) {
  for (const InlineListener::Event &E : Events)
    if (auto *Callee = cast_or_null<Function>(E.Callee))
      CallBlocks[Callee].push_back(cast_or_null<BasicBlock>(E.Block));
  for (Function *Callee : make_first_range(CallBlocks)) {
    if (Caller.function())
      Tracker.Inlined.emplace_back(Caller.function(), Callee->getName());
    TagsHold &= !Tracker.Listener->Events.contains(Callee);
  }
}

void ProfileTracker::InlinedCalls::settleUnfollowed() {
  // A caller that is still followed has been emptied or deleted in its turn.
  bool IsGone = Caller.Mode == Tracked::Followed;
  if (Caller.Mode != Tracked::NeverRan || Caller.MayHaveRun)
    for (Function *Callee : make_first_range(CallBlocks)) {
      // There is no body to count the inlined calls in.
      Count Calls = Count::estimated(0);
      for (const Site &S : Caller.Before.Sites)
        if (S.Callee == Callee)
          Calls = add(Calls, S.Runs).demoted();
      if (Tracked *Source = Tracker.find(*Callee))
        Tracker.takeCalls(*Source, Calls);
      else
        Tracker.Disturbed.emplace_back(Callee);
    }
  if (IsGone) {
    Caller.Mode = Tracked::NeverRan;
    Caller.MayHaveRun = false;
  }
  if (Caller.Mode == Tracked::NeverRan) {
    Tracker.publish(Caller);
    for (Function *Callee : make_first_range(CallBlocks))
      if (Tracked *Source = Tracker.find(*Callee))
        Tracker.retireIfGone(*Source);
  }
  // What it inlined has brought tags along.
  Caller.IsTagged |= !CallBlocks.empty();
  if (Caller.IsTagged)
    Tracker.touch(Caller);
}

/// In a cycle of calls, a callee may have been inlined into as well. Its tags
/// then no longer all mean what its snapshot says.
bool ProfileTracker::InlinedCalls::isSteady(const Tracked &Callee) const {
  return Callee.IsRemembered && Callee.IsTagged &&
         !Tracker.Listener->Events.contains(&Callee.P.function());
}

void ProfileTracker::InlinedCalls::findCopies(Change &C) {
  for (auto &[Callee, Blocks] : CallBlocks) {
    Tracked *Source = Tracker.find(*Callee);
    if (!Source) {
      Tracker.Disturbed.emplace_back(Callee);
    } else if (Source->Mode == Tracked::Followed) {
      unsigned Owner =
          TagsHold && isSteady(*Source) ? Source->Tags.owner() : NoIndex;
      Bodies.emplace_back(
          Source, InlinedCallee(C, *Callee, Source->Before, Owner, Blocks));
    }
  }
  if (!C.Pass.has(Inlines))
    return;
  C.FindInlinedSite = [this](TagPool::Tag Tag) -> const Site * {
    Tracked *Owner =
        Tag.Owner < Tracker.All.size() ? Tracker.All[Tag.Owner].get() : nullptr;
    return Owner && isSteady(*Owner) && Tag.Site < Owner->Before.Sites.size()
               ? &Owner->Before.Sites[Tag.Site]
               : nullptr;
  };
  // The inliner scales a value profile by a count of its own, which may be
  // zero.
  for (Instruction *I : C.Untagged)
    if (const Site *Source = C.inlinedSiteOf(*I);
        Source && Source->Values && !Tracker.Options.OnlyWatch)
      I->setMetadata(LLVMContext::MD_prof, Source->Values);
}

void ProfileTracker::InlinedCalls::state(FlowConstraints &S) const {
  for (const InlinedCallee &Body : make_second_range(Bodies))
    Body.state(S);
}

void ProfileTracker::InlinedCalls::settle(Tracked &Callee,
                                          const InlinedCallee &Body) {
  Count Gone = Body.calls(Caller.P);
  if (Count Seen = Caller.Inlining
                       ? Caller.Inlining->callsOf(Callee.Before.Body)
                       : Count::unknown();
      Seen.isKnown() && !Gone.isExact())
    Gone = Seen;
  Callee.MayKeepCalls |= !Gone.isExactZero() && !Callee.IsLocal &&
                         Caller.P.function().isWeakForLinker() &&
                         Tracker.Options.HasOtherModules &&
                         Tracker.Options.HasOtherModules();
  if (&Callee == &Caller)
    Gone = Gone.demoted();
  if (!TagsHold || !isSteady(Callee)) {
    Tracker.takeCalls(Callee, Gone);
    return;
  }
  Tracker.Folds.noteFolds(
      Callee.Before, Gone, Body.numCalls(),
      [&](unsigned Index) { return Body.copiesOf(Index); }, Caller.P);
  auto StateRemainder = [&](FlowConstraints &S) {
    bool CallsWereInlined = any_of(Callee.Before.Sites, [&](const Site &Old) {
      return CallBlocks.contains(cast_or_null<Function>(Old.Callee));
    });
    Body.stateRemainder(Caller.P, CallsWereInlined, S);
  };
  Tracker.takeCalls(Callee, Gone,
                    Body.isPruned() ? Statements(StateRemainder) : nullptr);
}

void ProfileTracker::InlinedCalls::settle() {
  for (auto &[Callee, Body] : Bodies)
    settle(*Callee, Body);
  // A body that never ran here, such as an available_externally one, runs now.
  for (auto &[Callee, Blocks] : CallBlocks)
    if (Tracked *Source = Tracker.find(*Callee);
        Source && Source->Mode == Tracked::NeverRan && !isEmptied(*Callee) &&
        any_of(Blocks, [&](BasicBlock *BB) {
          return BB && Caller.P.count(*BB).isExact() &&
                 Caller.P.count(*BB).value();
        }))
      Tracker.Disturbed.emplace_back(Callee);
}

void ProfileTracker::extendOrigins(Function *Callee, BasicBlock &Block) {
  Tracked *T = find(*Block.getParent()),
          *Source = Callee ? find(*Callee) : nullptr;
  if (!T || !T->Inlining)
    return;
  InlineContext Body = Callee ? InlineContext::of(*Callee) : InlineContext();
  bool IsKnown = Source && Source->IsRemembered;
  T->Inlining->extend(Block, IsKnown ? &Source->Before : nullptr,
                      (Source ? Source : T)->Tags,
                      Body || !Source ? Body : Source->Before.Body);
}

} // namespace flowkeep
