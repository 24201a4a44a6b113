#include "Audit/State.h"
#include "Profile/Sites.h"
#include "Profile/Weights.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace llvm;

namespace flowkeep {

static bool isChoice(const Instruction &I) {
  return isCountedSelect(I) ||
         (isa<BranchInst, SwitchInst>(I) && I.getNumSuccessors() > 1);
}

void forEachChoice(Function &F, function_ref<void(Instruction &)> Visit) {
  for (Instruction &I : instructions(F))
    if (isChoice(I))
      Visit(I);
}

static Choice choiceOf(Instruction &I, const FunctionProfile &P) {
  Choice C;
  BlockCounts Counts = P.counts(*I.getParent());
  if (auto *Select = dyn_cast<SelectInst>(&I))
    C.Counts = {P.counts(*Select).True, P.counts(*Select).False};
  else
    C.Counts = Counts.Edges;
  C.Runs = Counts.isSealed() && Counts.Executions.isExact()
               ? Counts.Executions
               : sum(C.Counts).value_or(Count::unknown());

  SmallVector<uint32_t, 2> Weights = readWeights(I);
  double Total = sum_of(Weights, 0.0);
  if (Total > 0)
    C.Weights = Weights;
  C.IsMarkedUnknown = hasExplicitlyUnknownBranchWeights(I);
  if (auto *Switch = dyn_cast<SwitchInst>(&I))
    for (auto Case : Switch->cases())
      C.Cases.push_back(Case.getCaseValue());
  C.Probabilities.assign(C.Counts.size(), 1.0 / double(C.Counts.size()));
  if (C.hasWeights())
    transform(Weights, C.Probabilities.begin(),
              [&](uint32_t W) { return W / Total; });
  if (const DILocation *Source = sourceLocation(I)) {
    C.File = Source->getFilename();
    C.Line = Source->getLine();
  }
  return C;
}

static void guessMissingProbabilities(Function &F, FunctionState &State) {
  auto NeedsGuess = [](const Choice &C) {
    return !C.hasWeights() && !C.isSelect() && !C.Runs.isExactZero();
  };
  if (none_of(State.Choices, NeedsGuess))
    return;
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  BranchProbabilityInfo Guess(F, Loops, nullptr, &Dominators);
  SmallVector<BasicBlock *> Blocks(make_pointer_range(F));
  for (Choice &C : make_filter_range(State.Choices, NeedsGuess))
    for (auto [Index, Chance] : enumerate(C.Probabilities))
      Chance = Guess.getEdgeProbability(Blocks[C.Block], Index).toDouble();
}

FunctionState FunctionState::of(const FunctionProfile &P) {
  Function &F = P.function();
  FunctionState State;
  State.Name = F.getName();
  if (std::optional<Function::ProfileCount> Entry = F.getEntryCount())
    State.EntryCount = Entry->getCount();
  if (const MDNode *Entry = F.getMetadata(LLVMContext::MD_prof))
    State.IsEntryMarkedUnknown = isExplicitlyUnknownProfileMetadata(*Entry);
  std::vector<unsigned> Position(F.getMaxBlockNumber());
  for (auto [Index, BB] : enumerate(F))
    Position[BB.getNumber()] = Index;

  // Unnamed values are numbered as in text IR, without the cost of a tracker of
  // slots for the whole module.
  unsigned Slot = 0;
  SmallDenseMap<const Value *, unsigned, 32> Slots;
  auto Number = [&](const Value &V) {
    if (!V.hasName() && V.getType()->isIntegerTy())
      Slots[&V] = Slot;
    Slot += !V.hasName() && !V.getType()->isVoidTy();
  };
  for_each(F.args(), Number);
  auto NameOf = [&](const Value &V) {
    return V.hasName() ? V.getName().str() : utostr(Slot);
  };
  State.Blocks.reserve(F.size());
  for (BasicBlock &BB : F) {
    Block &Own = State.Blocks.emplace_back(Block{NameOf(BB), {}, P.count(BB)});
    Slot += !BB.hasName();
    for (BasicBlock *Succ : successors(&BB))
      Own.Successors.push_back(Position[Succ->getNumber()]);
    for (Instruction &I : BB) {
      if (isChoice(I)) {
        Choice &C = State.Choices.emplace_back(choiceOf(I, P));
        C.Block = Position[BB.getNumber()];
        if (!I.isTerminator())
          C.SelectName = NameOf(I);
      } else if (auto *Call = dyn_cast<CallBase>(&I)) {
        State.CallsItself |= Call->getCalledOperand() == &F;
      }
      Number(I);
    }
  }
  Choice *Next = State.Choices.data();
  forEachChoice(F, [&](Instruction &I) {
    const Value &V = *I.getOperand(0);
    Next++->Condition = isa<Constant>(V)
                            ? V.getNameOrAsOperand()
                            : "%" + (V.hasName() ? V.getName().str()
                                                 : utostr(Slots.lookup(&V)));
  });
  guessMissingProbabilities(F, State);
  return State;
}

FunctionState FunctionState::measuredBy(const MeasuredFunction *Truth) const {
  FunctionState State = *this;
  for (auto [Index, B] : enumerate(State.Blocks))
    B.Runs = Truth ? Truth->Blocks[Index].Executions : Count::zero();
  const SelectCounts *Select = Truth ? Truth->Selects.data() : nullptr;
  for (Choice &C : State.Choices) {
    if (!Truth) {
      fill(C.Counts, Count::zero());
    } else if (C.isSelect()) {
      C.Counts = {Select->True, Select->False};
      ++Select;
    } else {
      C.Counts = Truth->Blocks[C.Block].Edges;
    }
    C.Runs = sum(C.Counts).value_or(Count::unknown());
  }
  return State;
}

uint64_t fingerprintOf(const FunctionProfile &P) {
  Function &F = P.function();
  uint64_t Hash = 0;
  auto Mix = [&](uint64_t Word) {
    Hash = rotl((Hash ^ Word) * 0x9fb21c651e98df25U, 29) + 1;
  };
  // Weights are uniqued and never freed, so their address stands for them.
  auto MixWeights = [&](const auto &Holder) {
    Mix(reinterpret_cast<uintptr_t>(Holder.getMetadata(LLVMContext::MD_prof)));
  };
  MixWeights(F);
  for (BasicBlock &BB : F) {
    Mix(BB.getNumber());
    Mix(P.count(BB).floor());
    for (BasicBlock *Succ : successors(&BB))
      Mix(Succ->getNumber());
    for (Instruction &I : BB) {
      if (isRealCall(I))
        Mix(I.getNumOperands());
      if (!isChoice(I))
        continue;
      MixWeights(I);
      // A condition can be inverted while the weights stay as they are.
      if (auto *Condition = dyn_cast<Instruction>(I.getOperand(0)))
        Mix(isa<CmpInst>(Condition)
                ? Instruction::OtherOpsEnd +
                      unsigned(cast<CmpInst>(Condition)->getPredicate())
                : Condition->getOpcode());
    }
  }
  return Hash;
}

} // namespace flowkeep
