#include "flowkeep/ProfileData/ProfileReader.h"
#include "ProfileData/JoinedProfile.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace flowkeep {

Expected<ProfileReader> ProfileReader::open(StringRef Path) {
  Expected<ProfileFile> File = ProfileFile::open(Path);
  if (!File)
    return File.takeError();
  ProfileReader Reader;
  if (Error E = JoinedProfile::read(*File, /*WithEvidence=*/true)
                    .moveInto(Reader.All))
    return E;
  return Reader;
}

size_t ProfileReader::numFunctions() const {
  return All->Counts.functions().size();
}

ProfiledFunction ProfileReader::function(size_t Number) const {
  const MeasuredFunction &F = All->Counts.functions()[Number];
  const FunctionSource *Source = All->Sources.of(F);
  ProfiledFunction Result{
      F.Name, F.Unit ? F.Unit->SourcePath : "", F.CFG.File, {}};
  for (auto [Index, B] : enumerate(F.CFG.Blocks))
    Result.Blocks.push_back(
        {F.CFG.nameOf(Index), F.CFG.Signatures[Index].Line,
         Source ? Source->Blocks[Index].numInstructions() : 0, B.Successors,
         F.Blocks[Index]});
  return Result;
}

Error ProfileReader::forEachPath(size_t Number, PathVisitor Visit) const {
  const PathRecord *Own =
      All->evidenceOf(All->Counts.functions()[Number]).Paths;
  if (!Own)
    return Error::success();
  NumberedPath Path;
  return PathRecords::forEach(
      Own, EntryOrder::ByCount, [&](const PathRecord &, FlowKeepEntry Ran) {
        Own->numbering().decode(Ran.Key, Path);
        return Visit(Path.Blocks, Own->isInexact() ? Count::estimated(Ran.Count)
                                                   : Count::exact(Ran.Count));
      });
}

std::vector<ValueProfile> ProfileReader::values(size_t Number) const {
  std::vector<ValueProfile> Result;
  for (const MeasuredValues *Own :
       All->evidenceOf(All->Counts.functions()[Number]).Sites) {
    ValueKind Kind = Own->Site.Kind;
    ValueProfile &Site = Result.emplace_back(
        ValueProfile{Own->Site.Block, valueKindName(Kind), Own->Total, {}});
    for (auto [Key, Runs] : Own->Top) {
      auto Target = All->Values.Targets.find(Key);
      std::string Text =
          Kind == ValueKind::MemorySize ? utostr(Key) : itostr(int64_t(Key));
      if (Kind == ValueKind::CallTarget)
        Text = Target == All->Values.Targets.end() ? "" : Target->second.Name;
      Site.Values.emplace_back(Text, Own->IsExact ? Count::exact(Runs)
                                                  : Count::estimated(Runs));
    }
  }
  return Result;
}

std::vector<ContextProfile> ProfileReader::contexts(size_t Number) const {
  ArrayRef<MeasuredFunction> Functions = All->Counts.functions();
  const FunctionContexts *Own = All->evidenceOf(Functions[Number]).Contexts;
  std::vector<ContextProfile> Result;
  if (!Own)
    return Result;
  for (const auto &[Calls, Counts] : Own->Contexts) {
    ContextProfile &Context = Result.emplace_back();
    for (const MeasuredFunction *Caller : All->callersIn(Calls))
      Context.Callers.push_back(Caller - Functions.begin());
    for (double Runs : Own->blocksIn(Counts))
      Context.BlockCounts.push_back(wholeCount(Runs));
  }
  return Result;
}

} // namespace flowkeep
