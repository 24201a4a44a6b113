#include "ProfileUpdate/Tracker/Models/Origins.h"
#include "Evidence/Shares.h"
#include "Profile/Arithmetic.h"
#include "ProfileUpdate/Tracker/Models/Trips.h"
#include "ProfileUpdate/Tracker/Tuning.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace flowkeep {

static bool isBranching(const Instruction &I) {
  return isConditionalBranch(I) && !isa<CallBase>(I);
}

Origin originOf(const OldBranch &Was, unsigned Successor) {
  Origins All = originsOf(Was.Origin);
  Origin Own = All.size() == Was.Counts.size() ? All[Successor] : Origin();
  Own.IsExact = false;
  return Own;
}

/// Gives each call that was rebuilt the origin of the one that it replaces.
static void pairCalls(ArrayRef<const Site *> Gone, ArrayRef<Instruction *> New,
                      bool AreSame) {
  SmallMapVector<
      uint64_t,
      std::pair<SmallVector<const Site *, 1>, TinyPtrVector<Instruction *>>, 4>
      ByKind;
  for (Instruction *I : New)
    ByKind[kindOf(*I)].second.push_back(I);
  for (const Site *S : Gone)
    if (auto *Found = ByKind.find(S->Kind); Found != ByKind.end())
      Found->second.first.push_back(S);
  for (auto &[Sites, Calls] : make_second_range(ByKind))
    if (Sites.size() == Calls.size())
      for (auto [S, Call] : zip(Sites, Calls)) {
        Call->setMetadata(originKind(Call->getContext()), S->Origin);
        if (!AreSame || Sites.size() > 1)
          demoteOrigins(*Call);
      }
}

namespace {

class Carrier {
public:
  Carrier(const Change &C, FunctionProfile &P) : C(C), P(P), Known(*C.Known) {}

  void run(function_ref<void()> Refit) {
    for (const Site &S : C.Old.Sites)
      if (S.Origin && !S.IsCall && S.BranchIndex != NoIndex)
        carryBranch(S);
      else if (S.Origin && S.IsCall && !runsAsBefore(S))
        for (Instruction *Copy : C.copiesOf(S))
          demoteOrigins(*Copy);
    for (BasicBlock &BB : C.F)
      if (isBranching(*BB.getTerminator()) && !C.branchCopiedTo(BB) &&
          !Guards.contains(&BB))
        inheritByCount(BB);
    if (HasNews) {
      // What has only been guessed must not hold the rest back.
      for (const Guessed &Each : Guesses)
        setOrigins(*Each.Block->getTerminator(), {});
      Refit();
    }
    for (Guessed &Each : Guesses) {
      for (auto [Successor, Was, Now] :
           zip(Each.BySuccessor, Each.Before, P.at(*Each.Block).Edges))
        Successor.rescale(double(Was.valueOr(0)), Now);
      setOrigins(*Each.Block->getTerminator(), Each.BySuccessor);
    }
    carryCalls();
  }

private:
  /// A branch whose origins stand for the counts `Before`, which it no longer
  /// has.
  struct Guessed {
    BasicBlock *Block;
    Origins BySuccessor;
    SmallVector<Count, 2> Before;
  };

  void carryBranch(const Site &S) {
    const OldBranch &Was = C.Old.Branches[S.BranchIndex];
    SmallVector<BasicBlock *, 2> Copies;
    for (Instruction *I : C.copiesOf(S))
      if (isBranching(*I))
        Copies.push_back(I->getParent());
    if (Copies.size() == 1 && C.intactBranch(*Copies.front()).Was) {
      carryIntact(*Copies.front(), Was);
      return;
    }
    Origins BySuccessor = originsOf(S.Origin);
    for (Origin &Successor : BySuccessor)
      Successor.IsExact = false;
    if (std::optional<PeeledLast> Peeled = findPeeledLast(C, S);
        Peeled && BySuccessor.size() == 2 && hasExit(BySuccessor)) {
      shiftTrips(*Peeled, BySuccessor);
      return;
    }
    bool AreClones = Copies.size() > 1 &&
                     BySuccessor.size() == Was.Counts.size() &&
                     all_of(Copies, [&](BasicBlock *BB) {
                       return succ_size(BB) == BySuccessor.size();
                     });
    if (AreClones && (divideTrips(Copies, BySuccessor) ||
                      dividePaths(Copies, Was, BySuccessor)))
      return;
    for (BasicBlock *BB : Copies)
      if (!AreClones || isCombined(*BB, Was))
        inheritByCount(*BB);
      else
        Guesses.push_back({BB, BySuccessor, Was.Counts});
  }

  /// The guard stands for the exit of the first trip, and the latch for the
  /// rest.
  void shiftTrips(PeeledLast Peeled, Origins Rest) {
    Origins First = Rest;
    for (auto [Guarded, Later] : zip(First, Rest))
      Guarded.EndTrip = std::min(Guarded.EndTrip, ++Later.FirstTrip);
    if (Peeled.Enter.Index != Peeled.Stay.Index)
      std::swap(First[0], First[1]);
    setOrigins(Peeled.Enter.From->back(), First);
    setOrigins(Peeled.Stay.From->back(), Rest);
    Guards.insert(Peeled.Enter.From);
    HasNews = true;
  }

  /// A path is one trip, so it cannot tell the trips of a loop apart.
  bool canUsePaths() const {
    return !C.Pass.has(Unrolls | Vectorises | RunsLoopPasses);
  }

  /// The paths must decide all copies but one, which gets the rest.
  bool dividePaths(ArrayRef<BasicBlock *> Copies, const OldBranch &Was,
                   Origins Rest) {
    if (!canUsePaths())
      return false;
    SmallVector<Origins, 2> Parts(Copies.size(), Rest);
    Origins *Open = nullptr;
    for (auto [BB, Own] : zip(Copies, Parts)) {
      if (isCombined(*BB, Was))
        return false;
      if (narrowByPaths(*BB, P.at(*BB), Own, Known))
        for (auto [Left, Taken] : zip(Rest, Own))
          Left.Share -= Left.In == Taken.In ? Taken.Share : 0;
      else if (std::exchange(Open, &Own))
        return false;
    }
    // Otherwise two copies have claimed the same paths.
    for (Origin &Left : Rest) {
      if (Left.In && (Left.Share < -MatchTuning::ShareRounding ||
                      (!Open && Left.Share > MatchTuning::ShareRounding)))
        return false;
      Left.Share = std::max(Left.Share, 0.0F);
    }
    if (Open)
      *Open = Rest;
    for (auto [BB, Own] : zip(Copies, Parts))
      setOrigins(*BB->getTerminator(), Own);
    return HasNews = true;
  }

  /// Whether another branch has been folded into this copy.
  static bool isCombined(BasicBlock &BB, const OldBranch &Was) {
    Value *Condition = conditionOf(*BB.getTerminator());
    return isa_and_present<SelectInst, BinaryOperator>(Condition) &&
           Was.Predicate != CmpInst::BAD_ICMP_PREDICATE;
  }

  void carryIntact(BasicBlock &BB, const OldBranch &Was) {
    const Change::Intact &T = C.intactBranch(BB);
    bool IsRotated = isNewLatch(BB, Was), IsSame = T.counts() == P.at(BB).Edges;
    bool IsProved = !IsRotated && IsSame && Was.total().isExact();
    if (!IsRotated && IsSame &&
        equal(T.OldIndex, seq<unsigned>(Was.Counts.size()))) {
      if (!IsProved)
        demoteOrigins(BB.back());
      return;
    }
    Origins Old = originsOf(Was.Origin), BySuccessor;
    for (unsigned Index : T.OldIndex)
      BySuccessor.push_back(Index < Old.size() ? Old[Index] : Origin());
    for (Origin &Successor : BySuccessor)
      Successor.IsExact &= IsProved;
    // The guard in front was known to pass, and has been folded.
    if (IsRotated && hasExit(BySuccessor)) {
      for (Origin &Successor : BySuccessor)
        ++Successor.FirstTrip;
      HasNews = true;
    } else if (!all_of(zip(T.counts(), P.at(BB).Edges), [](auto Pair) {
                 return std::get<0>(Pair).valueOr(0) ==
                        std::get<1>(Pair).value();
               })) {
      if (canUsePaths() && narrowByPaths(BB, P.at(BB), BySuccessor, Known))
        HasNews = true;
      else
        Guesses.push_back({&BB, BySuccessor, T.counts()});
    }
    setOrigins(*BB.getTerminator(), BySuccessor);
  }

  /// Whether \p BB now closes a loop whose header used to be its body.
  bool isNewLatch(BasicBlock &BB, const OldBranch &Was) const {
    return C.Pass.has(RunsLoopPasses) &&
           any_of(C.ShiftedLoops, [&](auto BackEdge) {
             unsigned Header = BackEdge.second->getNumber();
             return BackEdge.first == &BB &&
                    is_contained(Was.Successors, Header) &&
                    !C.Old.Joins[Header];
           });
  }

  bool hasExit(ArrayRef<Origin> BySuccessor) const {
    return any_of(BySuccessor, [&](const Origin &Successor) {
      return Known.isExit(Successor);
    });
  }

  /// Rotating, peeling and unrolling in full put an exiting branch's copies in
  /// a row, each for one trip, and the last perhaps for all the others.
  bool divideTrips(SmallVectorImpl<BasicBlock *> &Copies,
                   const Origins &BySuccessor) {
    if (!C.Pass.has(RunsLoopPasses | Unrolls) || !hasExit(BySuccessor) ||
        BySuccessor.size() != 2)
      return false;
    std::optional<Row> Found = findRow(C, Copies);
    if (!Found || !Known.isExit(BySuccessor[1 - Found->Stay]))
      return false;
    // In a loop that is unrolled in part, the copies take the trips in turn.
    Loop *Around = C.loops().getLoopFor(Copies.back());
    if (!Found->EndsInLoop && Around && Around->isLoopExiting(Copies.back()))
      return false;
    for (auto [Index, BB] : enumerate(Copies)) {
      Origins Own = BySuccessor;
      for (Origin &Successor : Own) {
        Successor.FirstTrip += Index;
        if (!Found->EndsInLoop || BB != Copies.back())
          Successor.EndTrip =
              std::min(Successor.EndTrip, Successor.FirstTrip + 1);
      }
      setOrigins(*BB->getTerminator(), Own);
    }
    return HasNews = true;
  }

  /// When branches are merged, some edges still carry just what an old one did.
  void inheritByCount(BasicBlock &BB) {
    if (!std::exchange(HasOrphans, true))
      for (const Site &S : C.Old.Sites)
        if (S.Origin && !S.IsCall && S.BranchIndex != NoIndex &&
            !(C.copiesOf(S).size() == 1 &&
              C.intactBranch(*C.copiesOf(S).front()->getParent()).Was))
          for (auto [Successor, Taken] :
               enumerate(C.Old.Branches[S.BranchIndex].Counts))
            if (Taken.valueOr(0))
              Orphans.insert(
                  {Taken.value(), {&C.Old.Branches[S.BranchIndex], Successor}});

    Origins BySuccessor;
    for (auto [Taken, Succ] : zip(P.at(BB).Edges, successors(&BB))) {
      auto Equal =
          make_second_range(make_range(Orphans.equal_range(Taken.value())));
      auto Found =
          find_if(Equal, [&, Number = Succ->getNumber()](auto Successor) {
            return Successor.first->Successors[Successor.second] == Number;
          });
      if (Found == Equal.end() &&
          Taken.value() >= MatchTuning::LeastTellingCount)
        Found = Equal.begin();
      BySuccessor.push_back(Found == Equal.end()
                                ? Origin()
                                : originOf(*(*Found).first, (*Found).second));
    }
    setOrigins(*BB.getTerminator(), BySuccessor);
  }

  bool runsAsBefore(const Site &Call) const {
    ArrayRef<Instruction *> Copies = C.copiesOf(Call);
    return Copies.size() == 1 &&
           (C.isAnchor(Call) ||
            (Call.Runs.isExact() && Call.Runs == P.count(*Copies.front())));
  }

  void carryCalls() const {
    SmallVector<const Site *> Gone;
    for (const Site &S : C.Old.Sites) {
      ArrayRef<Instruction *> Copies = C.copiesOf(S);
      if (S.IsCall && Copies.empty())
        Gone.push_back(&S);
      // Contexts already keep the targets of an indirect call apart.
      if (!S.IsCall || Copies.size() < 2 || S.Kind == Instruction::Call)
        continue;
      for (Instruction *Copy : Copies) {
        Origins Own = originsOf(S.Origin);
        for (Origin &Call : Own)
          Call.rescale(double(S.Runs.valueOr(0)), P.count(*Copy->getParent()));
        setOrigins(*Copy, Own);
      }
    }
    if (!Gone.empty())
      pairCalls(Gone,
                to_vector(make_filter_range(C.Untagged, IsaPred<CallBase>)),
                /*AreSame=*/false);
  }

  const Change &C;
  FunctionProfile &P;
  Evidence &Known;
  std::vector<Guessed> Guesses;
  /// New branches that have been given origins.
  SmallPtrSet<BasicBlock *, 2> Guards;
  bool HasNews = false;
  /// By count: the edges of the old branches that are not intact.
  std::multimap<uint64_t, std::pair<const OldBranch *, unsigned>> Orphans;
  bool HasOrphans = false;
};

} // namespace

void carryOrigins(const Change &C, FunctionProfile &P,
                  function_ref<void()> Refit) {
  if (C.Known && !C.Pass.has(Inlines))
    Carrier(C, P).run(Refit);
  else if (C.Known && !C.Known->hasContexts())
    adoptCounts(P, *C.Known);
}

InlinedOrigins::WatchedCall::WatchedCall(Instruction &Call,
                                         InlinedOrigins &Owner, Count Runs)
    : CallbackVH(&Call), Owner(Owner), Runs(Runs) {
  for (const Origin &Own : originsOf(Call))
    From = Own;
}

void InlinedOrigins::WatchedCall::deleted() {
  Owner.LastErased = this;
  CallbackVH::deleted();
}

InlinedOrigins::InlinedOrigins(Function &Caller, const Snapshot &Before,
                               const TagPool &Tags, Evidence &Known)
    : Caller(Caller), Known(Known), FirstNewBlock(Caller.getMaxBlockNumber()) {
  for (Instruction &I : make_filter_range(instructions(Caller), isRealCall)) {
    TagPool::Tag Tag = Tags.read(I);
    Calls.emplace_back(I, *this,
                       Tag.Site < Before.Sites.size()
                           ? Before.Sites[Tag.Site].Runs
                           : Count::zero());
  }
}

void InlinedOrigins::extend(BasicBlock &Block, const Snapshot *Callee,
                            const TagPool &CalleeTags,
                            InlineContext CalleeBody) {
  const WatchedCall *Erased = std::exchange(LastErased, nullptr);
  Origin Call = Erased ? Erased->From : Origin();
  if (!Call.In)
    Call = {InlineContext::of(Caller), InlineContext::UnknownCall};
  if (CalleeBody && Call.In && Known.hasContexts()) {
    // With no context of its own, a copy has a share of some larger one.
    Count Runs = Erased ? Erased->Runs : Count::unknown();
    if (Call.Index == InlineContext::UnknownCall)
      Call.rescale(
          Known.entries(CalleeBody.inlinedBy(Call.In, Call.Index)).value_or(0),
          Runs);
    Count &Total =
        Taken.try_emplace(CalleeBody.node(), Count::zero()).first->second;
    Total =
        add(Total, Runs.isKnown() || Call.Index != InlineContext::UnknownCall
                       ? Count::estimated(uint64_t(std::min(
                             Known.noteInlined(CalleeBody, Call) + 0.5, 1e18)))
                       : Count::unknown());
  }

  // New blocks follow the call's. The last also has what followed the call.
  SmallVector<Instruction *> Sites, Untagged;
  DenseSet<unsigned> Copied;
  for (BasicBlock &BB : make_range(Block.getIterator(), Caller.end())) {
    if (&BB != &Block && BB.getNumber() < FirstNewBlock)
      break;
    for (Instruction &I : BB) {
      if (!isRealCall(I) && !isConditionalBranch(I))
        continue;
      Sites.push_back(&I);
      TagPool::Tag Tag = CalleeTags.read(I);
      if (Tag.Owner == CalleeTags.owner())
        Copied.insert(Tag.Site);
      else if (Tag.Owner == NoIndex && isa<InvokeInst>(I) &&
               originsOf(I).empty())
        Untagged.push_back(&I);
    }
  }
  FirstNewBlock = Caller.getMaxBlockNumber();

  // A call that becomes an invoke loses its metadata.
  if (Callee && !Untagged.empty()) {
    SmallVector<const Site *> Gone;
    for (auto [Index, S] : enumerate(Callee->Sites))
      if (S.IsCall && !Copied.contains(Index))
        Gone.push_back(&S);
    pairCalls(Gone, Untagged, /*AreSame=*/true);
  }
  // The landing pads of a copy may be entered more often than those measured.
  Call.IsExact &= Callee && Callee->Calls.isExact() &&
                  none_of(Callee->Sites, std::mem_fn(&Site::MaySkipPad));
  for (Instruction *I : Sites)
    if (extendOrigins(*I, Call) && isa<CallBase>(I))
      Calls.emplace_back(*I, *this, Count::unknown());
}

} // namespace flowkeep
