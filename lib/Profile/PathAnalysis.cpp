#include "flowkeep/ProfileUpdate/PathAnalysis.h"
#include "Profile/FollowedPaths.h"
#include "Profile/Signatures.h"
#include "Profile/Sites.h"
#include "ProfileData/PathRecords.h"
#include "ProfileData/ProfileFile.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace flowkeep {

AnalysisKey PathAnalysis::Key;

uint64_t PathProfile::size() const {
  if (Followed)
    return errorToBool(Followed->compute()) ? 0 : Followed->ByNumber.size();
  return Own ? Own->numDistinct() : 0;
}

const PathNumbering *PathProfile::numbering() const {
  if (Followed)
    return &Followed->Numbering;
  return Own ? &Own->numbering() : nullptr;
}

double PathProfile::total() const {
  if (Followed)
    return Followed->Total;
  return Own ? double(Own->Total) : 0;
}

bool PathProfile::invalidate(Function &, const PreservedAnalyses &Kept,
                             FunctionAnalysisManager::Invalidator &) {
  PreservedAnalyses::PreservedAnalysisChecker Check =
      Kept.getChecker<PathAnalysis>();
  // The file's paths are simply matched again.
  return !Check.preserved() && !Check.preservedSet<AllAnalysesOn<Function>>() &&
         !(Followed && Check.preservedSet<CFGAnalyses>());
}

Error PathProfile::forEach(PathOrder Order, Visitor Visit) const {
  if (!Problem.empty())
    return createStringError(Problem);
  if (Followed) {
    if (Error E = Followed->compute())
      return E;
    for (Path P :
         Order == PathOrder::ByCount ? Followed->ByCount : Followed->ByNumber)
      if (!Visit(P))
        break;
  }
  if (!Own)
    return Error::success();
  return PathRecords::forEach(
      Own,
      Order == PathOrder::ByCount ? EntryOrder::ByCount : EntryOrder::ByKey,
      [&](const PathRecord &, FlowKeepEntry Ran) {
        return Visit({Ran.Key, Own->isInexact() ? Count::estimated(Ran.Count)
                                                : Count::exact(Ran.Count)});
      });
}

Error PathProfile::forEachThrough(ArrayRef<const BasicBlock *> Wanted,
                                  PathOrder Order, Visitor Visit) const {
  return forEach(Order, [&](Path P) {
    SmallVector<BasicBlock *> Passed = blocks(P);
    return !all_of(Wanted, [&](const BasicBlock *BB) {
      return is_contained(Passed, BB);
    }) || Visit(P);
  });
}

SmallVector<BasicBlock *> PathProfile::blocks(Path P) const {
  NumberedPath Decoded;
  if (numbering() && P.Number < numbering()->size())
    numbering()->decode(P.Number, Decoded);
  return map_to_vector<6>(Decoded.Blocks,
                          [&](unsigned Index) { return Blocks[Index]; });
}

double PathProfile::shareOfFunction(Path P) const {
  return total() > 0 ? double(P.Runs.valueOr(0)) / total() : 0;
}

double PathProfile::shareOfProgram(Path P) const {
  return total() > 0 ? double(P.Runs.valueOr(0)) / All->Total : 0;
}

PathAnalysis::PathAnalysis(std::string File)
    : PathAnalysis(ProfileSource(std::move(File))) {}

PathAnalysis::PathAnalysis(const ProfileSource &Source)
    : Source(Source.path().empty() ? nullptr
                                   : std::make_shared<ProfileSource>(Source)) {}

PathProfile PathAnalysis::run(Function &F, FunctionAnalysisManager &) {
  if (!All && Source) {
    Expected<ProfileFile> File = Source->open();
    Expected<PathRecords> Read = File ? File->paths() : File.takeError();
    if (!Read)
      Problem = toString(Read.takeError());
    All =
        std::make_shared<PathRecords>(Read ? std::move(*Read) : PathRecords());
  }
  PathProfile Result;
  Result.Problem = Problem;
  if (!All || F.isDeclaration())
    return Result;
  auto Namesake = partition_point(All->Functions, [&](const PathRecord &R) {
    return R.Plan.Function.Name < F.getName();
  });
  if (Namesake == All->Functions.end() ||
      Namesake->Plan.Function.Name != F.getName())
    return Result;
  const Module &M = *F.getParent();
  if (std::exchange(Last, &M) != &M)
    Fingerprint = unitNameOf(M).Fingerprint;
  FunctionName Wanted = functionNameOf(F, {M.getSourceFileName(), Fingerprint});
  Shape CFG = shapeOf(F);
  // An inline function may have been measured in several forms.
  std::pair<unsigned, bool> Best{0, true};
  for (; Namesake != All->Functions.end() &&
         Namesake->Plan.Function.Name == F.getName();
       ++Namesake)
    if (std::pair Fit(Wanted.likeness(Namesake->Plan.Function),
                      Namesake->Plan.CFG == CFG);
        Fit > Best) {
      Best = Fit;
      Result.Own = Fit.second ? &*Namesake : nullptr;
    }
  Result.All = All;
  append_range(Result.Blocks, make_pointer_range(F));
  return Result;
}

} // namespace flowkeep
