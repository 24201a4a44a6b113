#include "ProfileData/Shape.h"
#include "ProfileData/Codec.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace flowkeep {

static void encodeStructure(const Shape &CFG, uint32_t OperandOrder,
                            Encoder &Out) {
  Out.number(CFG.Checksum);
  Out.number(Make_64(OperandOrder, CFG.NumSelects));
  Out.number(CFG.Blocks.size());
  for (const Shape::Block &B : CFG.Blocks) {
    Out.number((2 * B.Successors.size()) + B.Exits);
    for (unsigned Succ : B.Successors)
      Out.number(Succ);
  }
}

uint64_t Shape::digest() const {
  Encoder Out;
  encodeStructure(*this, 0, Out);
  return xxh3_64bits(Out.finish());
}

CodeHash::CodeHash(const Shape &CFG) : OperandOrder(CFG.OperandOrder) {
  Encoder Out;
  encodeStructure(CFG, 0, Out);
  for (const Shape::Signature &L : CFG.Signatures)
    Out.number(L.Contents);
  Code = xxh3_64bits(Out.finish());
}

void Shape::encode(Encoder &Out) const {
  encodeStructure(*this, OperandOrder, Out);
  Out.text(File);
  for (const Signature &L : Signatures) {
    Out.text(L.Name);
    for (uint32_t N : {L.Line, L.Contents, L.Test, L.NumSelects})
      Out.number(N);
  }
}

Shape Shape::decode(Decoder &In) {
  Shape CFG;
  CFG.Checksum = In.number();
  uint64_t Halves = In.number();
  CFG.NumSelects = Lo_32(Halves);
  CFG.OperandOrder = Hi_32(Halves);
  uint64_t NumBlocks = In.number(In.remaining()), NumSelects = 0;
  In.require(NumBlocks != 0);
  while (CFG.Blocks.size() != NumBlocks && In.isSound()) {
    uint64_t Word = In.number((2 * In.remaining()) + 1);
    Block &B = CFG.Blocks.emplace_back();
    B.Exits = Word % 2;
    In.require(!B.Exits || Word == 1);
    for (uint64_t Left = Word / 2; Left; --Left)
      B.Successors.push_back(In.number(NumBlocks - 1));
  }
  CFG.File = In.text();
  CFG.Signatures.resize(CFG.Blocks.size());
  for (Signature &L : CFG.Signatures) {
    L.Name = In.text();
    for (uint32_t *Field : {&L.Line, &L.Contents, &L.Test, &L.NumSelects})
      *Field = In.number(UINT32_MAX);
    NumSelects += L.NumSelects;
  }
  In.require(NumSelects == CFG.NumSelects);
  return CFG;
}

std::string Shape::nameOf(unsigned Block) const {
  return Signatures[Block].Name.empty() ? "#" + std::to_string(Block)
                                        : Signatures[Block].Name;
}

void FunctionName::encode(Encoder &Out) const {
  Out.text(Name);
  Out.number(Unit.has_value());
  if (Unit) {
    Out.text(Unit->SourcePath);
    Out.number(Unit->Fingerprint);
  }
}

FunctionName FunctionName::decode(Decoder &In) {
  FunctionName Result{In.text(), std::nullopt};
  if (In.number(1))
    Result.Unit = UnitName{In.text(), In.number()};
  return Result;
}

unsigned UnitName::likeness(const UnitName &Other) const {
  constexpr unsigned SameExports = 1U << 16;
  auto Left = sys::path::rbegin(SourcePath),
       Right = sys::path::rbegin(Other.SourcePath);
  unsigned Score = Fingerprint == Other.Fingerprint ? SameExports : 0;
  for (; Left != sys::path::rend(SourcePath) &&
         Right != sys::path::rend(Other.SourcePath) && *Left == *Right;
       ++Left, ++Right)
    ++Score;
  return Score;
}

unsigned FunctionName::likeness(const FunctionName &Other) const {
  if (Name != Other.Name || Unit.has_value() != Other.Unit.has_value())
    return 0;
  return Unit && Other.Unit ? Unit->likeness(*Other.Unit) : 1;
}

std::vector<CounterEdge> CounterPlan::counterEdges() const {
  std::vector<CounterEdge> All{{CounterEdge::Entry, 0}};
  for (unsigned B = 0; B != CFG.Blocks.size(); ++B) {
    for (unsigned S = 0; S != CFG.Blocks[B].Successors.size(); ++S)
      All.push_back({CounterEdge::Edge, B, S});
    if (CFG.Blocks[B].Exits)
      All.push_back({CounterEdge::Exit, B});
    if (MayLeak[B])
      All.push_back({CounterEdge::Leak, B});
  }
  return All;
}

TreeArc CounterPlan::arcOf(CounterEdge P, Wide Value) const {
  if (P.Kind == CounterEdge::Entry)
    return {0, 1, Value};
  NodeId To = P.Kind == CounterEdge::Edge
                  ? CFG.Blocks[P.Block].Successors[P.Successor] + 1
                  : 0;
  return {P.Block + 1, To, Value};
}

std::string Descriptor::encode() const {
  Encoder Out;
  Out.text(Unit.SourcePath);
  Out.number(Unit.Fingerprint);
  Out.number(Functions.size());
  for (const CounterPlan &F : Functions)
    F.encode(Out);
  return Out.finish();
}

void CounterPlan::encode(Encoder &Out) const {
  Out.text(Name);
  Out.number(IsLocal);
  CFG.encode(Out);
  for (const BitVector *Bits : {&MayLeak, &Counted})
    for (unsigned Index = 0; Index != Bits->size(); ++Index)
      Out.number((*Bits)[Index]);
}

CounterPlan CounterPlan::decode(Decoder &In) {
  CounterPlan F{In.text(), bool(In.number(1)), Shape::decode(In), {}, {}};
  while (F.MayLeak.size() != F.CFG.Blocks.size())
    F.MayLeak.push_back(In.number(1));
  for (CounterEdge P : F.counterEdges())
    F.Counted.push_back(In.number(P.Kind == CounterEdge::Leak ? 0 : 1));
  return F;
}

Expected<Descriptor> Descriptor::decode(StringRef Bytes) {
  Decoder In(Bytes);
  Descriptor Result{{In.text(), In.number()}, {}};
  for (uint64_t Left = In.number(In.remaining()); Left && In.isSound(); --Left)
    Result.Functions.push_back(CounterPlan::decode(In));
  return In.finish(std::move(Result));
}

} // namespace flowkeep
