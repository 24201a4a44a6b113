/// \file
/// A plugin with the passes that the benchmarks need. It shares no code with
/// FlowKeep, so that it can check it.

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include <random>

using namespace llvm;

namespace {

/// Counts every instruction, and tells bench/Replay.c of every block.
struct Trace : PassInfoMixin<Trace> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    uint64_t Position = 0, NumInstructions = 0;
    for (Function &F : M)
      if (!F.isDeclaration())
        traceFunction(F, Position++, NumInstructions);
    return PreservedAnalyses::none();
  }

  static void traceFunction(Function &F, uint64_t Position, uint64_t &Next) {
    IRBuilder<> Builder(F.getContext());
    auto Call = [&](StringRef Name, ArrayRef<Value *> Args) {
      SmallVector<Type *> Types(map_range(Args, std::mem_fn(&Value::getType)));
      Builder.CreateCall(
          F.getParent()->getOrInsertFunction(
              Name, FunctionType::get(Builder.getVoidTy(), Types, false)),
          Args);
    };
    SmallVector<Instruction *> All(make_pointer_range(instructions(F)));
    Builder.SetInsertPoint(F.front().begin());
    Value *State = Builder.CreateAlloca(Builder.getInt64Ty());
    auto Tell = [&](StringRef Name, int64_t Block) {
      Call(Name, {State, Builder.getInt64(Position), Builder.getInt64(Block)});
    };

    int64_t Block = -1;
    Instruction *Start = nullptr;
    for (Instruction *I : All) {
      if (!Start || Start->getParent() != I->getParent()) {
        Start = ++Block ? &*I->getParent()->getFirstInsertionPt() : I;
        Builder.SetInsertPoint(Start);
        Tell(Block ? "replayBlock" : "replayStart", Block);
        if (isa<UnreachableInst>(I->getParent()->getTerminator()))
          Tell("replayEnd", Block);
      }
      // Nothing may follow a musttail call but its return.
      Instruction *Tail = isa<ReturnInst>(I)
                              ? I->getParent()->getTerminatingMustTailCall()
                              : nullptr;
      Builder.SetInsertPoint(
          isa<PHINode, LandingPadInst>(I) ? Start : (Tail ? Tail : I));
      Call("replayInstruction", Builder.getInt64(Next++));
      if (isa<ReturnInst, ResumeInst>(I))
        Tell("replayEnd", Block);
      if (auto *Twice = dyn_cast<CallInst>(I);
          Twice && Twice->canReturnTwice()) {
        Builder.SetInsertPoint(I->getNextNode());
        Tell("replayStart", Block);
      }
    }
  }
};

/// Edits one function in ten as a programmer might, and keeps what it does.
struct Edit : PassInfoMixin<Edit> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    Type *Int = Type::getInt32Ty(M.getContext());
    auto *Verbose =
        new GlobalVariable(M, Int, false, GlobalValue::InternalLinkage,
                           ConstantInt::get(Int, 0), "verbose");
    std::mt19937 Random(1);
    for (Function &F : M)
      if (!F.isDeclaration() && Random() % 10 == 0)
        for (unsigned Edits = 1 + (Random() % 3); Edits; --Edits)
          edit(*std::next(F.begin(), long(Random() % F.size())), Random() % 3,
               *Verbose);
    return PreservedAnalyses::none();
  }

  static void edit(BasicBlock &BB, unsigned Kind, GlobalVariable &Verbose) {
    auto *Branch = dyn_cast<BranchInst>(BB.getTerminator());
    IRBuilder<> Builder(BB.getTerminator());
    if (Kind == 0 && Branch && Branch->isConditional()) {
      InvertBranch(Branch, Builder);
      return;
    }
    // A new `if`, whose body runs never or always.
    Value *Level = Builder.CreateLoad(Builder.getInt32Ty(), &Verbose, true);
    Builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(Kind == 1 ? Builder.CreateIsNull(Level)
                                            : Builder.CreateIsNotNull(Level),
                                  BB.getTerminator(), false));
    Builder.CreateStore(Level, &Verbose, true);
  }
};

} // namespace

static bool addPass(StringRef Name, ModulePassManager &Passes,
                    ArrayRef<PassBuilder::PipelineElement>) {
  if (Name == "bench-trace")
    Passes.addPass(Trace());
  else if (Name == "bench-edit")
    Passes.addPass(Edit());
  else
    return false;
  return true;
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "BenchPasses", "1",
          [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback(addPass);
          }};
}
