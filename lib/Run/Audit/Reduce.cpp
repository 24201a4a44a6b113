#include "Run/Audit/Reduce.h"
#include "Audit/Extract.h"
#include "Run/Input.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace flowkeep {

Expected<std::unique_ptr<Module>> reduce(const Module &M,
                                         ArrayRef<std::string> Test,
                                         unsigned Seconds, Scratch &Files) {
  Expected<std::string> Input = Files.newFile(".bc", toBitcode(M));
  if (!Input)
    return Input.takeError();
  std::string Output = Files.newPath(".bc");
  Command Reduce{
      {llvmProgram("llvm-reduce"), *Input, "-o", Output, "--test=" + ownPath()},
      {},
      "",
      Seconds};
  // These would mostly add undefined behaviour, or only rename and rearrange.
  Reduce.Words.emplace_back(
      "--skip-delta-passes=operands-zero,operands-one,operands-poison,"
      "operands-nan,opcodes,unreachable-basic-blocks,instructions-to-return,"
      "simplify-cfg,ir-passes,inline-call-sites,sink-defs-to-uses");
  for (const std::string &Word : Test)
    Reduce.Words.push_back("--test-arg=" + Word);
  Reduce.Words.push_back("--test-arg=--hazards=" + utostr(countHazards(M)));
  if (Error E = Files.run(Reduce).takeError())
    return E;
  // If it ran out of time, the file holds the smallest so far, if there is one.
  if (auto Small = expectedToOptional(readModule(Output, M.getContext())))
    return std::move(*Small);
  return CloneModule(M);
}

unsigned countHazards(const Module &M) {
  unsigned Number = 0;
  for (const Function &F : M)
    for (const Instruction &I : instructions(F)) {
      const Value *NotNull = getPointerOperand(&I);
      if (const auto *Call = dyn_cast<CallBase>(&I))
        NotNull = Call->getCalledOperand();
      else if (I.isIntDivRem())
        NotNull = I.getOperand(1);
      bool IsDecided = isa<BranchInst, SwitchInst, SelectInst>(I) &&
                       isa<ConstantInt>(I.getOperand(0));
      Number += IsDecided + isa<UnreachableInst>(I) +
                count_if(I.operands(), IsaPred<UndefValue>) +
                (isa_and_present<Constant>(NotNull) &&
                 cast<Constant>(NotNull)->isNullValue());
    }
  return Number;
}

void removeOwnMetadata(Module &M) {
  SmallVector<StringRef> Names;
  M.getMDKindNames(Names);
  for (auto [Kind, Name] : enumerate(Names))
    if (Name.starts_with("flowkeep"))
      for (Function &F : M) {
        F.setMetadata(Kind, nullptr);
        for (Instruction &I : instructions(F))
          I.setMetadata(Kind, nullptr);
      }
}

std::string runLine(ArrayRef<std::string> Flags, StringRef Passes) {
  auto Quoted = [](StringRef Word) {
    return "'" + join(split(Word, '\''), "'\\''") + "'";
  };
  std::string Line = "; RUN: opt";
  for (const std::string &Flag : Flags)
    Line += " " + Quoted(Flag);
  return Line + " -passes=" + Quoted(Passes) + " -S %s\n";
}

} // namespace flowkeep
