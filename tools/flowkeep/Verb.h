/// \file
/// The verbs of the `flowkeep` command, and what they share.

#ifndef FLOWKEEP_TOOLS_FLOWKEEP_VERB_H
#define FLOWKEEP_TOOLS_FLOWKEEP_VERB_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"

namespace llvm {
class LLVMContext;
class Module;
namespace json {
class OStream;
} // namespace json
} // namespace llvm

namespace flowkeep {

class ProfileFile;
class ProfileSource;

enum class Status : uint8_t { Fine = 0, Fault = 1, BadInput = 2 };

/// The command's name, and then what followed the verb.
using Arguments = llvm::ArrayRef<const char *>;

llvm::Expected<Status> runAudit(Arguments Args);
llvm::Expected<Status> runCC(Arguments Args);
llvm::Expected<Status> runCXX(Arguments Args);
llvm::Expected<Status> runDiff(Arguments Args);
llvm::Expected<Status> runIcount(Arguments Args);
llvm::Expected<Status> runMerge(Arguments Args);
llvm::Expected<Status> runOpt(Arguments Args);
llvm::Expected<Status> runPaths(Arguments Args);
llvm::Expected<Status> runReport(Arguments Args);
llvm::Expected<Status> runShow(Arguments Args);
llvm::Expected<Status> runTrace(Arguments Args);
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
// NOLINTEND(bugprone-derived-method-shadowing-base-method)
using TopOption = llvm::cl::opt<unsigned, /*ExternalStorage=*/false, HowMany>;

/// Parses the options of \p Category, and answers `--help` with \p Overview.
llvm::Error parseOptions(Arguments Args, llvm::cl::OptionCategory &Category,
                         llvm::StringRef Overview);

/// Opens what may be a profile or a module. It may come through a pipe.
llvm::Expected<ProfileFile> openInput(llvm::StringRef Path);
/// Whether \p File starts as a profile does, or is named like one.
bool isProfile(const ProfileFile &File);

/// Reads bitcode or text IR, and verifies it.
llvm::Expected<std::unique_ptr<llvm::Module>>
readModule(llvm::StringRef Path, llvm::LLVMContext &Ctx);
llvm::Expected<std::unique_ptr<llvm::Module>>
readModule(const ProfileFile &File, llvm::LLVMContext &Ctx);

/// Gives \p M the counts of a profile, as profile-load does.
llvm::Error loadProfileInto(llvm::Module &M, const ProfileSource &Source);

/// One JSON object, on standard output.
void printObject(llvm::function_ref<void(llvm::json::OStream &)> Attributes);

void printWarnings(llvm::ArrayRef<std::string> Warnings);

} // namespace flowkeep

#endif
