#include "ProfileData/JoinedProfile.h"

using namespace llvm;

namespace flowkeep {

Error JoinedProfile::readEvidence() {
  const RecordFile &File = Counts.file();
  if (Error E = PathRecords::read(File).moveInto(Paths))
    return E;
  if (Error E = ValueRecords::read(File, UINT64_MAX).moveInto(Values))
    return E;
  if (Error E = ContextRecords::read(File).moveInto(Contexts))
    return E;
  for (const MeasuredFunction &F : Counts.functions())
    Functions[idOf(F)] = &F;
  for (const PathRecord &Own : Paths.Functions)
    if (const PathRecord *&Known =
            ByFunction[functionId(Own.Plan.Function, Own.Plan.CFG.digest())]
                .Paths;
        !Known || Known->Total < Own.Total)
      Known = &Own;
  for (const MeasuredValues &Own : Values.Sites)
    ByFunction[functionId(Own.Site.Function, Own.Site.Digest)].Sites.push_back(
        &Own);
  for (uint64_t Id : Contexts.functions())
    ByFunction[Id].Contexts = Contexts.find(Id);
  return Error::success();
}

Expected<std::unique_ptr<JoinedProfile>>
JoinedProfile::read(const ProfileFile &File, bool WithEvidence) {
  auto All = std::make_unique<JoinedProfile>();
  if (Error E = File.measured().moveInto(All->Counts))
    return E;
  if (Error E = SourceRecords::read(All->Counts).moveInto(All->Sources))
    return inFile(File.path(), std::move(E));
  if (Error E = WithEvidence ? All->readEvidence() : Error::success())
    return inFile(File.path(), std::move(E));
  return All;
}

SmallVector<const MeasuredFunction *>
JoinedProfile::callersIn(const FunctionContexts::Chain &Calls) const {
  SmallVector<const MeasuredFunction *> Callers;
  for (uint64_t Id : reverse(Calls))
    if (const MeasuredFunction *F =
            Functions.lookup(Id - Contexts.callOf(Id).second))
      Callers.push_back(F);
  return Callers;
}

} // namespace flowkeep
