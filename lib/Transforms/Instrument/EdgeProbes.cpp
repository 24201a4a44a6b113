#include "Transforms/Instrument/EdgeProbes.h"
#include "ProfileUpdate/Sites.h"
#include "flowkeep/ProfileUpdate/CFGEditor.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace flowkeep {
namespace {

class Prober {
public:
  Prober(GlobalVariable &Counters, bool Atomic)
      : Counters(Counters), Builder(Counters.getContext()), Atomic(Atomic) {}

  void countAt(BasicBlock::iterator At, uint64_t Counter) {
    Builder.SetInsertPoint(At);
    increment(Builder.getInt64(Counter));
  }

  void countExit(BasicBlock &BB, uint64_t Counter) {
    Instruction *Last = BB.getTerminatingMustTailCall();
    if (!Last)
      Last = BB.getTerminatingDeoptimizeCall();
    countAt((Last ? Last : BB.getTerminator())->getIterator(), Counter);
  }

  void countEdge(Edge E, uint64_t Counter) {
    Instruction *Terminator = E.From->getTerminator();
    if (isa<BranchInst>(Terminator) && succ_size(E.From) == 1)
      countAt(Terminator->getIterator(), Counter);
    else if (E.target()->getSinglePredecessor())
      countAt(E.target()->getFirstInsertionPt(), Counter);
    else if (CFGEditor::canSplitEdge(E))
      countAt(SplitKnownCriticalEdge(Terminator, E.Index)->begin(), Counter);
    // An indirectbr may list a block twice. Its flow is the first entry's.
    else if (GetSuccessorNumber(E.From, E.target()) == E.Index)
      Unsplittable[E.target()][E.From] = Counter;
  }

  void countSelect(SelectInst &Select, uint64_t FalseCounter) {
    Builder.SetInsertPoint(&Select);
    Value *Chosen = Builder.CreateZExt(
        Builder.CreateFreeze(Select.getCondition()), Builder.getInt64Ty());
    increment(Builder.CreateAdd(Chosen, Builder.getInt64(FalseCounter)));
  }

  /// Where an edge cannot be split, a phi in its target picks the counter.
  void finish() {
    uint64_t Spare = Counters.getValueType()->getArrayNumElements() - 1;
    for (auto &[BB, CounterOf] : Unsplittable) {
      PHINode *Counter =
          PHINode::Create(Builder.getInt64Ty(), 2, "", BB->begin());
      for (BasicBlock *Pred : predecessors(BB))
        Counter->addIncoming(Builder.getInt64(CounterOf.lookup_or(Pred, Spare)),
                             Pred);
      Builder.SetInsertPoint(BB->getFirstInsertionPt());
      increment(Counter);
    }
  }

private:
  void increment(Value *Counter) {
    Type *Int64 = Builder.getInt64Ty();
    Value *Address = Builder.CreateInBoundsGEP(Int64, &Counters, Counter);
    if (Atomic)
      Builder.CreateAtomicRMW(AtomicRMWInst::Add, Address, Builder.getInt64(1),
                              Align(8), AtomicOrdering::Monotonic);
    else
      Builder.CreateStore(Builder.CreateAdd(Builder.CreateLoad(Int64, Address),
                                            Builder.getInt64(1)),
                          Address);
  }

  GlobalVariable &Counters;
  IRBuilder<> Builder;
  bool Atomic;
  MapVector<BasicBlock *, DenseMap<BasicBlock *, uint64_t>> Unsplittable;
};

} // namespace

void insertEdgeProbes(Function &F, const CounterPlan &Plan,
                      GlobalVariable &Counters, uint64_t First, bool Atomic) {
  Prober Probe(Counters, Atomic);
  SmallVector<BasicBlock *> Blocks(make_pointer_range(F));
  uint64_t Next = First;
  for (auto [Index, P] : enumerate(Plan.passages())) {
    if (!Plan.Counted[Index])
      continue;
    BasicBlock &BB = *Blocks[P.Block];
    if (P.Kind == Passage::Entry)
      Probe.countAt(BB.getFirstNonPHIOrDbgOrAlloca(), Next++);
    else if (P.Kind == Passage::Exit)
      Probe.countExit(BB, Next++);
    else
      Probe.countEdge({&BB, P.Successor}, Next++);
  }
  for (BasicBlock *BB : Blocks)
    for (SelectInst &Select : countedSelects(*BB))
      Probe.countSelect(Select, std::exchange(Next, Next + 2));
  Probe.finish();
}

} // namespace flowkeep
