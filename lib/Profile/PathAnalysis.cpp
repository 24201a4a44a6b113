#include "flowkeep/ProfileUpdate/PathAnalysis.h"
#include "Profile/Signatures.h"
#include "Profile/Sites.h"
#include "ProfileData/PathRecords.h"
#include "ProfileData/ProfileFile.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace flowkeep {

AnalysisKey PathAnalysis::Key;

uint64_t PathProfile::size() const { return Own ? Own->numDistinct() : 0; }

Error PathProfile::forEach(PathOrder Order, Visitor Visit) const {
  if (!Problem.empty())
    return createStringError(Problem);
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
  if (Own && P.Number < Own->numbering().size())
    Own->numbering().decode(P.Number, Decoded);
  return map_to_vector<6>(Decoded.Blocks,
                          [&](unsigned Index) { return Blocks[Index]; });
}

double PathProfile::shareOfFunction(Path P) const {
  return Own ? double(P.Runs.valueOr(0)) / double(Own->Total) : 0;
}

double PathProfile::shareOfProgram(Path P) const {
  return Own ? double(P.Runs.valueOr(0)) / All->Total : 0;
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
  FunctionName Wanted = functionNameOf(F, unitNameOf(*F.getParent()));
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
