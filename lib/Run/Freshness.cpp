#include "Run/Freshness.h"
#include "Load/Analyses.h"
#include "Load/Renaming.h"
#include "Load/Stock/Counters.h"
#include "Profile/Signatures.h"
#include "ProfileData/Matching.h"
#include "ProfileData/StockExport.h"
#include "Run/Refit.h"
#include "llvm/IR/Module.h"
#include "llvm/ProfileData/InstrProf.h"

using namespace llvm;

namespace flowkeep {

using State = FunctionFreshness::StateT;

static double carriedWeight(const MeasuredFunction &Old, Function &F) {
  double Weight = 0;
  for (std::optional<unsigned> Block :
       matchBlocks(Old.CFG, shapeWithSignatures(F)))
    if (Block)
      Weight += double(Old.Blocks[*Block].Executions.value());
  return Weight;
}

/// The functions of the profile's modules that are most like \p Units.
static DenseSet<const MeasuredFunction *>
functionsOf(const MeasuredProfile &Profile, ArrayRef<UnitName> Units) {
  std::vector<std::pair<UnitName, const Record *>> Modules;
  for (const Record &R : Profile.file().records())
    if (R.Header.Kind == FlowKeepEdgeRecord)
      Modules.emplace_back(cantFail(readUnitName(R)), &R);
  DenseSet<const MeasuredFunction *> Found;
  for (const UnitName &Unit : Units) {
    unsigned Best = 1;
    for (const UnitName &Other : make_first_range(Modules))
      Best = std::max(Best, Unit.likeness(Other));
    for (const auto &[Other, R] : Modules) {
      if (Unit.likeness(Other) != Best)
        continue;
      Descriptor Module =
          cantFail(Descriptor::decode(cantFail(R->descriptor())));
      for (const CounterPlan &Plan : Module.Functions)
        Found.insert(Profile.exactly(Plan, Other));
    }
  }
  return Found;
}

static Expected<Freshness> ofMeasured(const ProfileFile &File,
                                      const SourceOptions &Sources) {
  Expected<ProfileIndex> Index = File.index();
  Expected<MeasuredProfile> Profile =
      Index ? File.measured() : Index.takeError();
  if (!Profile)
    return Profile.takeError();
  if (!Index->has(FlowKeepEdgeRecord) && Index->has(FlowKeepLateRecord))
    return createStringError(File.path() +
                             ": a late profile cannot be checked");
  ArrayRef<MeasuredFunction> Measured = Profile->functions();
  std::vector<FunctionFreshness> All;
  for (const MeasuredFunction &F : Measured)
    All.push_back({F, F.heat()});

  std::vector<UnitName> Units;
  if (Error E = Sources.forEach(File.path(), [&](Module &M, StringRef Map) {
        Expected<MeasuredProfile> Part = readRenamedPart(M, *Index, Map);
        if (!Part)
          return inFile(File.path(), Part.takeError());
        Profile->OldNames = Part->OldNames;
        const UnitName &Unit = Units.emplace_back(unitNameOf(M));
        for (Function &F :
             make_filter_range(M, std::not_fn(&Function::isDeclaration))) {
          auto [Old, Why] = Profile->find(functionNameOf(F, Unit), shapeOf(F));
          if (!Old)
            continue;
          FunctionFreshness &Own = All[Old - Measured.begin()];
          bool IsSame = Why == MeasuredProfile::Miss::None;
          Own.State =
              std::max(Own.State, IsSame ? State::Fits : State::Changed);
          if (!IsSame)
            Own.Carried = std::max(Own.Carried, carriedWeight(*Old, F));
        }
        return Error(Error::success());
      }))
    return E;

  // A whole build's commands show that a file is gone. Some sources do not.
  DenseSet<const MeasuredFunction *> Named;
  if (Sources.Database.empty())
    Named = functionsOf(*Profile, Units);
  Freshness Result;
  for (auto [F, Own] : zip(Measured, All))
    if (Own.State == State::Missing && !Named.empty() && !Named.contains(&F))
      Result.Unchecked += Own.Weight;
    else if (Own.Weight > 0)
      Result.Functions.push_back(Own);
  return Result;
}

static Expected<Freshness> ofIndexed(const ProfileFile &File,
                                     const SourceOptions &Sources) {
  Expected<IndexedProfile> Profile = File.indexed();
  if (Error E = Profile ? inFile(File.path(), Profile->checkCountsEdges())
                        : Profile.takeError())
    return E;
  Expected<std::vector<IndexedFunction>> Functions = File.indexedFunctions();
  if (!Functions)
    return Functions.takeError();
  // By name, the hashes that fit.
  StringMap<SmallVector<uint64_t, 1>> Found;
  if (Error E = Sources.forEach("", [&](Module &M, StringRef Map) -> Error {
        if (!Map.empty())
          return cannotRemap(File);
        Analyses All;
        for (const FunctionCounters &Own :
             matchCounters(M, All.OfFunctions, *Profile, /*IsCS=*/false))
          Found[getIRPGOFuncName(*Own.F)].append(
              Own.Fit == FunctionCounters::Fits, Own.Hash);
        return Error::success();
      }))
    return E;
  Freshness Result;
  for (const IndexedFunction &F : *Functions) {
    State Own = State::Missing;
    if (auto Hashes = Found.find(stockNameOf(F)); Hashes != Found.end())
      Own = is_contained(Hashes->second, F.Hash) ? State::Fits : State::Changed;
    if (F.total() > 0)
      Result.Functions.push_back({F, F.total(), Own});
  }
  return Result;
}

Expected<Freshness> measureFreshness(const ProfileFile &File,
                                     const SourceOptions &Sources) {
  if (File.kind() == ProfileKind::Indexed)
    return ofIndexed(File, Sources);
  if (File.kind() != ProfileKind::Measured)
    return File.wrongKind("a .fkprof or a .profdata");
  return ofMeasured(File, Sources);
}

} // namespace flowkeep
