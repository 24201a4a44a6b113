/// \file
/// A profile in the formats of other tools' viewers. The cost is instructions
/// of the IR that was counted.

#ifndef FLOWKEEP_LIB_REPORT_EXPORTS_H
#define FLOWKEEP_LIB_REPORT_EXPORTS_H

#include "ProfileData/JoinedProfile.h"

namespace flowkeep {

/// Writes callgrind's format, for KCachegrind and callgrind_annotate.
class CallgrindWriter {
public:
  /// By file and line.
  using Costs = std::map<std::pair<std::string, unsigned>, uint64_t>;

  CallgrindWriter(llvm::raw_ostream &OS, uint64_t Total);
  /// \p Home is the function's own file.
  void addFunction(llvm::StringRef Name, llvm::StringRef Home,
                   const Costs &Lines);

private:
  llvm::raw_ostream &OS;
  llvm::StringMap<unsigned> Files, Names;
};

void writeCallgrind(llvm::raw_ostream &OS, const JoinedProfile &Profile);

/// The functions of a context, outermost first, and what the last one ran.
using Stacks = std::map<std::vector<const MeasuredFunction *>, double>;
/// A function without contexts is a stack of its own.
Stacks stacksOf(const JoinedProfile &Profile);
/// One line for each stack, as flame graph tools read them.
void writeFoldedStacks(llvm::raw_ostream &OS, const JoinedProfile &Profile);

} // namespace flowkeep

#endif
