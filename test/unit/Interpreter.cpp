#include "Interpreter.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace flowkeep {

static void bump(Count &C) { C = Count::exact(C.value() + 1); }

namespace {

enum class Ending : uint8_t { Returned, Threw, Exited };

struct Result {
  Ending How;
  Constant *Value = nullptr;
};

class Frame {
public:
  Frame(Execution &Run, Function &F, Constant *Argument)
      : Run(Run), F(F), P(Run.Counts.at(&F)) {
    Values[F.getArg(0)] = Argument;
  }

  Result run() {
    for (BasicBlock *BB = &F.getEntryBlock(), *From = nullptr;;) {
      BlockCounts &Counts = P.at(*BB);
      bump(Counts.Executions);
      enter(*BB, From);
      Ending How = Ending::Returned;
      for (Instruction &I : make_range(BB->getFirstNonPHIIt(), BB->end())) {
        How = step(I);
        if (How == Ending::Exited ||
            (How == Ending::Threw && !isa<InvokeInst>(I))) {
          bump(Counts.Leaked);
          return {How};
        }
      }
      Instruction &Last = *BB->getTerminator();
      if (isa<ReturnInst, ResumeInst>(Last)) {
        bump(Counts.Exits);
        return {isa<ReturnInst>(Last) ? Ending::Returned : Ending::Threw,
                get(Last.getOperand(0))};
      }
      unsigned Index = successor(Last, How);
      bump(Counts.Edges[Index]);
      From = std::exchange(BB, Last.getSuccessor(Index));
    }
  }

private:
  Constant *get(Value *V) {
    return isa<Constant>(V) ? cast<Constant>(V) : Values.at(V);
  }

  void enter(BasicBlock &BB, BasicBlock *From) {
    SmallVector<Constant *> Incoming;
    for (PHINode &Phi : BB.phis())
      Incoming.push_back(get(Phi.getIncomingValueForBlock(From)));
    for (auto [Phi, V] : zip(BB.phis(), Incoming))
      Values[&Phi] = V;
  }

  unsigned successor(Instruction &Last, Ending How) {
    if (auto *Switch = dyn_cast<SwitchInst>(&Last))
      return Switch
          ->findCaseValue(cast<ConstantInt>(get(Switch->getCondition())))
          ->getSuccessorIndex();
    if (auto *Branch = dyn_cast<BranchInst>(&Last))
      return Branch->isConditional() &&
             get(Branch->getCondition())->isZeroValue();
    return How == Ending::Threw;
  }

  Ending call(CallBase &Call) {
    Function &Callee = *Call.getCalledFunction();
    Constant *Argument = get(Call.getArgOperand(0));
    if (!Callee.isDeclaration()) {
      Result R = Frame(Run, Callee, Argument).run();
      Values[&Call] = R.Value;
      return R.How;
    }
    uint64_t N = cast<ConstantInt>(Argument)->getZExtValue();
    Run.Trace = (Run.Trace * 31) + N;
    if (N % 8 == 0 && Callee.getName() == "exit_on")
      return Ending::Exited;
    return N % 8 == 0 && Callee.getName() == "throw_on" ? Ending::Threw
                                                        : Ending::Returned;
  }

  Ending step(Instruction &I) {
    if (auto *Call = dyn_cast<CallBase>(&I))
      return call(*Call);
    if (auto *Select = dyn_cast<SelectInst>(&I))
      bump(get(Select->getCondition())->isZeroValue() ? P.at(*Select).False
                                                      : P.at(*Select).True);
    if (isa<LandingPadInst>(I)) {
      Values[&I] = Constant::getNullValue(I.getType());
    } else if (!I.isTerminator()) {
      SmallVector<Constant *, 3> Operands;
      for (Value *V : I.operand_values())
        Operands.push_back(get(V));
      Values[&I] = ConstantFoldInstOperands(&I, Operands, F.getDataLayout());
    }
    return Ending::Returned;
  }

  Execution &Run;
  Function &F;
  FunctionProfile &P;
  DenseMap<Value *, Constant *> Values;
};

} // namespace

Execution execute(Module &M, unsigned Calls) {
  Execution Run;
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    FunctionProfile &P = Run.Counts.try_emplace(&F, F).first->second;
    for (BasicBlock &BB : F) {
      P.at(BB).forEach([](Count &C) { C = Count::zero(); });
      for (Instruction &I : BB)
        if (auto *Select = dyn_cast<SelectInst>(&I))
          P.at(*Select) = {Count::zero(), Count::zero()};
    }
  }
  Function &F = *M.getFunction("f");
  for (unsigned N = 0; N != Calls; ++N)
    if (Result R = Frame(Run, F, ConstantInt::get(F.getReturnType(), N)).run();
        R.How == Ending::Returned)
      Run.Trace = (Run.Trace * 31) + cast<ConstantInt>(R.Value)->getZExtValue();
  return Run;
}

} // namespace flowkeep
