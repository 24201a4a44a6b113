/// \file
/// A whole .fkprof, with each kind of record laid beside its function.

#ifndef FLOWKEEP_LIB_PROFILEDATA_JOINEDPROFILE_H
#define FLOWKEEP_LIB_PROFILEDATA_JOINEDPROFILE_H

#include "ProfileData/ContextRecords.h"
#include "ProfileData/ProfileFile.h"
#include "ProfileData/SourceRecords.h"
#include "ProfileData/ValueRecords.h"

namespace flowkeep {

/// It points into itself, so it is neither copied nor moved.
class JoinedProfile {
public:
  /// Without \p WithEvidence, it reads only the counts and the sources.
  static llvm::Expected<std::unique_ptr<JoinedProfile>>
  read(const ProfileFile &File, bool WithEvidence);

  struct Evidence {
    const PathRecord *Paths = nullptr;
    llvm::SmallVector<const MeasuredValues *, 0> Sites;
    const FunctionContexts *Contexts = nullptr;
  };
  Evidence evidenceOf(const MeasuredFunction &F) const {
    return ByFunction.lookup(idOf(F));
  }
  /// The functions that made the calls of a context, outermost first.
  llvm::SmallVector<const MeasuredFunction *>
  callersIn(const FunctionContexts::Chain &Calls) const;

  MeasuredProfile Counts;
  SourceRecords Sources;
  ValueRecords Values;

private:
  static uint64_t idOf(const MeasuredFunction &F) {
    return functionId(F, F.CFG.digest());
  }
  llvm::Error readEvidence();

  PathRecords Paths;
  ContextRecords Contexts;
  /// By functionId().
  llvm::DenseMap<uint64_t, Evidence> ByFunction;
  llvm::DenseMap<uint64_t, const MeasuredFunction *> Functions;
};

} // namespace flowkeep

#endif
