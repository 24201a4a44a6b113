#include "Run/InstructionCounts.h"
#include "Audit/Versions.h"
#include "Profile/Import.h"
#include "Profile/Leaks.h"
#include "Profile/Measured.h"
#include "Profile/Metadata.h"
#include "Profile/Signatures.h"
#include "Run/Console.h"
#include "Run/Input.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace flowkeep {

/// Flow can end or begin at a call, so each such call gets to end its block.
/// Returns the block of each instruction that \p F had, as a position.
static std::vector<unsigned> splitAtCalls(Function &F) {
  SmallVector<Instruction *> All(make_pointer_range(instructions(F)));
  for (Instruction *I : reverse(All))
    if (mayLeak(*I) && !I->isTerminator())
      I->getParent()->splitBasicBlock(I->getNextNode());
  DenseMap<BasicBlock *, unsigned> Positions;
  for (auto [Index, BB] : enumerate(F))
    Positions[&BB] = Index;
  std::vector<unsigned> Blocks;
  for (Instruction *I : All)
    Blocks.push_back(Positions[I->getParent()]);
  return Blocks;
}

Error countByRunning(Program &Subject, InstructionCounts &Counts) {
  if (Error E = Program::prepare(Counts.M))
    return E;
  std::unique_ptr<Module> Split = CloneModule(Counts.M);
  StringMap<std::vector<unsigned>> Blocks;
  for (Function &F : *Split)
    Blocks[F.getName()] = splitAtCalls(F);

  Expected<std::string> Object = Subject.compile(*Split, {}, openForPatching);
  Expected<Program::Run> Done =
      Object ? Subject.run(*Object) : Object.takeError();
  if (!Done)
    return Done.takeError();
  errs() << Done->Result.Output << Done->Result.Errors;
  if (Done->Result.Status)
    printWarnings("the program ended with status " +
                  std::to_string(Done->Result.Status));
  for (Function &F : Counts.M)
    for (const MeasuredFunction *Measured : Done->Counts.named(F.getName()))
      for (auto [I, Block] : zip(instructions(F), Blocks[F.getName()]))
        Counts.Runs[&I] = Measured->Blocks[Block].Executions;
  return Error::success();
}

/// Counts that are carried over from other code say little of instructions.
static Error checkIsOf(Module &M, const ProfileSource &Source) {
  std::optional<ProfileIndex> Index = expectedToOptional(Source.index());
  std::optional<MeasuredProfile> Profile;
  if (Index)
    Profile = expectedToOptional(readPartFor(M, *Index, /*Late=*/false));
  // Loading will say what is wrong with the file.
  if (!Profile)
    return Error::success();
  UnitName Unit = unitNameOf(M);
  for (Function &F : M)
    if (!F.isDeclaration() &&
        Profile->find(functionNameOf(F, Unit), shapeOf(F)).Why ==
            MeasuredProfile::Miss::Changed)
      return createStringError(
          Source.path() + ": it was not measured on this IR, in which '" +
          F.getName() +
          "' differs; `flowkeep cc` counts before most optimisation, so leave "
          "--profile out, and the program is run");
  return Error::success();
}

Error countFromProfile(StringRef Path, InstructionCounts &Counts) {
  ProfileSource Source(Path.str());
  if (Error E = checkIsOf(Counts.M, Source))
    return E;
  if (Error E = loadProfileInto(Counts.M, Source))
    return E;
  for (Function &F : Counts.M) {
    FunctionProfile P = recoverProfile(F, {}).Profile;
    if (!P.hasCounts())
      continue;
    for (Instruction &I : instructions(F))
      Counts.Runs[&I] = P.at(*I.getParent()).isSealed() &&
                                none_of(*I.getParent(), returnsTwice)
                            ? P.count(*I.getParent())
                            : P.count(I);
    // The listings give the counts beside the IR, not in it.
    clearProfile(F);
  }
  return Error::success();
}

} // namespace flowkeep
