/// \file
/// `flowkeep icount`: how often each IR instruction ran.

#include "Icount/Listings.h"
#include "ProfileData/ProfileFile.h"
#include "ProfileUpdate/Import.h"
#include "ProfileUpdate/Leaks.h"
#include "ProfileUpdate/Metadata.h"
#include "Program.h"
#include "Verify/Audit/Versions.h"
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

static Error countByRunning(Program &Subject, InstructionCounts &Counts) {
  if (Error E = Program::prepare(Counts.M))
    return E;
  std::unique_ptr<Module> Split = CloneModule(Counts.M);
  StringMap<std::vector<unsigned>> Blocks;
  for (Function &F : *Split)
    Blocks[F.getName()] = splitAtCalls(F);

  // Atomic counters are exact with threads too, and the program runs only once.
  ProfileGenOptions Counting;
  Counting.Atomic = true;
  Expected<std::string> Object =
      Subject.compile(*Split, Counting, openForPatching);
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

static Error countFromProfile(StringRef Path, InstructionCounts &Counts) {
  if (Error E = loadProfileInto(Counts.M, ProfileSource(Path.str())))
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

Expected<Status> runIcount(Arguments Args) {
  enum Format : uint8_t { Totals, IR, JSON, Callgrind };
  static cl::OptionCategory Category("Options");
  static ProgramOptions Described(Category);
  static cl::opt<std::string> Level(
      "O", cl::Prefix, cl::value_desc("level"),
      cl::desc("Count after optimising at this level: 1, 2, 3, s or z"),
      cl::cat(Category));
  static cl::opt<std::string> Profile(
      "profile", cl::value_desc("file"),
      cl::desc("Go by this profile of the module, and run nothing"),
      cl::cat(Category));
  static cl::opt<Format> Wanted(
      "format", cl::desc("What to print"), cl::cat(Category),
      cl::values(
          clEnumValN(Totals, "totals",
                     "By opcode, function and line (the default)"),
          clEnumValN(IR, "ir", "The IR, with a count on each instruction"),
          clEnumValN(JSON, "json", "Both, as JSON"),
          clEnumValN(Callgrind, "callgrind", "For KCachegrind")));
  static cl::opt<bool> AsJSON("json", cl::desc("The same as --format=json"),
                              cl::cat(Category));
  static TopOption Top("top", cl::init(15),
                       cl::desc("How many of each total (default 15)"),
                       cl::cat(Category));
  static cl::opt<std::string> Output("o", cl::init("-"), cl::value_desc("file"),
                                     cl::desc("Where to write"),
                                     cl::cat(Category));
  if (Error E = parseOptions(
          Described.takeArguments(Args), Category,
          "Runs a program, and counts its IR instructions. What the program "
          "prints goes\n"
          "to standard error.\n\n"
          "  flowkeep icount -O2 app.c -- input.txt\n"
          "  flowkeep icount --format=callgrind app.c -o callgrind.out\n"))
    return E;
  if (!is_contained({"", "0", "1", "2", "3", "s", "z"}, StringRef(Level)))
    return createStringError("-O" + Level + ": expected 0, 1, 2, 3, s or z");

  Expected<std::unique_ptr<Scratch>> Files = Scratch::create();
  if (!Files)
    return Files.takeError();
  LLVMContext Ctx;
  Program Subject(Described, **Files);
  bool Optimises = !Level.empty() && Level != "0";
  Expected<std::unique_ptr<Module>> M =
      Subject.read(Ctx, Optimises ? "-O" + Level : "-O0", Optimises);
  if (!M)
    return M.takeError();
  InstructionCounts Counts{**M, DenseMap<const Instruction *, Count>()};
  if (Error E = Profile.empty() ? countByRunning(Subject, Counts)
                                : countFromProfile(Profile, Counts))
    return E;

  if (Error E = writeFile(Output, [&](raw_ostream &OS) {
        if (AsJSON || Wanted == JSON)
          printJSON(OS, Counts);
        else if (Wanted == Totals)
          printTotals(OS, Counts, Top);
        else
          (Wanted == IR ? printAnnotated : printCallgrind)(OS, Counts);
        return Error::success();
      }))
    return E;
  return Status::Fine;
}

} // namespace flowkeep
