#include "ProfileData/SourceRecords.h"
#include "ProfileData/Codec.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/xxhash.h"
#include <map>

using namespace llvm;

namespace flowkeep {

Count BlockSource::Span::runs(const BlockCounts &Counts) const {
  if (Phase == UpToFirstCall || Counts.isSealed())
    return Counts.Executions;
  return Phase == BetweenCalls ? Counts.outflow().demoted() : Counts.outflow();
}

uint64_t BlockSource::numInstructions() const {
  return sum_of(
      map_range(Spans, [](const Span &S) { return uint64_t(S.Instructions); }));
}

double BlockSource::instructionsRun(const BlockCounts &Counts) const {
  return sum_of(map_range(Spans, [&](const Span &S) {
    return double(S.Instructions) * double(S.runs(Counts).valueOr(0));
  }));
}

namespace {

/// A line is written as its distance from the one before, with the sign in the
/// second bit. The lowest says that the file and the copy follow.
struct Position {
  void encode(SourcePlace Place, unsigned NewCopy, Encoder &Out) {
    int64_t Step = int64_t(Place.Line) - Line;
    bool Moves = Place.File != File || NewCopy != Copy;
    uint64_t Code = 1 + (4 * std::abs(Step)) + (Step < 0 ? 2 : 0) + Moves;
    Out.number(Place.Line ? Code : 0);
    if (!Place.Line)
      return;
    if (Moves) {
      Out.number(Place.File);
      Out.number(NewCopy);
    }
    *this = {Place.File, Place.Line, NewCopy};
  }

  SourcePlace decode(Decoder &In, size_t NumFiles) {
    uint64_t Word = In.number();
    if (!Word--)
      return {};
    Line += Word & 2 ? -(Word / 4) : Word / 4;
    if (Word & 1) {
      File = In.number(NumFiles - 1);
      Copy = In.number(UINT32_MAX);
    }
    return {File, Line};
  }

  unsigned File = 0;
  unsigned Line = 0;
  unsigned Copy = 0;
};

} // namespace

static void encodeBlocks(const FunctionSource &F, Encoder &Out) {
  bool HasLines = !F.Files.empty();
  Position At;
  if (HasLines)
    At.encode(F.Start, 0, Out);
  for (const BlockSource &B : F.Blocks) {
    for (auto [Index, S] : enumerate(B.Spans)) {
      Out.number((16 * uint64_t(S.Instructions)) +
                 (8 * uint64_t(S.StartsLine)) + (2 * uint64_t(S.Phase)) +
                 (Index + 1 != B.Spans.size()));
      if (HasLines)
        At.encode(S.Place, S.Copy, Out);
    }
    for (SourcePlace Choice : B.Choices) {
      At.encode(Choice, At.Copy, Out);
      Out.number((2 * uint64_t(Choice.Column)) + B.MayThrow);
    }
  }
}

std::string encodeSources(uint64_t Edges, ArrayRef<FunctionSource> Functions) {
  std::map<std::pair<StringRef, uint64_t>, unsigned> Numbers;
  for (const FunctionSource &F : Functions)
    for (const SourceFile &File : F.Files)
      Numbers[{File.Path, File.Hash}];
  Encoder Out;
  Out.number(Edges);
  Out.number(Numbers.size());
  unsigned Next = 0;
  for (auto &[File, Number] : Numbers) {
    Number = Next++;
    Out.text(File.first);
    Out.number(File.second);
  }
  for (const FunctionSource &F : Functions) {
    Out.number((2 * F.Files.size()) + F.IsOptimised);
    for (const SourceFile &File : F.Files)
      Out.number(Numbers.at({File.Path, File.Hash}));
    encodeBlocks(F, Out);
  }
  return Out.finish();
}

static std::vector<SourceFile> decodeFiles(Decoder &In) {
  std::vector<SourceFile> Files;
  for (uint64_t Left = In.number(In.remaining()); Left && In.isSound(); --Left)
    Files.push_back({In.text(), In.number()});
  return Files;
}

static FunctionSource decodeFunction(Decoder &In, ArrayRef<SourceFile> Files,
                                     const Shape &CFG) {
  FunctionSource F;
  uint64_t Start = In.number((2 * Files.size()) + 1);
  F.IsOptimised = Start % 2;
  for (uint64_t Left = Start / 2; Left; --Left)
    F.Files.push_back(Files[In.number(Files.size() - 1)]);
  Position At;
  auto NextPlace = [&] {
    return F.Files.empty() ? SourcePlace() : At.decode(In, F.Files.size());
  };
  F.Start = NextPlace();
  for (auto [Block, Signature] : zip(CFG.Blocks, CFG.Signatures)) {
    BlockSource &B = F.Blocks.emplace_back();
    for (uint64_t Word = 1; Word % 2;) {
      Word = In.number(UINT32_MAX);
      In.require(Word / 2 % 4 <= BlockSource::AfterLastCall);
      SourcePlace Place = NextPlace();
      B.Spans.push_back({Place, At.Copy, unsigned(Word / 16),
                         BlockSource::PhaseT(Word / 2 % 4),
                         bool(Word / 8 % 2)});
    }
    for (uint64_t Left =
             (Block.Successors.size() > 1) + uint64_t(Signature.NumSelects);
         Left && !F.Files.empty() && In.isSound(); --Left) {
      SourcePlace &Choice = B.Choices.emplace_back(NextPlace());
      uint64_t Word = In.number(UINT32_MAX);
      Choice.Column = Word / 2;
      B.MayThrow = Word % 2;
    }
  }
  return F;
}

Expected<SourceRecords> SourceRecords::read(const MeasuredProfile &Profile) {
  std::map<uint64_t, SmallVector<StringRef, 1>> ByEdges;
  for (const Record &R : Profile.file().records())
    if (R.Header.Kind == FlowKeepSourceRecord) {
      Decoder In(cantFail(R.descriptor()));
      Expected<uint64_t> Edges = In.finish(In.number());
      if (!Edges)
        return Edges.takeError();
      ByEdges[*Edges].push_back(cantFail(R.descriptor()));
    }

  SourceRecords All;
  for (const Record &R : Profile.file().records()) {
    if (R.Header.Kind != FlowKeepEdgeRecord)
      continue;
    StringRef Bytes = cantFail(R.descriptor());
    std::vector<SourceFile> First;
    // A source whose edits change no code has a record for each form.
    for (auto [Index, Own] : enumerate(ByEdges[xxh3_64bits(Bytes)])) {
      Decoder In(Own);
      In.number();
      std::vector<SourceFile> Files = decodeFiles(In);
      for (auto [Old, New] : zip(First, Files))
        if (Old.Path == New.Path)
          All.Equivalents.insert({Old.Hash, New.Hash});
      Descriptor Module =
          Index ? Descriptor() : cantFail(Descriptor::decode(Bytes));
      for (const CounterPlan &Plan : Module.Functions) {
        FunctionSource Found = decodeFunction(In, Files, Plan.CFG);
        FunctionSource &Known =
            All.Functions[Profile.exactly(Plan, Module.Unit)];
        if (Known.Files.empty())
          Known = std::move(Found);
      }
      if (Error E = In.finish(true).takeError())
        return E;
      if (!Index)
        First = std::move(Files);
    }
  }
  All.IsComplete = All.Functions.size() == Profile.functions().size();
  return All;
}

const FunctionSource *SourceRecords::of(const MeasuredFunction &F) const {
  auto Found = Functions.find(&F);
  return Found == Functions.end() ? nullptr : &Found->second;
}

double SourceRecords::instructionsRun(const MeasuredFunction &F,
                                      unsigned Block) const {
  return IsComplete ? of(F)->Blocks[Block].instructionsRun(F.Blocks[Block])
                    : double(F.Blocks[Block].Executions.value());
}

double SourceRecords::instructionsRun(const MeasuredFunction &F) const {
  return sum_of(map_range(seq<unsigned>(F.Blocks.size()), [&](unsigned Block) {
    return instructionsRun(F, Block);
  }));
}

} // namespace flowkeep
