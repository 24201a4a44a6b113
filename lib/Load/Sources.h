/// \file
/// The loaders for each kind of profile, and what they share.

#ifndef FLOWKEEP_LIB_LOAD_SOURCES_H
#define FLOWKEEP_LIB_LOAD_SOURCES_H

#include "Load/ProfileLoad.h"
#include "ProfileData/Matching.h"
#include "ProfileData/ProfileFile.h"
#include "ProfileData/ValueRecords.h"
#include "flowkeep/ProfileUpdate/FunctionProfile.h"

namespace llvm {
class ProfileSummaryInfo;
} // namespace llvm

namespace flowkeep {

struct FunctionCounters;

/// Completes \p P, as estimates, from what was measured before its function was
/// edited. Returns nothing if too little of that is left.
std::optional<BlockMatch> carryOver(const MeasuredFunction &Old,
                                    FunctionProfile &P,
                                    const SolverOptions &Options);

/// Functions that it does not fit keep their counts.
llvm::Expected<Warnings> loadLate(llvm::Module &M, const ProfileIndex &Index,
                                  const SolverOptions &Options);

class ValueLoader {
public:
  explicit ValueLoader(llvm::Module &M) : M(M) {}

  /// \p Profile is the part of \p Index for the module.
  llvm::Error read(const ProfileIndex &Index, const MeasuredProfile &Profile);

  /// \p Match is null unless \p F has changed since it was measured.
  void annotate(llvm::Function &F, const MeasuredFunction &Measured,
                const BlockMatch *Match) const;

private:
  llvm::Error readTargets(const ProfileIndex &Index);
  uint64_t hashOf(const FunctionName &Target) const;

  llvm::Module &M;
  /// The path of the module's source when it was measured.
  std::string OldPath;
  /// By their old names.
  llvm::StringMap<llvm::Function *> Renamed;
  ValueRecords All;
  llvm::StringMap<llvm::SmallVector<const MeasuredValues *, 2>> ByFunction;
};

/// \p Path only goes into messages.
llvm::Expected<Warnings> loadText(llvm::Module &M, const TextProfile &Profile,
                                  llvm::StringRef Path,
                                  const SolverOptions &Options);

llvm::Expected<Warnings> loadIndexed(llvm::Module &M,
                                     llvm::ModuleAnalysisManager &MAM,
                                     const IndexedProfile &Profile);

/// For a function that fits \p Profile.
void annotateValues(const FunctionCounters &Measured,
                    const IndexedProfile &Profile,
                    llvm::FunctionAnalysisManager &FAM);

/// The hints of one function. \p FAM must be up to date with its CFG.
void addProfileHints(const FunctionProfile &P,
                     const llvm::ProfileSummaryInfo &Summary,
                     llvm::FunctionAnalysisManager &FAM, bool Late);

/// Leaves the profile as `!prof`. It may inline what was inlined when the
/// samples were taken.
llvm::Expected<Warnings> loadSampled(llvm::Module &M,
                                     llvm::ModuleAnalysisManager &MAM,
                                     const ProfileFile &File);

} // namespace flowkeep

#endif
