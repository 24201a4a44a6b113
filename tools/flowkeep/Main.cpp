/// \file
/// The `flowkeep` command: picks a verb, and turns its result into a status.

#include "Verb.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

using namespace flowkeep;
using namespace llvm;

namespace {

struct Verb {
  StringRef Name;
  Expected<Status> (*Run)(Arguments);
  StringRef Summary;
};

} // namespace

constexpr Verb Verbs[] = {
    {"cc", runCC,
     "compile as clang does, to profile or trace, or to use a profile"},
    {"c++", runCXX, "the same for clang++"},
    {"opt", runOpt, "run LLVM's opt with FlowKeep's passes"},
    {"show", runShow, "print the counts of a profile or a module"},
    {"annotate", runAnnotate, "print the source with its counts"},
    {"paths", runPaths, "list the paths in a profile"},
    {"values", runValues,
     "list the call targets, sizes and switch operands in a profile"},
    {"icount", runIcount, "count how often each IR instruction runs"},
    {"trace", runTrace, "list or sum up the memory accesses in a trace"},
    {"merge", runMerge, "add profiles up"},
    {"trim", runTrim, "make a profile smaller, and say what that cost"},
    {"convert", runConvert, "write a profile in another format"},
    {"check", runCheck, "say how much of a profile still fits the code"},
    {"diff", runDiff,
     "compare two profiles or modules, or a module with a run"},
    {"explain", runExplain, "say why a count has its value"},
    {"audit", runAudit, "name the passes that damage a profile"},
    {"prove", runProve,
     "say whether a pass updates each branch's weights rightly"},
    {"hunt", runHunt, "search for modules on which a pass gets weights wrong"},
    {"report", runReport, "draw a profile, an audit, a module or a trace"},
    {"solve", runSolve, "fill in the counts of a graph"},
    {"layout", runLayout, "order the nodes of a graph"},
};

static void printUsage(raw_ostream &OS) {
  OS << "usage: flowkeep VERB [ARGS]\n\n";
  for (const Verb &V : Verbs)
    OS << formatv("  {0,-10}{1}\n", V.Name, V.Summary);
  OS << "\n`flowkeep VERB --help` says more. The exit status is 0 if all is "
        "well, 1 if a\n"
        "check found a fault, and 2 for bad usage or input.\n";
}

static Expected<Status> dispatch(Arguments Args) {
  if (Args.size() < 2) {
    printUsage(errs());
    return Status::BadInput;
  }
  StringRef Name = Args[1];
  if (is_contained({"--help", "-h", "help"}, Name)) {
    printUsage(outs());
    return Status::Fine;
  }
  if (Name == "--version") {
    outs() << "flowkeep " FLOWKEEP_VERSION " for LLVM " LLVM_VERSION_STRING
              "\n";
    return Status::Fine;
  }
  const auto *Found =
      find_if(Verbs, [&](const Verb &V) { return V.Name == Name; });
  if (Found == std::end(Verbs))
    return createStringError("unknown verb '" + Name +
                             "'; see `flowkeep --help`");
  std::string Command = ("flowkeep " + Name).str();
  SmallVector<const char *> Rest{Command.c_str()};
  append_range(Rest, Args.drop_front(2));
  return Found->Run(Rest);
}

int main(int Argc, const char **Argv) {
  InitLLVM Init(Argc, Argv);
  // An input that comes through a pipe may have no end.
  install_bad_alloc_error_handler([](void *, const char *, bool) {
    errs() << "flowkeep: error: out of memory; is an input too large?\n";
    std::_Exit(int(Status::BadInput));
  });
  Expected<Status> Result = dispatch(Arguments(Argv, Argc));
  if (Result)
    return int(*Result);
  WithColor::error(errs(), "flowkeep") << toString(Result.takeError()) << '\n';
  return int(Status::BadInput);
}
