#include "flowkeep/Verify/Verifier.h"
#include "Profile/Consistency.h"
#include "Profile/Metadata.h"
#include "Profile/Sites.h"

using namespace llvm;

namespace flowkeep {

std::optional<std::vector<std::string>> verifyProfile(Function &F) {
  auto [State, P] = readStoredProfile(F);
  if (State == StoredProfile::Absent)
    return std::nullopt;
  std::vector<std::string> Faults;
  if (State != StoredProfile::Present) {
    Faults.push_back(("function '" + F.getName() + "': " + describe(State) +
                      "; run profile-repair to estimate them from !prof")
                         .str());
    return Faults;
  }
  SiteNames Names(*F.getParent());
  for (auto *Check : {findImbalances, findWeightMismatches, findSelectFlaws})
    for (const Flaw &Found : Check(P))
      Faults.push_back(Names.place(*Found.At) + ": " + Found.Message);
  return Faults;
}

} // namespace flowkeep
