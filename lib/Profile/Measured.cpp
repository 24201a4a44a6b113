#include "Profile/Measured.h"
#include "Profile/Signatures.h"
#include "Profile/Sites.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace flowkeep {

static FunctionProfile layOver(Function &F, const MeasuredFunction &Measured) {
  FunctionProfile P(F);
  const SelectCounts *Next = Measured.Selects.data();
  for (auto [BB, Counts] : zip(F, Measured.Blocks)) {
    P.at(BB) = Counts;
    for (SelectInst &Select : countedSelects(BB))
      P.at(Select) = *Next++;
  }
  return P;
}

std::vector<StringRef> definedNames(const Module &M) {
  std::vector<StringRef> Names;
  for (const Function &F : M)
    if (!F.isDeclaration())
      Names.push_back(F.getName());
  return Names;
}

Expected<MeasuredProfile> readPartFor(const Module &M,
                                      const ProfileIndex &Index, bool Late) {
  Expected<RecordFile> Part = Index.select(definedNames(M));
  if (!Part)
    return Part.takeError();
  return MeasuredProfile::read(std::move(*Part), Late);
}

char NoMatch::ID;

Error matchesNothing(const Module &M, ArrayRef<std::string> Warnings) {
  std::string Cause = Warnings.empty() ? "" : " (" + Warnings.front() + ")";
  return make_error<NoMatch>("the profile matches no function in '" +
                                 M.getModuleIdentifier() + "'" + Cause,
                             !Warnings.empty());
}

Expected<std::vector<std::string>> matchProfile(
    Module &M, const MeasuredProfile &Profile,
    function_ref<void(FunctionProfile &, const MeasuredFunction &)> Found,
    function_ref<bool(Function &, const MeasuredFunction &)> Changed) {
  using Miss = MeasuredProfile::Miss;
  UnitName Unit = unitNameOf(M);
  std::vector<std::string> Warnings;
  unsigned NumDefined = 0, NumMatched = 0;
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    ++NumDefined;
    auto [Measured, Why] = Profile.find(functionNameOf(F, Unit), shapeOf(F));
    if (Why == Miss::None) {
      FunctionProfile P = layOver(F, *Measured);
      Found(P, *Measured);
      ++NumMatched;
    } else if (Why == Miss::Changed && Changed && Changed(F, *Measured)) {
      ++NumMatched;
    } else if (Why != Miss::Absent) {
      StringRef Cause =
          Why == Miss::Changed
              ? "its CFG no longer matches the profile"
              : "the profile has several local functions that could be it";
      Warnings.push_back(
          ("function '" + F.getName() + "' gets no counts: " + Cause).str());
    }
  }
  if (NumDefined && !NumMatched)
    return matchesNothing(M, Warnings);
  return Warnings;
}

} // namespace flowkeep
