#include "ProfileUpdate/Stock/Counters.h"
#include "ProfileUpdate/Sites.h"
#include "llvm/Analysis/IndirectCallVisitor.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/ProfileData/InstrProfReader.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/Endian.h"
#include "llvm/Transforms/Instrumentation/CFGMST.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace flowkeep {
namespace {

/// What CFGMST asks of an edge. A null end is the outside of the function.
struct TreeEdge {
  TreeEdge(BasicBlock *From, BasicBlock *To, uint64_t Weight)
      : SrcBB(From), DestBB(To), Weight(Weight) {}

  BasicBlock *SrcBB;
  BasicBlock *DestBB;
  uint64_t Weight;
  bool InMST = false;
  bool Removed = false;
  bool IsCritical = false;
};

struct TreeNode {
  explicit TreeNode(uint32_t Index) : Index(Index) {}

  TreeNode *Group = this;
  uint32_t Index;
  uint32_t Rank = 0;
};

using Tree = CFGMST<TreeEdge, TreeNode>;

} // namespace

bool FunctionCounters::ran() const {
  return any_of(Counters, [](const StockCounter &C) { return C.Value != 0; });
}

/// Whether LLVM profiles the size that \p I is given.
static bool hasProfiledSize(const Instruction &I,
                            const TargetLibraryInfo &TLI) {
  if (const auto *Memory = dyn_cast<MemIntrinsic>(&I))
    return !isa<ConstantInt>(Memory->getLength());
  const auto *Call = dyn_cast<CallInst>(&I);
  LibFunc Known = NotLibFunc;
  return Call && TLI.getLibFunc(*Call, Known) &&
         is_contained({LibFunc_memcmp, LibFunc_bcmp}, Known) &&
         !isa<ConstantInt>(Call->getArgOperand(2));
}

template <typename T> static void addTo(JamCRC &Sum, T Value) {
  std::array<uint8_t, sizeof(T)> Bytes{};
  support::endian::write(Bytes.data(), Value, endianness::little);
  Sum.update(Bytes);
}

/// The hash under which LLVM files the counters of \p F.
static uint64_t hashOf(Function &F, const Tree &Edges,
                       const TargetLibraryInfo &TLI, bool IsCS) {
  constexpr unsigned SizesShift = 28;
  JamCRC Successors, Sizes;
  for (BasicBlock &BB : F)
    for (BasicBlock *Succ : successors(&BB))
      addTo<uint32_t>(Successors, Edges.getBBInfo(Succ).Index);
  addTo<uint64_t>(Sizes, count_if(instructions(F), isCountedSelect));
  addTo<uint64_t>(Sizes, IsCS ? 0 : findIndirectCalls(F).size());
  addTo<uint64_t>(Sizes, count_if(instructions(F), [&](const Instruction &I) {
                    return hasProfiledSize(I, TLI);
                  }));
  addTo<uint64_t>(Sizes, Edges.numEdges());
  uint64_t Hash =
      ((uint64_t(Sizes.getCRC()) << SizesShift) + Successors.getCRC()) &
      NamedInstrProfRecord::FUNC_HASH_MASK;
  if (IsCS)
    NamedInstrProfRecord::setCSFlagInHash(Hash);
  return Hash;
}

/// In the order of the profile's numbers. LLVM leaves out a counter that it
/// has no place for.
static std::vector<StockCounter> placeCounters(const Tree &Edges) {
  std::vector<StockCounter> Counters;
  // LLVM splits the first edge that still joins two blocks.
  DenseMap<std::pair<BasicBlock *, BasicBlock *>, unsigned> NextEdge;
  for (const TreeEdge &E : make_pointee_range(Edges.allEdges())) {
    if (E.InMST || E.Removed)
      continue;
    if (!E.IsCritical) {
      bool IsInSource = E.SrcBB && (!E.DestBB || succ_size(E.SrcBB) == 1);
      BasicBlock *BB = IsInSource ? E.SrcBB : E.DestBB;
      if (BB->getFirstInsertionPt() != BB->end())
        Counters.push_back({BB, std::nullopt});
      continue;
    }
    const Instruction &Branch = *E.SrcBB->getTerminator();
    if (isa<IndirectBrInst>(Branch) || E.DestBB->isEHPad())
      continue;
    unsigned &Index = NextEdge[{E.SrcBB, E.DestBB}];
    while (Branch.getSuccessor(Index) != E.DestBB)
      ++Index;
    Counters.push_back({E.SrcBB, Index++});
  }
  return Counters;
}

/// The linker keeps one form of an inline function, and the counters of the
/// others stay zero although the function ran.
static bool ranInAnotherForm(const Function &F, IndexedInstrProfReader &Reader,
                             uint64_t Hash) {
  uint64_t Largest = 0;
  if (F.isWeakForLinker())
    consumeError(Reader
                     .getInstrProfRecord(getIRPGOFuncName(F), Hash ^ 1,
                                         getPGOFuncName(F), &Largest)
                     .takeError());
  return Largest != 0;
}

static FunctionCounters match(Function &F, FunctionAnalysisManager &FAM,
                              IndexedInstrProfReader &Reader, bool IsCS) {
  auto &Odds = FAM.getResult<BranchProbabilityAnalysis>(F);
  auto &Frequencies = FAM.getResult<BlockFrequencyAnalysis>(F);
  auto &Loops = FAM.getResult<LoopAnalysis>(F);
  SplitIndirectBrCriticalEdges(F, /*IgnoreBlocksWithoutPHI=*/false, &Odds,
                               &Frequencies);
  Tree Edges(F, Reader.instrEntryBBEnabled(), Reader.instrLoopEntriesEnabled(),
             &Odds, &Frequencies, &Loops);
  uint64_t Hash =
      hashOf(F, Edges, FAM.getResult<TargetLibraryAnalysis>(F), IsCS);

  // The body that ran is elsewhere, or a part of its flow is not in the CFG.
  if (F.hasAvailableExternallyLinkage() || F.isPresplitCoroutine() ||
      F.hasFnAttribute(Attribute::NoProfile) ||
      F.hasFnAttribute(Attribute::SkipProfile) ||
      F.hasFnAttribute(Attribute::Naked))
    return {&F, FunctionCounters::Uncounted};

  Expected<NamedInstrProfRecord> Record =
      Reader.getInstrProfRecord(getIRPGOFuncName(F), Hash, getPGOFuncName(F));
  if (!Record)
    return {&F, InstrProfError::take(Record.takeError()).first ==
                        instrprof_error::unknown_function
                    ? FunctionCounters::Absent
                    : FunctionCounters::Differs};
  if (Record->getCountPseudoKind() != InstrProfRecord::NotPseudo)
    return {&F, FunctionCounters::Uncounted};

  FunctionCounters Found{&F, FunctionCounters::Fits, placeCounters(Edges)};
  for (BasicBlock &BB : F)
    for (SelectInst &Select : countedSelects(BB))
      Found.Selects.emplace_back(&Select, 0);
  if (Record->Counts.size() != Found.Counters.size() + Found.Selects.size())
    return {&F, FunctionCounters::Differs};
  const uint64_t *Next = Record->Counts.data();
  for (StockCounter &Counter : Found.Counters)
    Counter.Value = *Next++;
  for (uint64_t &Chosen : make_second_range(Found.Selects))
    Chosen = *Next++;
  if (!Found.ran() && ranInAnotherForm(F, Reader, Hash))
    return {&F, FunctionCounters::Uncounted};
  return Found;
}

std::vector<FunctionCounters> matchCounters(Module &M,
                                            FunctionAnalysisManager &FAM,
                                            const IndexedProfile &Profile,
                                            bool IsCS) {
  std::vector<FunctionCounters> All;
  for (Function &F : M)
    if (!F.isDeclaration())
      All.push_back(match(F, FAM, Profile.reader(), IsCS));
  return All;
}

} // namespace flowkeep
