#include "Profile/Metadata.h"
#include "Profile/Leaks.h"
#include "Profile/Sites.h"
#include "Profile/Weights.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace flowkeep {

constexpr StringRef KindName = "flowkeep";
constexpr uint64_t MetadataVersion = 1;

/// Unrolling and vectorising can leave a loop's shape as it was, but they add
/// to its properties.
static unsigned numLoopProperties(const Instruction &Terminator) {
  MDNode *Loop = Terminator.getMetadata(LLVMContext::MD_loop);
  if (!Loop)
    return 0;
  return count_if(Loop->operands(), [&](const MDOperand &Op) {
    return Op != Loop && !isa_and_present<DILocation>(Op.get());
  });
}

/// A hash of the reachable CFG that does not depend on the order of blocks.
static uint64_t stampOf(const Function &F) {
  std::vector<uint32_t> Visit(F.getMaxBlockNumber());
  SmallVector<const BasicBlock *, 32> Queue{&F.getEntryBlock()};
  SmallVector<support::ulittle32_t, 128> Words;
  for (size_t Head = 0; Head != Queue.size(); ++Head) {
    const Instruction &Terminator = *Queue[Head]->getTerminator();
    Words.emplace_back(Terminator.getNumSuccessors());
    Words.emplace_back(numLoopProperties(Terminator));
    for (const BasicBlock *Succ : successors(&Terminator)) {
      uint32_t &Number = Visit[Succ->getNumber()];
      if (!Number) {
        Number = Queue.size();
        Queue.push_back(Succ);
      }
      Words.emplace_back(Number);
    }
  }
  return xxh3_64bits(StringRef(reinterpret_cast<const char *>(Words.data()),
                               4 * Words.size()));
}

static MDNode *textNode(LLVMContext &Ctx, StringRef Text) {
  return MDNode::get(Ctx, MDString::get(Ctx, Text));
}

/// Null for a block that never ran, which most do not.
static MDNode *encode(LLVMContext &Ctx, const BlockCounts &Counts) {
  if (Counts.Executions.isExactZero() && Counts.isSealed() &&
      Counts.outflow().isExactZero())
    return nullptr;
  SmallString<64> Text;
  raw_svector_ostream OS(Text);
  OS << Counts.Executions;
  for (auto [Index, C] : enumerate(Counts.Edges))
    OS << (Index ? " " : " -> ") << C;
  for (auto [Key, C] : {std::pair{" exits=", Counts.Exits},
                        {" leaked=", Counts.Leaked},
                        {" gained=", Counts.Gained}})
    if (!C.isExactZero())
      OS << Key << C;
  return textNode(Ctx, Text);
}

/// A select is written as a block with two edges would be.
static BlockCounts asBlock(SelectCounts Select) {
  return {Select.True.plus(Select.False).value_or(Count::unknown()),
          {Select.True, Select.False}};
}

static std::optional<BlockCounts> decode(const MDNode *Node, size_t NumEdges) {
  BlockCounts Counts{Count::zero(), {}};
  if (!Node) {
    Counts.Edges.assign(NumEdges, Count::zero());
    return Counts;
  }
  auto *Text = Node->getNumOperands()
                   ? dyn_cast_or_null<MDString>(Node->getOperand(0))
                   : nullptr;
  if (!Text)
    return std::nullopt;
  bool First = true;
  for (StringRef Word : split(Text->getString(), ' ')) {
    Count *Slot = nullptr;
    if (std::exchange(First, false))
      Slot = &Counts.Executions;
    else if (Word.consume_front("exits="))
      Slot = &Counts.Exits;
    else if (Word.consume_front("leaked="))
      Slot = &Counts.Leaked;
    else if (Word.consume_front("gained="))
      Slot = &Counts.Gained;
    else if (Word == "->" || (!Word.empty() && isAlpha(Word.front())))
      continue;
    else
      Slot = &Counts.Edges.emplace_back();
    std::optional<Count> Value = Count::parse(Word);
    if (!Value)
      return std::nullopt;
    *Slot = *Value;
  }
  if (Counts.Edges.size() != NumEdges)
    return std::nullopt;
  return Counts;
}

static std::optional<uint64_t> integerAt(const MDNode &Node, unsigned Index) {
  if (Index < Node.getNumOperands())
    if (auto *Value =
            mdconst::dyn_extract_or_null<ConstantInt>(Node.getOperand(Index)))
      return Value->getValue().tryZExtValue();
  return std::nullopt;
}

StoredProfile readStoredProfile(Function &F) {
  unsigned Kind = F.getContext().getMDKindID(KindName);
  MDNode *Header = F.getMetadata(Kind);
  if (!Header || F.isDeclaration())
    return {StoredProfile::Absent, FunctionProfile(F)};
  if (integerAt(*Header, 0) != MetadataVersion)
    return {StoredProfile::Unreadable, FunctionProfile(F)};
  if (integerAt(*Header, 1) != stampOf(F))
    return {StoredProfile::Stale, FunctionProfile(F)};

  FunctionProfile P(F);
  for (BasicBlock &BB : F) {
    std::optional<BlockCounts> Counts =
        decode(BB.getTerminator()->getMetadata(Kind), succ_size(&BB));
    if (!Counts)
      return {StoredProfile::Unreadable, FunctionProfile(F)};
    // In a block that ran, a select with nothing on it is a new one.
    bool Ran = !Counts->Executions.isExactZero() || !Counts->isSealed();
    P.at(BB) = std::move(*Counts);
    for (SelectInst &Select : countedSelects(BB))
      if (MDNode *Node = Select.getMetadata(Kind); Node || !Ran)
        if (std::optional<BlockCounts> Arms = decode(Node, 2))
          P.at(Select) = {Arms->Edges[0], Arms->Edges[1]};
  }
  // A terminator that was rebuilt has lost its counts, but its block did run.
  auto Reopen = [&](BasicBlock &BB) {
    if (BB.getTerminator()->getMetadata(Kind))
      return;
    P.erase(&BB);
    P.at(BB).Leaked = any_of(BB, mayLeak) ? Count::unknown() : Count::zero();
  };
  if (std::optional<Function::ProfileCount> Entry = F.getEntryCount();
      Entry && Entry->getCount() &&
      !F.front().getTerminator()->getMetadata(Kind)) {
    Reopen(F.front());
    P.at(F.front()).Executions = Count::estimated(Entry->getCount());
  }
  for (BasicBlock &BB : F)
    for (auto [Index, Succ] : enumerate(successors(&BB)))
      if (Count Taken = P.count(Edge{&BB, unsigned(Index)});
          Taken.isKnown() && !Taken.isExactZero())
        Reopen(*Succ);
  return {StoredProfile::Present, std::move(P)};
}

bool hasStoredCounts(const Function &F) { return F.hasMetadata(KindName); }

StringRef describe(StoredProfile::StateT State) {
  return State == StoredProfile::Stale
             ? "its CFG has changed since its counts were stored"
             : "its stored counts are malformed or of a newer version";
}

void storeProfile(const FunctionProfile &P) {
  Function &F = P.function();
  LLVMContext &Ctx = F.getContext();
  unsigned Kind = Ctx.getMDKindID(KindName);
  for (BasicBlock &BB : F) {
    BlockCounts Counts = P.counts(BB);
    MDNode *Node = encode(Ctx, Counts);
    BB.getTerminator()->setMetadata(Kind, Node);
    writeWeights(*BB.getTerminator(), Counts.Edges);
    for (SelectInst &Select : countedSelects(BB)) {
      BlockCounts Arms = asBlock(P.counts(Select));
      MDNode *Chosen = encode(Ctx, Arms);
      Select.setMetadata(Kind,
                         Node && !Chosen ? textNode(Ctx, "0 -> 0 0") : Chosen);
      writeWeights(Select, Arms.Edges);
    }
  }
  writeEntryCount(F, P.entryCount());
  auto Integer = [&](unsigned Bits, uint64_t Value) -> Metadata * {
    return ConstantAsMetadata::get(ConstantInt::get(Ctx, APInt(Bits, Value)));
  };
  F.setMetadata(Kind, MDNode::get(Ctx, {Integer(32, MetadataVersion),
                                        Integer(64, stampOf(F))}));
}

void dropStoredCounts(Function &F) { F.setMetadata(KindName, nullptr); }

void clearCounts(Instruction &I) {
  I.setMetadata(KindName, nullptr);
  if (hasBranchWeightMD(I) && !hasBranchWeightOrigin(I))
    I.setMetadata(LLVMContext::MD_prof, nullptr);
}

void clearProfile(Function &F) {
  unsigned Kind = F.getContext().getMDKindID(KindName);
  if (!F.getMetadata(Kind) && !F.getEntryCount())
    return;
  F.setMetadata(Kind, nullptr);
  F.setMetadata(LLVMContext::MD_prof, nullptr);
  for_each(instructions(F), clearCounts);
}

} // namespace flowkeep
