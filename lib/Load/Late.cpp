/// \file
/// Loads counts that were measured on the optimised code.

#include "Load/Sources.h"
#include "Profile/Measured.h"
#include "Profile/Metadata.h"
#include "Profile/Network.h"
#include "Profile/Signatures.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

Expected<Warnings> loadLate(Module &M, const ProfileIndex &Index,
                            const SolverOptions &Options) {
  Expected<MeasuredProfile> Profile = readPartFor(M, Index, /*Late=*/true);
  if (!Profile)
    return Profile.takeError();
  SmallVector<StringRef> Different;
  unsigned NumMatched = 0;
  Warnings Found;
  consumeError(matchProfile(
                   M, *Profile,
                   [&](FunctionProfile &P, const MeasuredFunction &) {
                     append_range(Found, balanceMeasured(P, Options));
                     storeProfile(P);
                     ++NumMatched;
                   },
                   [&](Function &F, const MeasuredFunction &) {
                     Different.push_back(F.getName());
                     return true;
                   })
                   .takeError());
  if (!Different.empty())
    Found.push_back(formatv("the late profile is from another build, with "
                            "other sources, flags or first "
                            "profile: {0} of the {1} functions that it has for "
                            "'{2}' differ, such as '{3}', "
                            "and keep the counts that they had",
                            Different.size(), Different.size() + NumMatched,
                            M.getModuleIdentifier(), Different.front()));
  else if (!NumMatched &&
           any_of(M, [](Function &F) { return F.getEntryCount().has_value(); }))
    Found.push_back(formatv(
        "the late profile is from another build: it has no function of '{0}'",
        M.getModuleIdentifier()));
  return Found;
}

} // namespace flowkeep
