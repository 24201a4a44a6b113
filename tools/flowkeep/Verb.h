/// \file
/// The verbs of the `flowkeep` command, and what they share.

#ifndef FLOWKEEP_TOOLS_FLOWKEEP_VERB_H
#define FLOWKEEP_TOOLS_FLOWKEEP_VERB_H

#include "Run/Console.h"
#include "Run/Input.h"
#include "Run/Process.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"

namespace flowkeep {

enum class Status : uint8_t { Fine = 0, Fault = 1, BadInput = 2 };

llvm::Expected<Status> runAnnotate(Arguments Args);
llvm::Expected<Status> runAudit(Arguments Args);
llvm::Expected<Status> runAuditOfSuite(Arguments Args);
llvm::Expected<Status> runCC(Arguments Args);
llvm::Expected<Status> runCXX(Arguments Args);
llvm::Expected<Status> runCheck(Arguments Args);
llvm::Expected<Status> runConvert(Arguments Args);
llvm::Expected<Status> runDiff(Arguments Args);
llvm::Expected<Status> runExplain(Arguments Args);
llvm::Expected<Status> runHunt(Arguments Args);
llvm::Expected<Status> runIcount(Arguments Args);
llvm::Expected<Status> runLayout(Arguments Args);
llvm::Expected<Status> runMerge(Arguments Args);
llvm::Expected<Status> runOpt(Arguments Args);
llvm::Expected<Status> runPaths(Arguments Args);
llvm::Expected<Status> runProve(Arguments Args);
llvm::Expected<Status> runReport(Arguments Args);
llvm::Expected<Status> runShow(Arguments Args);
llvm::Expected<Status> runSolve(Arguments Args);
llvm::Expected<Status> runTrace(Arguments Args);
llvm::Expected<Status> runTrim(Arguments Args);
llvm::Expected<Status> runValues(Arguments Args);

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method)
/// For a `--top` that is a number, or `all`.
struct HowMany : llvm::cl::parser<unsigned> {
  using parser::parser;
  bool parse(llvm::cl::Option &O, llvm::StringRef Name, llvm::StringRef Text,
             unsigned &Value) {
    Value = UINT_MAX;
    return Text != "all" && parser::parse(O, Name, Text, Value);
  }
};

/// For a number from 0 to 100, which may have its percent sign.
struct Percent : llvm::cl::parser<double> {
  using parser::parser;
  static bool parse(llvm::cl::Option &O, llvm::StringRef, llvm::StringRef Text,
                    double &Value) {
    return (Text.rtrim('%').getAsDouble(Value) ||
            !(Value >= 0 && Value <= 100)) &&
           O.error("'" + Text + "' is not a percentage from 0 to 100");
  }
};
// NOLINTEND(bugprone-derived-method-shadowing-base-method)
using PercentOption = llvm::cl::opt<double, /*ExternalStorage=*/false, Percent>;
using TopOption = llvm::cl::opt<unsigned, /*ExternalStorage=*/false, HowMany>;

struct SourceFolderOption : llvm::cl::list<std::string> {
  explicit SourceFolderOption(llvm::cl::OptionCategory &Category)
      : list("source-dir", llvm::cl::cat(Category),
             llvm::cl::value_desc("folder"),
             llvm::cl::desc("Also look here for sources that have moved")) {}
};

/// `--load-pass-plugin`. Each is loaded at once, so that its own options can
/// follow it.
struct PluginOption {
  explicit PluginOption(llvm::cl::OptionCategory &Category);
  /// Puts the failure to load a plugin in front of \p Usage, which it may
  /// cause.
  llvm::Error check(llvm::Error Usage) const;

  llvm::cl::list<std::string> Paths;
  std::vector<llvm::PassPlugin> Loaded;
  std::string Problem;
};

/// The arguments that are meant for LLVM's passes, or for a plugin's.
std::vector<std::string> foreignOptions(Arguments Args,
                                        const llvm::cl::OptionCategory &Own,
                                        const PluginOption &Plugins);

/// Parses the options of \p Category, and answers `--help` with \p Overview.
llvm::Error parseOptions(Arguments Args, llvm::cl::OptionCategory &Category,
                         llvm::StringRef Overview);

/// Fails if the name of an output that will be a .fkprof promises another kind.
llvm::Error checkNameOfMeasured(llvm::StringRef Path);

} // namespace flowkeep

#endif
