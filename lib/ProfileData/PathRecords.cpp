#include "ProfileData/PathRecords.h"
#include "ProfileData/Codec.h"
#include <queue>

using namespace llvm;

namespace flowkeep {

std::string PathPlan::encode() const {
  Encoder Out;
  Function.encode(Out);
  CFG.encode(Out);
  for (unsigned Block = 0; Block != MustStart.size(); ++Block)
    Out.number(MustStart[Block]);
  Out.number(GivesEdges);
  return Out.finish();
}

Expected<PathPlan> PathPlan::decode(StringRef Bytes) {
  Decoder In(Bytes);
  PathPlan Plan{FunctionName::decode(In), Shape::decode(In), {}};
  while (Plan.MustStart.size() != Plan.CFG.Blocks.size())
    Plan.MustStart.push_back(In.number(1));
  Plan.GivesEdges = In.number(1);
  return In.finish(std::move(Plan));
}

PathNumbering PathPlan::numbering() const {
  return {
      unsigned(CFG.Blocks.size()),
      [&](unsigned Block) { return ArrayRef(CFG.Blocks[Block].Successors); },
      MustStart};
}

Expected<PathRecord> PathRecord::read(const Record &R) {
  PathRecord Result;
  Result.Source = R;
  Expected<StringRef> Descriptor = R.descriptor();
  if (!Descriptor)
    return Descriptor.takeError();
  if (Error E = PathPlan::decode(*Descriptor).moveInto(Result.Plan))
    return E;
  if (Error E = R.total().moveInto(Result.Total))
    return E;
  return Result;
}

const PathNumbering &PathRecord::numbering() const {
  return Numbers ? *Numbers : Numbers.emplace(Plan.numbering());
}

Expected<FlowKeepEntry> PathRecord::at(EntryOrder Order, uint64_t Index) const {
  Expected<FlowKeepEntry> Path = Source.entry(Order, Index);
  if (Path && (Path->Key >= numbering().size() || Path->Count > Total))
    return corrupt("'" + Plan.Function.Name + "' has a path that cannot be");
  return Path;
}

Expected<PathRecords> PathRecords::read(RecordFile File) {
  PathRecords Result{std::move(File), {}};
  for (const Record &R : Result.File.records()) {
    if (R.Header.Kind != FlowKeepPathRecord)
      continue;
    if (Error E = PathRecord::read(R).moveInto(Result.Functions.emplace_back()))
      return E;
    Result.Total += double(Result.Functions.back().Total);
  }
  stable_sort(Result.Functions, [](const PathRecord &A, const PathRecord &B) {
    return A.Plan.Function.Name < B.Plan.Function.Name;
  });
  return Result;
}

Error PathRecords::forEach(ArrayRef<const PathRecord *> Chosen,
                           EntryOrder Order, Visitor Visit) {
  struct Cursor {
    size_t Function;
    uint64_t Index;
    FlowKeepEntry Path;
  };
  auto ComesLater = [&](const Cursor &A, const Cursor &B) {
    if (Order == EntryOrder::ByCount && A.Path.Count != B.Path.Count)
      return A.Path.Count < B.Path.Count;
    return A.Function > B.Function;
  };
  std::priority_queue<Cursor, std::vector<Cursor>, decltype(ComesLater)> Heads(
      ComesLater);
  auto Push = [&](size_t Function, uint64_t Index) -> Error {
    if (Index == Chosen[Function]->numDistinct())
      return Error::success();
    Expected<FlowKeepEntry> Path = Chosen[Function]->at(Order, Index);
    if (Path)
      Heads.push({Function, Index, *Path});
    return Path.takeError();
  };
  for (size_t Function = 0; Function != Chosen.size(); ++Function)
    if (Error E = Push(Function, 0))
      return E;
  while (!Heads.empty()) {
    Cursor Next = Heads.top();
    Heads.pop();
    if (!Visit(*Chosen[Next.Function], Next.Path))
      break;
    if (Error E = Push(Next.Function, Next.Index + 1))
      return E;
  }
  return Error::success();
}

} // namespace flowkeep
