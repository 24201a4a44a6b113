/// \file
/// Inlining. LLVM's inliner prunes and merges blocks as it copies them, and
/// does not say where they went. So the callee's branches and selects carry a
/// tag through the copy, and the solver derives the blocks between them.

#include "Evidence/Origin.h"
#include "Profile/Leaks.h"
#include "Profile/Remainder.h"
#include "ProfileUpdate/Editor/Edit.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace flowkeep {
namespace {

/// The share of the callee's counts that belongs to one call.
class InlinedCounts {
public:
  InlinedCounts(const FunctionProfile &Callee, Count Calls)
      : Callee(Callee.function()),
        Kind(this->Callee.getContext().getMDKindID("flowkeep.inlined")) {
    auto Share = [&](Count C) { return C.share(Calls, Callee.entryCount()); };
    for (BasicBlock &BB : this->Callee) {
      BlockCounts Counts = Callee.counts(BB);
      Leaks |= !Share(Counts.Leaked).isExactZero() || !Callee.hasCounts();
      Gains |= !Share(Counts.Gained).isExactZero();
      if (Counts.Edges.size() > 1)
        tag(*BB.getTerminator(), map_to_vector<2>(Counts.Edges, Share));
      for (SelectInst &Select : countedSelects(BB))
        tag(Select, {Share(Callee.counts(Select).True),
                     Share(Callee.counts(Select).False)});
    }
  }
  InlinedCounts(const InlinedCounts &) = delete;
  InlinedCounts &operator=(const InlinedCounts &) = delete;
  ~InlinedCounts() {
    for (Instruction &I : instructions(Callee))
      I.setMetadata(Kind, nullptr);
  }

  /// The counts of the copy \p I, if it has any. Removes its tag.
  SmallVector<Count, 2> take(Instruction &I) const {
    MDNode *Tag = I.getMetadata(Kind);
    I.setMetadata(Kind, nullptr);
    return Arms.lookup(Tag);
  }

  bool Leaks = false;
  bool Gains = false;

private:
  void tag(Instruction &I, SmallVector<Count, 2> Counts) {
    LLVMContext &Ctx = I.getContext();
    MDNode *Tag = MDNode::get(Ctx, ConstantAsMetadata::get(ConstantInt::get(
                                       Type::getInt64Ty(Ctx), Arms.size())));
    I.setMetadata(Kind, Tag);
    Arms[Tag] = std::move(Counts);
  }

  Function &Callee;
  unsigned Kind;
  DenseMap<MDNode *, SmallVector<Count, 2>> Arms;
};

} // namespace

bool CFGEditor::inlineCall(CallBase &Call, FunctionProfile &Callee) {
  Edit Scope(*this, "inlineCall");
  Function &F = P.function();
  InlineFunctionInfo Info;
  Info.UpdateProfile = false;
  if (Call.getCalledFunction() != &Callee.function() ||
      &Callee.function() == &F || Call.isMustTailCall() ||
      !CanInlineCallSite(Call, Info).isSuccess())
    return Scope.cancel();

  // With the call alone in its block, all that the inliner makes is the
  // callee's.
  BasicBlock &Site = splitBlock(Call);
  SmallVector<BasicBlock *> Changed{&Site};
  if (auto *Invoke = dyn_cast<InvokeInst>(&Call))
    Changed.push_back(Invoke->getUnwindDest());
  else
    splitBlock(*Call.getNextNode());
  Count Calls = P.count(Site);
  BlockCounts SiteCounts = P.at(Site);
  // A `resume` is sent to the body of the landing pad, so that is set apart
  // too.
  if (Changed.size() > 1 && Changed.back()->isLandingPad())
    splitBlock(*Changed.back()->getLandingPadInst()->getNextNode());
  Origins CallOrigin = originsOf(Call);
  CallOrigin.resize(1);
  if (DTU)
    DTU->flush();
  unsigned FirstNew = F.getMaxBlockNumber();

  InlinedCounts Inlined(Callee, Calls);
  InlineFunctionImpl(Call, Info, /*MergeAttributes=*/true);
  for (BasicBlock &BB : F)
    if (BB.getNumber() >= FirstNew) {
      P.erase(&BB);
      Changed.push_back(&BB);
    }
  blocksWereChanged(Changed);
  P.at(Site).Executions = Calls;
  for (BasicBlock *BB : Changed) {
    BlockCounts &Counts = P.at(*BB);
    if (any_of(*BB, mayLeak)) {
      // An exception that used to leave the callee now leaks from the caller,
      // or takes an unwind edge.
      bool StaysIn = SiteCounts.isSealed() && !Inlined.Gains;
      Counts.Leaked =
          StaysIn || !Inlined.Leaks ? Count::zero() : Count::unknown();
      Counts.Gained = Inlined.Gains ? Count::unknown() : Count::zero();
    }
    for (Instruction &I : *BB) {
      extendOrigins(I, CallOrigin.front());
      SmallVector<Count, 2> Arms = Inlined.take(I);
      if (isCountedSelect(I) && !Arms.empty())
        P.at(cast<SelectInst>(I)) = {Arms[0], Arms[1]};
      else if (I.isTerminator() && Arms.size() == Counts.Edges.size())
        Counts.Edges = Arms;
    }
  }
  if (DTU)
    DTU->recalculate(F);

  if (Callee.hasCounts()) {
    CFGEditor CalleeEditor(Callee, nullptr, {Options.Solver, nullptr});
    Edit CalleeScope(CalleeEditor, "inlineCall");
    // A caller without a profile may still have made some of the calls.
    keepRemainder(Callee,
                  Scratch || !Calls.isKnown() ? Count::estimated(0) : Calls);
  }
  return true;
}

} // namespace flowkeep
