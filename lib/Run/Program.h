/// \file
/// Makes a user's program from sources or IR, and runs it with counters.

#ifndef FLOWKEEP_LIB_RUN_PROGRAM_H
#define FLOWKEEP_LIB_RUN_PROGRAM_H

#include "Instrument/ProfileGen.h"
#include "ProfileData/MeasuredProfile.h"
#include "Run/Process.h"
#include "llvm/Support/CommandLine.h"
#include <mutex>

namespace flowkeep {

/// The command-line options that describe a program.
struct ProgramOptions {
  explicit ProgramOptions(llvm::cl::OptionCategory &Category);

  /// Takes what follows `--` out of \p Args, as the program's arguments.
  Arguments takeArguments(Arguments Args);

  llvm::cl::list<std::string> Inputs;
  llvm::cl::list<std::string> CompileFlags;
  llvm::cl::list<std::string> LinkFlags;
  llvm::cl::opt<std::string> Input;
  llvm::cl::opt<unsigned> Seconds;
  std::vector<std::string> ProgramArguments;
};

class Program {
public:
  Program(const ProgramOptions &Options, Scratch &Files)
      : Options(Options), Files(Files) {}

  /// Links the inputs into one module. Sources go through clang at \p Level,
  /// and through its passes only if \p Optimise is set; IR then does too.
  llvm::Expected<std::unique_ptr<llvm::Module>>
  read(llvm::LLVMContext &Ctx, llvm::StringRef Level = "-O2",
       bool Optimise = false);

  /// Checks that \p M can run, and names what must be found by name.
  static llvm::Error prepare(llvm::Module &M);

  /// Adds counters to \p M and returns an object file of it, with no further
  /// optimisation. \p Finish may change the module before it is compiled.
  llvm::Expected<std::string>
  compile(llvm::Module &M, const ProfileGenOptions &How,
          llvm::function_ref<void(llvm::Module &)> Finish = nullptr);

  struct Run {
    Outcome Result;
    MeasuredProfile Counts;
  };
  /// Links and runs. Runs never overlap, since the program may write files.
  llvm::Expected<Run> run(llvm::ArrayRef<std::string> Objects);

private:
  const ProgramOptions &Options;
  Scratch &Files;
  std::mutex Running;
};

} // namespace flowkeep

#endif
