#include "flowkeep/ProfileUpdate/ProfileAnalysis.h"
#include "ProfileUpdate/Import.h"
#include "ProfileUpdate/Network.h"
#include "llvm/IR/Function.h"

using namespace llvm;

namespace flowkeep {

AnalysisKey ProfileAnalysis::Key;

FunctionProfile ProfileAnalysis::run(Function &F,
                                     FunctionAnalysisManager &) const {
  return recoverProfile(F, Options).Profile;
}

ProfileBounds::ProfileBounds(const FunctionProfile &Profile,
                             const SolverOptions &Options) {
  // A network fills in the blocks that it lacks, so it gets a copy.
  FunctionProfile Copy(Profile.function());
  for (BasicBlock &BB : Profile.function())
    Copy.at(BB) = Profile.counts(BB);
  ProfileNetwork Network(Copy);
  for (BasicBlock &BB : Profile.function())
    FirstArc[&BB] = Network.arcOf(BB);
  Ranges = Network.bounds(Options);
}

} // namespace flowkeep
