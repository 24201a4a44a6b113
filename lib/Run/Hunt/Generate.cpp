#include "Run/Hunt/Generate.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace flowkeep {

/// Constants are small, so that tests overlap and inputs hit them.
constexpr unsigned NumConstants = 8;
constexpr std::array Predicates{
    CmpInst::ICMP_EQ,  CmpInst::ICMP_EQ,  CmpInst::ICMP_NE,  CmpInst::ICMP_ULT,
    CmpInst::ICMP_SGT, CmpInst::ICMP_SLT, CmpInst::ICMP_UGE, CmpInst::ICMP_SLE};

static void callSink(IRBuilder<> &B, Value *Argument) {
  B.CreateCall(B.GetInsertBlock()->getModule()->getOrInsertFunction(
                   "sink", B.getVoidTy(), B.getInt32Ty()),
               Argument);
}

namespace {

/// Each random choice is a statement of its own, since C++ leaves the order of
/// arguments open.
class Generator {
public:
  Generator(Module &M, std::mt19937_64 &Random)
      : Random(Random), B(M.getContext()) {
    Type *Int = B.getInt32Ty();
    F = Function::Create(
        FunctionType::get(Int, {Int, Int, B.getInt1Ty(), B.getPtrTy()}, false),
        Function::ExternalLinkage, "f" + Twine(M.size()), M);
    for (auto [Parameter, Name] :
         zip(F->args(), std::array{"a", "b", "c", "p"})) {
      Parameter.setName(Name);
      if (oneIn(2))
        Parameter.addAttr(Attribute::NoUndef);
    }
    B.SetInsertPoint(newBlock());
    Numbers = {F->getArg(0), F->getArg(1)};
    Truths = {F->getArg(2)};
    Variables = {newVariable(), newVariable()};
    for (AllocaInst *Variable : Variables)
      B.CreateStore(oneIn(2) ? constant() : among(Numbers), Variable);
    statements(3);
    B.CreateRet(number(2));
    EliminateUnreachableBlocks(*F);
    DominatorTree Dominators(*F);
    PromoteMemToReg(Slots, Dominators);
    for (Instruction &I : instructions(F)) {
      if (!I.getType()->isVoidTy())
        I.setName("v");
      // Promotion always lists the predecessors in one order.
      if (auto *Phi = dyn_cast<PHINode>(&I); Phi && oneIn(2)) {
        BasicBlock *First = Phi->getIncomingBlock(0);
        Phi->addIncoming(Phi->removeIncomingValue(0U, false), First);
      }
    }
  }

private:
  unsigned below(size_t Limit) { return Random() % Limit; }
  bool oneIn(unsigned Times) { return below(Times) == 0; }
  template <typename RangeT>
  auto among(const RangeT &Choices) -> std::decay_t<decltype(Choices[0])> {
    return Choices[below(Choices.size())];
  }
  Value *constant() { return B.getInt32(below(NumConstants)); }
  BasicBlock *newBlock() { return BasicBlock::Create(B.getContext(), "b", F); }
  AllocaInst *newVariable() {
    return Slots.emplace_back(IRBuilder<>(&F->front(), F->front().begin())
                                  .CreateAlloca(B.getInt32Ty()));
  }
  Value *element(Value *Index) {
    return B.CreateInBoundsGEP(B.getInt32Ty(), F->getArg(3), Index);
  }

  Value *number(unsigned Depth) {
    unsigned Kind = below(Depth ? 12 : 4);
    if (Kind < 3)
      return among(Numbers);
    if (Kind < 5)
      return B.CreateLoad(B.getInt32Ty(), Kind == 3
                                              ? among(Variables)
                                              : element(B.getInt32(below(2))));
    Value *Left = oneIn(4) ? constant() : number(Depth - 1);
    Value *Right = oneIn(2) ? constant() : number(Depth - 1);
    if (Kind < 8)
      return Numbers.emplace_back(B.CreateBinOp(
          among(std::array{Instruction::Add, Instruction::Sub, Instruction::And,
                           Instruction::Or, Instruction::Xor}),
          Left, Right));
    Value *If = truth(Depth - 1);
    return Numbers.emplace_back(
        Kind == 8 ? B.CreateIntCast(If, B.getInt32Ty(), oneIn(2))
                  : B.CreateSelect(If, Left, Right));
  }

  Value *truth(unsigned Depth) {
    unsigned Kind = below(Depth ? 10 : 7);
    if (Kind == 0)
      return among(Truths);
    if (Kind < 7) {
      Value *Left = Kind < 4 ? F->getArg(0) : number(Depth);
      Value *Right = oneIn(5) ? among(Numbers) : constant();
      return Truths.emplace_back(B.CreateICmp(among(Predicates), Left, Right));
    }
    Value *Left = truth(Depth - 1), *Right = truth(Depth - 1);
    Instruction::BinaryOps Op = oneIn(2) ? Instruction::And : Instruction::Or;
    if (Kind == 7)
      return Truths.emplace_back(B.CreateNot(Left));
    return Truths.emplace_back(Kind == 8 ? B.CreateBinOp(Op, Left, Right)
                                         : B.CreateLogicalOp(Op, Left, Right));
  }

  /// Fills \p Block, whose values nothing outside it may use.
  void nested(BasicBlock *Block, BasicBlock *Next, unsigned Depth) {
    SaveAndRestore KeepNumbers(Numbers);
    SaveAndRestore KeepTruths(Truths);
    B.SetInsertPoint(Block);
    if (!oneIn(8))
      statements(Depth);
    if (oneIn(12))
      B.CreateRet(constant());
    else
      B.CreateBr(Exit && oneIn(5) ? Exit : Next);
  }

  /// With `&&` and `||` as branches.
  void ifThenElse(unsigned Depth) {
    BasicBlock *Then = newBlock(), *Join = newBlock(),
               *Else = oneIn(2) ? newBlock() : Join;
    Value *If = truth(1);
    SaveAndRestore KeepNumbers(Numbers);
    SaveAndRestore KeepTruths(Truths);
    for (; oneIn(3); If = truth(0)) {
      BasicBlock *More = newBlock();
      oneIn(2) ? B.CreateCondBr(If, Then, More)
               : B.CreateCondBr(If, More, Else);
      B.SetInsertPoint(More);
    }
    B.CreateCondBr(If, Then, Else);
    Numbers = KeepNumbers.get();
    Truths = KeepTruths.get();
    nested(Then, Join, Depth);
    if (Else != Join)
      nested(Else, Join, Depth);
    B.SetInsertPoint(Join);
  }

  /// A diamond or triangle that only decides the value of a phi.
  void chooseValue() {
    BasicBlock *Join = newBlock(), *First = newBlock(),
               *Second = oneIn(2) ? newBlock() : Join;
    AllocaInst *Result = among(Variables);
    Value *If = truth(1);
    oneIn(2) ? B.CreateCondBr(If, First, Second)
             : B.CreateCondBr(If, Second, First);
    for (BasicBlock *Arm : {First, Second})
      if (Arm != Join) {
        B.SetInsertPoint(Arm);
        B.CreateStore(oneIn(3) ? among(Numbers) : constant(), Result);
        B.CreateBr(Join);
      }
    B.SetInsertPoint(Join);
    callSink(B, Numbers.emplace_back(B.CreateLoad(B.getInt32Ty(), Result)));
  }

  void switchOn(unsigned Depth) {
    Value *Operand = oneIn(2) ? F->getArg(0) : number(1);
    SmallVector<BasicBlock *> Targets;
    for (unsigned Left = 2 + below(4); Left; --Left)
      Targets.push_back(newBlock());
    SwitchInst *Switch = B.CreateSwitch(Operand, among(Targets));
    unsigned Stride = oneIn(4) ? 4 : 1;
    for (unsigned Case = below(3), Left = 1 + below(5); Left;
         --Left, Case += 1 + oneIn(4))
      Switch->addCase(B.getInt32(Case * Stride), among(Targets));
    // Arms that only set a variable can become a table.
    AllocaInst *Result = oneIn(3) ? among(Variables) : nullptr;
    for (auto [Arm, Next] : zip(Targets, drop_begin(Targets)))
      if (Result) {
        B.SetInsertPoint(Arm);
        B.CreateStore(constant(), Result);
        B.CreateBr(Targets.back());
      } else {
        nested(Arm, oneIn(5) ? Next : Targets.back(), Depth);
      }
    B.SetInsertPoint(Targets.back());
  }

  void loop(unsigned Depth) {
    Value *Bound = oneIn(2)
                       ? B.getInt32(2 + below(2 * size_t(NumConstants)))
                       : B.CreateAnd(among(Numbers), (2 * NumConstants) - 1);
    AllocaInst *Counter = newVariable();
    BasicBlock *Head = newBlock(), *Body = newBlock(), *Latch = newBlock();
    SaveAndRestore KeepExit(Exit, newBlock());
    SaveAndRestore KeepNumbers(Numbers);
    bool TestsFirst = oneIn(2);
    auto Branch = [&](bool Tests, Value *Index, BasicBlock *To) {
      Tests ? B.CreateCondBr(B.CreateICmpSLT(Index, Bound), To, Exit)
            : B.CreateBr(To);
    };
    B.CreateStore(B.getInt32(0), Counter);
    B.CreateBr(Head);
    B.SetInsertPoint(Head);
    Value *Index = Numbers.emplace_back(B.CreateLoad(B.getInt32Ty(), Counter));
    Branch(TestsFirst, Index, Body);
    B.SetInsertPoint(Body);
    oneIn(2) ? callSink(B, Index)
             : void(B.CreateStore(constant(), element(Index)));
    nested(Body, Latch, Depth);
    B.SetInsertPoint(Latch);
    Value *Next = B.CreateNSWAdd(Index, B.getInt32(1));
    B.CreateStore(Next, Counter);
    Branch(!TestsFirst, Next, Head);
    B.SetInsertPoint(Exit);
  }

  void statements(unsigned Depth) {
    for (unsigned Left = 1 + below(Depth + 1); Left && Size++ < MaxSize;
         --Left) {
      unsigned Kind = Depth == 3 ? 2 + below(9) : below(Depth ? 11 : 5);
      if (Kind < 5) {
        Value *Operand = Depth == 3 || oneIn(2) ? number(2) : constant();
        if (Kind % 2 == 0)
          Kind ? callSink(B, Operand)
               : void(B.CreateStore(Operand, element(B.getInt32(below(2)))));
        else
          B.CreateStore(Operand, among(Variables));
      } else if (Kind < 9) {
        oneIn(5) ? chooseValue() : ifThenElse(Depth - 1);
      } else {
        Kind == 9 ? switchOn(Depth - 1) : loop(Depth - 1);
      }
    }
  }

  static constexpr unsigned MaxSize = 9;
  std::mt19937_64 &Random;
  IRBuilder<> B;
  Function *F;
  /// The values that may be used here.
  SmallVector<Value *> Numbers, Truths;
  SmallVector<AllocaInst *> Variables, Slots;
  /// Of the innermost loop.
  BasicBlock *Exit = nullptr;
  unsigned Size = 0;
};

} // namespace

void generateFunction(Module &M, std::mt19937_64 &Random) {
  [[maybe_unused]] Generator Made(M, Random);
}

static void mutate(Instruction &I, std::mt19937_64 &Random) {
  IRBuilder<> B(&I);
  if (auto *Compare = dyn_cast<ICmpInst>(&I)) {
    if (auto *Bound = dyn_cast<ConstantInt>(I.getOperand(1));
        Bound && Random() % 2)
      I.setOperand(1, ConstantInt::get(Bound->getType(),
                                       Bound->getValue() + (Random() % 3) - 1));
    else
      Compare->setPredicate(Predicates[Random() % Predicates.size()]);
  } else if (!I.getOperand(0)->getType()->isIntegerTy(1) || Random() % 3 == 0) {
    callSink(B, B.getInt32(Random() % NumConstants));
  } else if (auto *Branch = dyn_cast<BranchInst>(&I); Branch && Random() % 2) {
    Branch->swapSuccessors();
  } else {
    I.setOperand(0, B.CreateNot(I.getOperand(0)));
  }
}

void mutate(Module &M, std::mt19937_64 &Random) {
  for (Function &F : M) {
    SmallVector<Instruction *> Sites;
    for (Instruction &I : instructions(F))
      if (isa<ICmpInst, SelectInst, SwitchInst>(I) ||
          (isa<BranchInst>(I) && I.getNumSuccessors() > 1))
        Sites.push_back(&I);
    for (unsigned Left = 1 + (Random() % 3); Left && !Sites.empty(); --Left)
      mutate(*Sites[Random() % Sites.size()], Random);
  }
}

} // namespace flowkeep
