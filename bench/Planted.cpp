/// \file
/// Small transforms with weight bugs planted in them, to measure what finds
/// those. `planted<TRANSFORM>` is right, and `planted<TRANSFORM;BUG>` is not.
/// flowbench/planted.py lists the bugs.

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include <cmath>

using namespace llvm;

using Weights = SmallVector<uint64_t>;

/// Zeros, if it has none.
static Weights weightsOf(const Instruction &I) {
  SmallVector<uint32_t> Own;
  if (!extractBranchWeights(I, Own))
    Own.resize(I.isTerminator() ? I.getNumSuccessors() : 2);
  return Weights(Own.begin(), Own.end());
}

static void setWeights(Instruction *I, ArrayRef<uint64_t> Own) {
  setFittedBranchWeights(*I, Own, /*IsExpected=*/false, /*ElideAllZero=*/true);
}

static BranchInst *asConditional(Value *V) {
  auto *Branch = dyn_cast<BranchInst>(V);
  return Branch && Branch->isConditional() &&
                 Branch->getSuccessor(0) != Branch->getSuccessor(1)
             ? Branch
             : nullptr;
}

static bool leadsToPhi(Instruction &I) {
  return any_of(successors(&I),
                [](BasicBlock *To) { return !To->phis().empty(); });
}

static void invertBranch(Instruction &I, StringRef Bug) {
  BranchInst *Branch = asConditional(&I);
  if (!Branch)
    return;
  Branch->setCondition(IRBuilder<>(&I).CreateNot(Branch->getCondition()));
  Branch->swapSuccessors();
  Weights Own = weightsOf(I);
  if (Bug == "unswapped" ||
      (Bug == "unswapped-if-zero" && is_contained(Own, 0)))
    I.swapProfMetadata();
  if (Bug == "dropped")
    I.setMetadata(LLVMContext::MD_prof, nullptr);
  if (Bug == "adds-one")
    setWeights(&I, {Own[0] + 1, Own[1] + 1});
}

static void invertSelect(Instruction &I, StringRef Bug) {
  auto *Select = dyn_cast<SelectInst>(&I);
  if (!Select)
    return;
  Select->setCondition(IRBuilder<>(&I).CreateNot(Select->getCondition()));
  Select->swapValues();
  if (Bug != "unswapped")
    I.swapProfMetadata();
}

static void selectToBranch(Instruction &I, StringRef Bug) {
  auto *Select = dyn_cast<SelectInst>(&I);
  if (!Select || Select->getCondition()->getType()->isVectorTy())
    return;
  BasicBlock *Head = I.getParent();
  Instruction *Then = SplitBlockAndInsertIfThen(
      IRBuilder<>(&I).CreateFreeze(Select->getCondition()), &I, false);
  PHINode *Phi = IRBuilder<>(&I).CreatePHI(I.getType(), 2);
  Phi->addIncoming(Select->getTrueValue(), Then->getParent());
  Phi->addIncoming(Select->getFalseValue(), Head);
  Weights Own = weightsOf(I);
  if (Bug == "narrowed")
    Own = {uint16_t(Own[0]), uint16_t(Own[1])};
  if (Bug == "exaggerated")
    Own = Own[0] > Own[1] ? Weights{2000, 1} : Weights{1, 2000};
  if (Bug != "dropped")
    setWeights(Head->getTerminator(), Own);
  I.replaceAllUsesWith(Phi);
  I.eraseFromParent();
}

/// Gives each phi below a triangle a select, and leaves the branch.
static void phiToSelect(Instruction &I, StringRef Bug) {
  auto *Phi = dyn_cast<PHINode>(&I);
  BasicBlock *True = nullptr, *False = nullptr;
  BranchInst *Branch =
      Phi ? GetIfCondition(I.getParent(), True, False) : nullptr;
  if (!Branch || any_of(Phi->incoming_values(), IsaPred<Instruction>))
    return;
  Instruction *Select = SelectInst::Create(
      Branch->getCondition(), Phi->getIncomingValueForBlock(True),
      Phi->getIncomingValueForBlock(False), "",
      I.getParent()->getFirstInsertionPt(), Branch);
  if (Bug == "in-phi-order" && Phi->getIncomingBlock(0) == False)
    Select->swapProfMetadata();
  I.replaceAllUsesWith(Select);
  I.eraseFromParent();
}

/// Tests for the first case before the switch.
static void peelCase(Instruction &I, StringRef Bug) {
  auto *Switch = dyn_cast<SwitchInst>(&I);
  if (!Switch || !Switch->getNumCases() || leadsToPhi(I))
    return;
  Weights Own = weightsOf(I);
  uint64_t Rest = sum_of(Own) - Own[1];
  if (Bug == "default-for-rest")
    Rest = Own[0];
  if (Bug == "total-for-rest")
    Rest = sum_of(Own);
  if (Bug == "sum-wraps")
    Rest = uint32_t(Rest);
  BasicBlock *Head = I.getParent(), *Tail = SplitBlock(Head, &I);
  Head->getTerminator()->eraseFromParent();
  IRBuilder<> B(Head);
  SwitchInst::CaseIt First = Switch->case_begin();
  setWeights(B.CreateCondBr(
                 B.CreateICmpEQ(Switch->getCondition(), First->getCaseValue()),
                 First->getCaseSuccessor(), Tail),
             {Own[1], Rest});
  // The last case takes the place of the one that is removed.
  Switch->removeCase(First);
  if (Bug == "weights-shifted")
    std::rotate(Own.begin() + 1, Own.begin() + 2, Own.end());
  else
    std::swap(Own[1], Own.back());
  setWeights(&I, ArrayRef(Own).drop_back());
}

/// Removes a last case that goes where the default does.
static void removeCase(Instruction &I, StringRef Bug) {
  auto *Switch = dyn_cast<SwitchInst>(&I);
  if (!Switch || !Switch->getNumCases() ||
      I.getSuccessor(Switch->getNumCases()) != Switch->getDefaultDest())
    return;
  Weights Own = weightsOf(I);
  Switch->getDefaultDest()->removePredecessor(I.getParent(), true);
  Switch->removeCase(std::prev(Switch->case_end()));
  if (Bug != "weight-lost")
    Own[0] += Own.back();
  setWeights(&I, ArrayRef(Own).drop_back());
}

/// Exchanges the first case and the last.
static void exchangeCases(Instruction &I, StringRef Bug) {
  auto *Switch = dyn_cast<SwitchInst>(&I);
  if (!Switch || Switch->getNumCases() < 2)
    return;
  Weights Own = weightsOf(I);
  ConstantInt *Key = Switch->case_begin()->getCaseValue();
  BasicBlock *To = Switch->case_begin()->getCaseSuccessor();
  Switch->removeCase(Switch->case_begin());
  Switch->addCase(Key, To);
  if (Bug != "unswapped")
    std::swap(Own[Bug == "off-by-one" ? 0 : 1], Own.back());
  setWeights(&I, Own);
}

static void branchToSwitch(Instruction &I, StringRef Bug) {
  BranchInst *Branch = asConditional(&I);
  auto *Test = Branch ? dyn_cast<ICmpInst>(Branch->getCondition()) : nullptr;
  if (!Test || !Test->isEquality() || !isa<ConstantInt>(Test->getOperand(1)))
    return;
  unsigned Equal = Test->getPredicate() == CmpInst::ICMP_NE;
  SwitchInst *Switch =
      IRBuilder<>(&I).CreateSwitch(Test->getOperand(0), I.getSuccessor(!Equal));
  Switch->addCase(cast<ConstantInt>(Test->getOperand(1)),
                  I.getSuccessor(Equal));
  Weights Own = weightsOf(I);
  if (Bug == "ignores-predicate")
    Equal = 0;
  setWeights(Switch, {Own[!Equal], Own[Equal]});
  I.eraseFromParent();
}

/// Turns `if (A) goto T; if (B) goto T;` into `if (A || B) goto T;`.
static void mergeTests(Instruction &I, StringRef Bug) {
  BranchInst *Second = asConditional(&I);
  BasicBlock *Own = I.getParent(), *Head = Own->getSinglePredecessor();
  BranchInst *First = Head ? asConditional(Head->getTerminator()) : nullptr;
  if (!First || !Second || First->getSuccessor(0) != I.getSuccessor(0) ||
      leadsToPhi(I) || !all_of(drop_end(*Own), IsaPred<ICmpInst>))
    return;
  Weights A = weightsOf(*First), B = weightsOf(I);
  double Share = double(B[0]) / double(std::max<uint64_t>(sum_of(B), 1));
  auto Moved = uint64_t(std::round(double(A[1]) * Share));
  Weights Sum{A[0] + Moved, A[1] - Moved};
  if (Bug == "keeps-first")
    Sum = A;
  if (Bug == "adds-pairwise")
    Sum = {A[0] + B[0], A[1] + B[1]};
  if (Bug == "product-wraps")
    Sum = {uint32_t((A[0] * sum_of(B)) + (A[1] * B[0])), uint32_t(A[1] * B[1])};
  Head->splice(First->getIterator(), Own, Own->begin(), I.getIterator());
  IRBuilder<> Builder(First);
  First->setCondition(Builder.CreateOr(
      First->getCondition(), Builder.CreateFreeze(Second->getCondition())));
  setWeights(First, Sum);
  IRBuilder<>(&I).CreateBr(I.getSuccessor(1));
  I.eraseFromParent();
}

/// Turns `if (A | B)` into two branches. The counts do not determine their
/// weights, so the right update marks them as unknown.
static void splitTest(Instruction &I, StringRef Bug) {
  BranchInst *Branch = asConditional(&I);
  auto *Or =
      Branch ? dyn_cast<BinaryOperator>(Branch->getCondition()) : nullptr;
  if (!Or || Or->getOpcode() != Instruction::Or || leadsToPhi(I))
    return;
  Weights Own = weightsOf(I);
  BasicBlock *Head = I.getParent(), *Tail = SplitBlock(Head, &I);
  Head->getTerminator()->eraseFromParent();
  Branch->setCondition(Or->getOperand(1));
  Instruction *First = IRBuilder<>(Head).CreateCondBr(Or->getOperand(0),
                                                      I.getSuccessor(0), Tail);
  for (Instruction *Half : {First, &I})
    if (Bug.empty())
      setExplicitlyUnknownBranchWeights(*Half, "planted");
    else
      setWeights(Half, Bug == "even-odds" ? Weights{1, 1} : Own);
}

/// Tests the condition of a branch again, on the way that it did not hold.
static void addCheck(Instruction &I, StringRef Bug) {
  BranchInst *Branch = asConditional(&I);
  if (!Branch)
    return;
  BasicBlock *Head = SplitEdge(I.getParent(), I.getSuccessor(1));
  SplitBlockAndInsertIfThen(Branch->getCondition(), Head->getTerminator(),
                            /*Unreachable=*/false);
  setWeights(Head->getTerminator(),
             Bug == "copied" ? weightsOf(I) : Weights{0, 1});
}

namespace {

using Transform = void (*)(Instruction &, StringRef);

struct Planted : PassInfoMixin<Planted> {
  Planted(Transform Apply, StringRef Bug) : Apply(Apply), Bug(Bug) {}

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) const {
    for (Instruction *I : to_vector(make_pointer_range(instructions(F))))
      Apply(*I, Bug);
    return PreservedAnalyses::none();
  }

  Transform Apply;
  std::string Bug;
};

} // namespace

static bool addPass(StringRef Text, FunctionPassManager &Passes,
                    ArrayRef<PassBuilder::PipelineElement>) {
  if (!Text.consume_front("planted<") || !Text.consume_back(">"))
    return false;
  auto [Name, Bug] = Text.split(';');
  Transform Apply = StringSwitch<Transform>(Name)
                        .Case("add-check", addCheck)
                        .Case("branch-to-switch", branchToSwitch)
                        .Case("exchange-cases", exchangeCases)
                        .Case("invert-branch", invertBranch)
                        .Case("invert-select", invertSelect)
                        .Case("merge-tests", mergeTests)
                        .Case("peel-case", peelCase)
                        .Case("phi-to-select", phiToSelect)
                        .Case("remove-case", removeCase)
                        .Case("select-to-branch", selectToBranch)
                        .Case("split-test", splitTest)
                        .Default(nullptr);
  if (Apply)
    Passes.addPass(Planted(Apply, Bug));
  return Apply != nullptr;
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Planted", "1", [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback(addPass);
          }};
}
