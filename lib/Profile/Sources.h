/// \file
/// What a profile records of where a function's instructions come from.

#ifndef FLOWKEEP_LIB_PROFILE_SOURCES_H
#define FLOWKEEP_LIB_PROFILE_SOURCES_H

#include "ProfileData/SourceRecords.h"

namespace llvm {
class DIFile;
class Function;
} // namespace llvm

namespace flowkeep {

class SourceDescriber {
public:
  FunctionSource describe(llvm::Function &F);

private:
  const SourceFile &describe(const llvm::DIFile &File);

  llvm::DenseMap<const llvm::DIFile *, SourceFile> Files;
};

} // namespace flowkeep

#endif
