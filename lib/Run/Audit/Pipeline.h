/// \file
/// Runs a pipeline as opt would, with a recorder watching.

#ifndef FLOWKEEP_LIB_RUN_AUDIT_PIPELINE_H
#define FLOWKEEP_LIB_RUN_AUDIT_PIPELINE_H

#include "Audit/Recorder.h"
#include "Run/History.h"
#include "llvm/Plugins/PassPlugin.h"

namespace flowkeep {

struct Pipeline {
  using Listeners = std::vector<std::shared_ptr<StepListener>>;

  llvm::Error run(llvm::Module &M, Listeners Listening) const;
  /// Runs it with nothing watching.
  llvm::Error apply(llvm::Module &M) const;
  /// Whether it sees only one function at a time.
  bool isOfFunctions(llvm::Module &M) const;
  /// Runs it with the profile kept, for \p Steps to record.
  llvm::Error record(llvm::Module &M,
                     const std::shared_ptr<History> &Steps) const;
  /// Replaces the classes of passes by their names in a pipeline.
  void namePasses(llvm::Module &M,
                  llvm::MutableArrayRef<Explanation> All) const;
  /// The text with every alias and parameter spelled out.
  llvm::Expected<std::string> expand(llvm::Module &M) const;

  std::string Text;
  llvm::ArrayRef<llvm::PassPlugin> Plugins;
  bool Keep = false;
  /// For the recorder.
  llvm::StringSet<> AlsoWanted = {};
  /// The file with the evidence, if any.
  std::string Profile = {};
};

/// A pass in a pipeline's text.
struct Leaf {
  /// Without parameters.
  llvm::StringRef name() const {
    return Text.take_until([](char C) { return C == '<'; });
  }

  llvm::StringRef Text;
  /// The innermost `loop(...)` or the like that holds it, or empty.
  llvm::StringRef Holder;
};

/// \p Text must be a pipeline that parses.
std::vector<Leaf> leavesOf(llvm::StringRef Text);

} // namespace flowkeep

#endif
