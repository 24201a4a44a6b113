#include "ProfileData/Shape.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace flowkeep {

std::vector<Passage> CounterPlan::passages() const {
  std::vector<Passage> All{{Passage::Entry, 0}};
  for (unsigned B = 0; B != CFG.Blocks.size(); ++B) {
    for (unsigned S = 0; S != CFG.Blocks[B].Successors.size(); ++S)
      All.push_back({Passage::Edge, B, S});
    if (CFG.Blocks[B].Exits)
      All.push_back({Passage::Exit, B});
    if (MayLeak[B])
      All.push_back({Passage::Leak, B});
  }
  return All;
}

TreeArc CounterPlan::arcOf(Passage P, Wide Value) const {
  if (P.Kind == Passage::Entry)
    return {0, 1, Value};
  NodeId To = P.Kind == Passage::Edge
                  ? CFG.Blocks[P.Block].Successors[P.Successor] + 1
                  : 0;
  return {P.Block + 1, To, Value};
}

// A block is written as one number: its successor count above these bits.
constexpr unsigned ExitsBit = 1, MayLeakBit = 2, BlockFlagBits = 2;

std::string Descriptor::encode() const {
  std::string Bytes;
  raw_string_ostream OS(Bytes);
  auto Number = [&](uint64_t N) { encodeULEB128(N, OS); };
  auto Text = [&](StringRef S) {
    Number(S.size());
    OS << S;
  };
  Text(Unit.SourcePath);
  Number(Unit.Fingerprint);
  Number(Functions.size());
  for (const CounterPlan &F : Functions) {
    Text(F.Name);
    Number(F.IsLocal);
    Number(F.CFG.Checksum);
    Number(F.CFG.NumSelects);
    Number(F.CFG.Blocks.size());
    for (auto [Index, B] : enumerate(F.CFG.Blocks)) {
      Number((B.Successors.size() << BlockFlagBits) | (B.Exits ? ExitsBit : 0) |
             (F.MayLeak[Index] ? MayLeakBit : 0));
      for_each(B.Successors, Number);
    }
    for (unsigned P = 0; P != F.Counted.size(); ++P)
      Number(F.Counted[P]);
  }
  Bytes.resize(alignTo(Bytes.size(), 8));
  return Bytes;
}

namespace {

/// After a fault every read gives zero, so callers check once, at the end.
class Decoder {
public:
  explicit Decoder(StringRef Bytes) : Data(Bytes, /*IsLittleEndian=*/true, 8) {}

  uint64_t number(uint64_t Max = UINT64_MAX) {
    uint64_t N = Data.getULEB128(At);
    Faulty |= N > Max;
    return Faulty ? 0 : N;
  }
  /// Every item takes a byte, which limits what a bad length can allocate.
  uint64_t remaining() const { return Data.size() - At.tell(); }
  std::string text() { return Data.getBytes(At, number(remaining())).str(); }
  bool isSound() { return At && !Faulty; }

  CounterPlan function() {
    CounterPlan F;
    F.Name = text();
    F.IsLocal = number(1);
    F.CFG.Checksum = number();
    F.CFG.NumSelects = number(UINT32_MAX);
    uint64_t NumBlocks = number(remaining());
    Faulty |= NumBlocks == 0;
    while (F.CFG.Blocks.size() != NumBlocks && isSound()) {
      uint64_t Word =
          number((remaining() << BlockFlagBits) | ExitsBit | MayLeakBit);
      Shape::Block &B = F.CFG.Blocks.emplace_back();
      B.Exits = Word & ExitsBit;
      F.MayLeak.push_back(Word & MayLeakBit);
      for (uint64_t Left = Word >> BlockFlagBits; Left; --Left)
        B.Successors.push_back(number(NumBlocks - 1));
    }
    for (Passage P : F.passages())
      F.Counted.push_back(number(P.Kind == Passage::Leak ? 0 : 1));
    return F;
  }

  Error finish() {
    Faulty |= errorToBool(At.takeError());
    return Faulty ? createStringError("a module's descriptor is malformed")
                  : Error::success();
  }

private:
  DataExtractor Data;
  DataExtractor::Cursor At{0};
  bool Faulty = false;
};

} // namespace

Expected<Descriptor> Descriptor::decode(StringRef Bytes) {
  Decoder In(Bytes);
  Descriptor Result;
  Result.Unit.SourcePath = In.text();
  Result.Unit.Fingerprint = In.number();
  for (uint64_t Left = In.number(In.remaining()); Left && In.isSound(); --Left)
    Result.Functions.push_back(In.function());
  if (Error E = In.finish())
    return E;
  return Result;
}

} // namespace flowkeep
