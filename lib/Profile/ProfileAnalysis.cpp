#include "flowkeep/ProfileUpdate/ProfileAnalysis.h"
#include "Profile/Import.h"
#include "Profile/Network.h"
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
  FunctionProfile Copy = copyOf(Profile);
  ProfileNetwork Network(Copy);
  for (BasicBlock &BB : Profile.function())
    FirstArc[&BB] = Network.arcOf(BB);
  Ranges = Network.bounds(Options);
}

Bounds ProfileBounds::of(const BasicBlock &BB) const {
  return Ranges[FirstArc.at(&BB)];
}
Bounds ProfileBounds::of(Edge E) const {
  return Ranges[FirstArc.at(E.From) + 1 + E.Index];
}

} // namespace flowkeep
