#include "Load/Stock/Counters.h"
#include "Profile/Sites.h"
#include "llvm/Analysis/IndirectCallVisitor.h"
#include "llvm/Analysis/PostDominators.h"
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
  explicit TreeNode(uint32_t /*Index*/) {}

  TreeNode *Group = this;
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

std::vector<Instruction *> findSizedCalls(Function &F,
                                          const TargetLibraryInfo &TLI) {
  std::vector<Instruction *> Calls;
  for (Instruction &I : instructions(F))
    if (hasProfiledSize(I, TLI))
      Calls.push_back(&I);
  return Calls;
}

template <typename T> static uint64_t checksumOf(ArrayRef<T> Words) {
  JamCRC Sum;
  Sum.update({reinterpret_cast<const uint8_t *>(Words.data()),
              Words.size() * sizeof(T)});
  return Sum.getCRC();
}

uint64_t stockHashOf(Function &F, const TargetLibraryInfo &TLI, bool IsCS) {
  constexpr unsigned SizesShift = 28;
  // Blocks are numbered as the edges meet them, after the outside. An edge also
  // enters the function, and one leaves each block that has no successor.
  std::vector<uint32_t> Numbers(F.getMaxBlockNumber());
  uint32_t NumNodes = 1;
  auto NumberOf = [&](const BasicBlock &BB) {
    uint32_t &Number = Numbers[BB.getNumber()];
    return Number ? Number : Number = NumNodes++;
  };
  SmallVector<support::ulittle32_t, 64> Successors;
  uint64_t NumEdges = 1;
  for (BasicBlock &BB : F) {
    NumberOf(BB);
    NumEdges += std::max(succ_size(&BB), 1U);
    for (BasicBlock *Succ : successors(&BB))
      Successors.emplace_back(NumberOf(*Succ));
  }
  // LLVM looks no further than an entry block that is also an exit.
  if (succ_empty(&F.front()))
    NumEdges = 2;
  SmallVector<support::ulittle64_t, 4> Sizes;
  Sizes.emplace_back(count_if(instructions(F), isCountedSelect));
  Sizes.emplace_back(IsCS ? 0 : findIndirectCalls(F).size());
  Sizes.emplace_back(findSizedCalls(F, TLI).size());
  Sizes.emplace_back(NumEdges);
  uint64_t Hash = ((checksumOf(ArrayRef(Sizes)) << SizesShift) +
                   checksumOf(ArrayRef(Successors))) &
                  NamedInstrProfRecord::FUNC_HASH_MASK;
  if (IsCS)
    NamedInstrProfRecord::setCSFlagInHash(Hash);
  return Hash;
}

std::vector<StockCounter> placeCounters(Function &F,
                                        FunctionAnalysisManager &FAM,
                                        bool CountsEntry, bool CountsLoops) {
  Tree Edges(F, CountsEntry, CountsLoops,
             &FAM.getResult<BranchProbabilityAnalysis>(F),
             &FAM.getResult<BlockFrequencyAnalysis>(F),
             &FAM.getResult<LoopAnalysis>(F));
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

bool hasIndirectBranch(const Function &F) {
  return any_of(F, [](const BasicBlock &BB) {
    return isa<IndirectBrInst>(BB.getTerminator());
  });
}

void splitAsStock(Function &F, FunctionAnalysisManager &FAM) {
  if (hasIndirectBranch(F))
    SplitIndirectBrCriticalEdges(F, /*IgnoreBlocksWithoutPHI=*/false,
                                 &FAM.getResult<BranchProbabilityAnalysis>(F),
                                 &FAM.getResult<BlockFrequencyAnalysis>(F));
}

static FunctionCounters match(Function &F, FunctionAnalysisManager &FAM,
                              IndexedInstrProfReader &Reader, bool IsCS) {
  splitAsStock(F, FAM);
  if (F.hasFnAttribute(Attribute::NoProfile) ||
      F.hasFnAttribute(Attribute::SkipProfile) ||
      F.hasFnAttribute(Attribute::Naked))
    return {&F, FunctionCounters::Uncounted};

  uint64_t Hash = stockHashOf(F, FAM.getResult<TargetLibraryAnalysis>(F), IsCS);
  Expected<NamedInstrProfRecord> Record =
      Reader.getInstrProfRecord(getIRPGOFuncName(F), Hash, getPGOFuncName(F));
  if (!Record) {
    bool IsAbsent = InstrProfError::take(Record.takeError()).first ==
                    instrprof_error::unknown_function;
    if (F.hasAvailableExternallyLinkage())
      return {&F, FunctionCounters::Uncounted};
    return {&F,
            IsAbsent ? FunctionCounters::Absent : FunctionCounters::Differs};
  }
  bool Ran = any_of(Record->Counts, [](uint64_t N) { return N != 0; });
  if (Record->getCountPseudoKind() != InstrProfRecord::NotPseudo ||
      (!Ran && ranInAnotherForm(F, Reader, Hash)))
    return {&F, FunctionCounters::Uncounted};

  FunctionCounters Found{&F, FunctionCounters::Fits, {}, {}, Hash};
  for (BasicBlock &BB : F)
    for (SelectInst &Select : countedSelects(BB))
      Found.Selects.emplace_back(&Select, 0);
  if (Ran) {
    Found.Counters = placeCounters(F, FAM, Reader.instrEntryBBEnabled(),
                                   Reader.instrLoopEntriesEnabled());
    // Kept for a whole module, these take much memory. After a split they are
    // not what they would be afresh, and LLVM's loader must see the same.
    if (!hasIndirectBranch(F))
      FAM.invalidate(F, PreservedAnalyses::all()
                            .abandon<BlockFrequencyAnalysis>()
                            .abandon<BranchProbabilityAnalysis>()
                            .abandon<PostDominatorTreeAnalysis>());
    if (Record->Counts.size() != Found.Counters.size() + Found.Selects.size())
      return {&F, FunctionCounters::Differs};
    const uint64_t *Next = Record->Counts.data();
    for (StockCounter &Counter : Found.Counters)
      Counter.Value = *Next++;
    for (uint64_t &Chosen : make_second_range(Found.Selects))
      Chosen = *Next++;
  } else {
    // Most functions never ran, and finding where their zeros lie is costly.
    Found.Counters.push_back({&F.front(), std::nullopt, 0});
    Found.Trust = FunctionCounters::Derived;
  }
  if (F.hasAvailableExternallyLinkage() || F.isPresplitCoroutine())
    Found.Trust = FunctionCounters::Approximate;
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
