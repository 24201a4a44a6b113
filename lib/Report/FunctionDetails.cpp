#include "Report/FunctionDetails.h"
#include "Report/Listing.h"
#include "Verify/Print.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace flowkeep {

constexpr size_t MaxPaths = 10, MaxSites = 20, MaxValues = 5, MaxLoops = 20;

json::Value packCount(Count C) {
  return C.isExact() ? json::Value(C.value()) : json::Array{C.valueOr(0)};
}

/// The hottest blocks in their own order, and the edges between them.
static void addGraph(const MeasuredFunction &F, unsigned MaxBlocks,
                     json::Object &Details) {
  auto Drawn = to_vector(seq<unsigned>(F.Blocks.size()));
  stable_sort(drop_begin(Drawn), [&](unsigned A, unsigned B) {
    return F.Blocks[A].Executions.value() > F.Blocks[B].Executions.value();
  });
  Drawn.truncate(std::min<size_t>(Drawn.size(), MaxBlocks));
  sort(Drawn);
  json::Array Blocks, Edges;
  for (auto [From, Block] : enumerate(Drawn)) {
    Blocks.push_back(json::Array{Block, describeBlock(F.CFG, Block),
                                 F.CFG.Signatures[Block].Line,
                                 packCount(F.Blocks[Block].Executions)});
    std::map<size_t, Count> Targets;
    for (auto [Target, Runs] :
         zip(F.CFG.Blocks[Block].Successors, F.Blocks[Block].Edges))
      if (auto *To = lower_bound(Drawn, Target);
          To != Drawn.end() && *To == Target) {
        Count &Sum = Targets.try_emplace(To - Drawn.begin(), Count::zero())
                         .first->second;
        Sum = Sum.plus(Runs).value_or(Count::estimated(UINT64_MAX));
      }
    for (auto [To, Runs] : Targets)
      Edges.push_back(json::Array{From, To, packCount(Runs)});
  }
  Details["size"] = F.Blocks.size();
  Details["blocks"] = std::move(Blocks);
  Details["edges"] = std::move(Edges);
}

static Error addPaths(const PathRecord &Own, json::Array &Paths) {
  NumberedPath Path;
  return PathRecords::forEach(
      &Own, EntryOrder::ByCount, [&](const PathRecord &, FlowKeepEntry Ran) {
        Own.numbering().decode(Ran.Key, Path);
        Paths.push_back(json::Array{
            packCount(Own.isInexact() ? Count::estimated(Ran.Count)
                                      : Count::exact(Ran.Count)),
            double(Ran.Count) / double(Own.Total),
            describePath(Own.Plan.CFG, Path), json::Array(Path.Blocks)});
        return Paths.size() != MaxPaths;
      });
}

static json::Array valuesOf(const Shape &CFG, const ValueRecords &All,
                            SmallVector<const MeasuredValues *, 0> Sites) {
  stable_sort(Sites, [](auto *A, auto *B) { return A->Total > B->Total; });
  json::Array Result;
  for (const MeasuredValues *Own : ArrayRef(Sites).take_front(MaxSites)) {
    if (Own->Site.Block >= CFG.Blocks.size())
      continue;
    json::Array Top;
    for (auto [Key, Runs] : ArrayRef(Own->Top).take_front(MaxValues))
      Top.push_back(
          json::Array{describeValue(All, Own->Site.Kind, Key),
                      packCount(Own->IsExact ? Count::exact(Runs)
                                             : Count::estimated(Runs))});
    Result.push_back(json::Array{asText(CFG.nameOf(Own->Site.Block)),
                                 Own->Site.Line, valueKindName(Own->Site.Kind),
                                 Own->Total, std::move(Top)});
  }
  return Result;
}

static json::Array loopsOf(const Shape &CFG, const FunctionContexts &Own) {
  std::vector<LoopExit> Exits = Own.loopExits();
  erase_if(Exits, [](const LoopExit &E) { return sum_of(E.Bins) == 0; });
  stable_sort(Exits, [](const LoopExit &A, const LoopExit &B) {
    return sum_of(A.Bins) > sum_of(B.Bins);
  });
  json::Array Result;
  for (const LoopExit &E : ArrayRef(Exits).take_front(MaxLoops))
    Result.push_back(json::Array{describeBlock(CFG, E.Header),
                                 describeBlock(CFG, E.Block),
                                 json::Array(map_range(E.Bins, wholeCount))});
  return Result;
}

Expected<json::Object> detailsOf(const MeasuredFunction &F,
                                 const JoinedProfile &Profile,
                                 unsigned MaxBlocks) {
  JoinedProfile::Evidence Own = Profile.evidenceOf(F);
  json::Object Details;
  addGraph(F, MaxBlocks, Details);
  json::Array Paths;
  if (Error E = Own.Paths ? addPaths(*Own.Paths, Paths) : Error::success())
    return E;
  Details["paths"] = std::move(Paths);
  Details["values"] = valuesOf(F.CFG, Profile.Values, Own.Sites);
  Details["loops"] =
      Own.Contexts && Own.Contexts->Plan.Counters.CFG.Blocks == F.CFG.Blocks
          ? loopsOf(F.CFG, *Own.Contexts)
          : json::Array();
  return Details;
}

} // namespace flowkeep
