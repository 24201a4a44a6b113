/// \file
/// `flowkeep icount`: how often each IR instruction ran.

#include "Report/InstructionListings.h"
#include "Verb.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace flowkeep {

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
