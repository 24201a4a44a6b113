/// \file
/// Runs a pipeline as opt would, with a recorder watching.

#ifndef FLOWKEEP_LIB_RUN_AUDIT_PIPELINE_H
#define FLOWKEEP_LIB_RUN_AUDIT_PIPELINE_H

#include "Audit/Recorder.h"
#include "llvm/Plugins/PassPlugin.h"

namespace flowkeep {

struct Pipeline {
  using Listeners = std::vector<std::shared_ptr<StepListener>>;

  llvm::Error run(llvm::Module &M, Listeners Listening) const;
  /// The text with every alias and parameter spelled out.
  llvm::Expected<std::string> expand(llvm::Module &M) const;

  std::string Text;
  llvm::ArrayRef<llvm::PassPlugin> Plugins;
  bool Keep = false;
  /// For the recorder.
  llvm::StringSet<> AlsoWanted = {};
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
