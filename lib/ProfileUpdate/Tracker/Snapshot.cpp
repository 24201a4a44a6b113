#include "ProfileUpdate/Tracker/Snapshot.h"
#include "Profile/Leaks.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace flowkeep {

TagPool::TagPool(LLVMContext &Ctx, unsigned Owner)
    : Kind(Ctx.getMDKindID("flowkeep.site")), Owner(Owner) {}

TagPool::Tag TagPool::read(const Instruction &I) const {
  MDNode *Node = I.getMetadata(Kind);
  if (!Node || Node->getNumOperands() != 2)
    return {};
  auto NumberAt = [&](unsigned Index) {
    auto *N =
        mdconst::dyn_extract_or_null<ConstantInt>(Node->getOperand(Index));
    return N ? unsigned(N->getLimitedValue(NoIndex)) : NoIndex;
  };
  return {NumberAt(0), NumberAt(1)};
}

void TagPool::write(Instruction &I, unsigned Site) {
  // Constants are never freed, so all functions share the same few.
  auto Number = [&](uint64_t N) -> Metadata * {
    return ConstantAsMetadata::get(
        ConstantInt::get(Type::getInt32Ty(I.getContext()), N));
  };
  while (Nodes.size() <= Site)
    Nodes.push_back(
        MDNode::get(I.getContext(), {Number(Owner), Number(Nodes.size())}));
  if (I.getMetadata(Kind) != Nodes[Site])
    I.setMetadata(Kind, Nodes[Site]);
}

void TagPool::strip(Function &F) const {
  for (Instruction &I : instructions(F))
    if (I.hasMetadataOtherThanDebugLoc())
      I.setMetadata(Kind, nullptr);
}

uint64_t kindOf(const Instruction &I) {
  // By name, since a function is replaced when its signature changes.
  if (const auto *Call = dyn_cast<CallBase>(&I);
      Call && Call->getCalledFunction())
    return xxh3_64bits(Call->getCalledFunction()->getName()) >> 1;
  return isa<CallBase>(I) ? Instruction::Call : I.getOpcode();
}

Value *conditionOf(const Instruction &I) {
  return isa<SelectInst>(I) ||
                 (isa<BranchInst, SwitchInst, IndirectBrInst>(I) &&
                  isConditionalBranch(I))
             ? I.getOperand(0)
             : nullptr;
}

unsigned jumpOf(const BasicBlock &BB) {
  const Instruction &Last = *BB.getTerminator();
  switch (Last.getNumSuccessors()) {
  case 0:
    return isa<UnreachableInst>(Last) ? Nowhere : ToExit;
  case 1:
    return Last.getSuccessor(0) == &BB ? Nowhere
                                       : Last.getSuccessor(0)->getNumber();
  default:
    return BB.getNumber();
  }
}

uint64_t fingerprintOf(const BasicBlock &BB) {
  constexpr uint64_t Odd = 0x9E3779B97F4A7C15;
  auto Hash = reinterpret_cast<uintptr_t>(&BB);
  auto AddOperands = [&](const Instruction &I) {
    for (const Value *Operand : I.operand_values())
      Hash =
          rotl<uint64_t>(Hash + reinterpret_cast<uintptr_t>(Operand), 29) * Odd;
  };
  const Instruction &Last = BB.back();
  AddOperands(Last);
  if (isa<BranchInst>(Last))
    if (const auto *Compare = dyn_cast<CmpInst>(Last.getOperand(0))) {
      Hash += Compare->getPredicate();
      AddOperands(*Compare);
    }
  return Hash;
}

uint64_t fingerprintOf(const Function &F) {
  uint64_t Hash = 0;
  for (const BasicBlock &BB : F)
    Hash += fingerprintOf(BB);
  return Hash;
}

uintptr_t joinOf(const BasicBlock &BB) {
  if (!BB.hasNPredecessorsOrMore(2))
    return 0;
  uintptr_t Hash = 1;
  for (const PHINode &Phi : BB.phis())
    for (const Value *Incoming : Phi.incoming_values())
      Hash += hash_value(Incoming) << 1;
  return Hash;
}

std::vector<unsigned> findNextBranches(const Function &F) {
  std::vector<unsigned> Jumps(F.getMaxBlockNumber()),
      Next(Jumps.size(), NoIndex);
  for (const BasicBlock &BB : F)
    Jumps[BB.getNumber()] = jumpOf(BB);
  SmallVector<unsigned, 8> Path;
  for (const BasicBlock &BB : F) {
    unsigned At = BB.getNumber();
    // Blocks on the path read as `Nowhere`, which ends an endless loop.
    for (; At < Nowhere && Next[At] == NoIndex && Jumps[At] != At;
         At = Jumps[At]) {
      Next[At] = Nowhere;
      Path.push_back(At);
    }
    if (At < Nowhere && Next[At] == NoIndex)
      Next[At] = At;
    for (unsigned Block : Path)
      Next[Block] = At < Nowhere ? Next[At] : At;
    Path.clear();
  }
  return Next;
}

std::optional<bool> Decision::polarityOf(const Value *V) const {
  using namespace PatternMatch;
  if (const Value *Inner = nullptr; V && V != Condition &&
                                    V->getType()->isIntegerTy(1) &&
                                    match(V, m_Not(m_Value(Inner))))
    if (std::optional<bool> Own = polarityOf(Inner))
      return !*Own;
  if (!V || V != Condition || isa<Constant>(V))
    return std::nullopt;
  const auto *Compare = dyn_cast<CmpInst>(V);
  if (!Compare || Compare->getPredicate() == Predicate)
    return true;
  return Compare->getInversePredicate() == Predicate ? std::optional(false)
                                                     : std::nullopt;
}

static Decision decisionOf(Instruction &I, SmallVector<Count, 2> BySuccessor) {
  Value *Condition = conditionOf(I);
  auto *Definition = dyn_cast_or_null<Instruction>(Condition);
  auto *Compare = dyn_cast_or_null<CmpInst>(Condition);
  return {isa_and_present<Constant>(Condition) ? nullptr : Condition,
          Compare ? Compare->getPredicate() : CmpInst::BAD_ICMP_PREDICATE,
          Definition && Definition->getParent() == I.getParent(),
          I.getParent()->getNumber(),
          std::move(BySuccessor),
          I.getMetadata(LLVMContext::MD_prof)};
}

static OldBranch branchOf(Instruction &I, const BlockCounts &Counts) {
  OldBranch T{decisionOf(I, Counts.Edges), {}, nullptr, {}};
  for (BasicBlock *Succ : successors(&I))
    T.Successors.push_back(Succ->getNumber());
  T.Likeness.first =
      std::min(T.Predicate, T.Predicate == CmpInst::BAD_ICMP_PREDICATE
                                ? T.Predicate
                                : CmpInst::getInversePredicate(T.Predicate));
  if (auto *Compare = dyn_cast_or_null<CmpInst>(T.Condition))
    T.Likeness.second = dyn_cast<ConstantData>(Compare->getOperand(1));
  if (MDNode *Loop = I.getMetadata(LLVMContext::MD_loop))
    T.WasPeeled = findOptionMDForLoopID(Loop, "llvm.loop.peeled.count");
  if (auto *Switch = dyn_cast<SwitchInst>(&I)) {
    T.Compared = T.Condition;
    T.Constants.push_back(nullptr);
    for (auto Case : Switch->cases())
      T.Constants.push_back(Case.getCaseValue());
  } else if (auto *Compare = dyn_cast_or_null<ICmpInst>(T.Condition);
             Compare && Compare->isEquality()) {
    if (auto *Constant = dyn_cast<ConstantInt>(Compare->getOperand(1))) {
      T.Compared = Compare->getOperand(0);
      T.Constants = {nullptr, nullptr};
      T.Constants[Compare->getPredicate() == ICmpInst::ICMP_NE] = Constant;
    }
  }
  return T;
}

Firmness firmnessOf(MemoryEffects Effects) {
  if (Effects.onlyReadsMemory())
    return Firmness::None;
  // A call that reads nothing does the same each time, so once may be enough.
  return Effects.onlyWritesMemory() ||
                 Effects.getWithoutLoc(IRMemLocation::ArgMem).onlyReadsMemory()
             ? Firmness::Weak
             : Firmness::Firm;
}

static Firmness firmnessOf(const CallBase &Call, Count Runs) {
  return Runs.isExactZero() || Call.hasFnAttr(Attribute::AllocKind)
             ? Firmness::None
             : firmnessOf(Call.getMemoryEffects());
}

static Function *definedCalleeOf(const CallBase &Call) {
  Function *Callee = Call.getCalledFunction();
  return Callee && !Callee->isDeclaration() ? Callee : nullptr;
}

static Site siteOf(Instruction &I, const FunctionProfile &P,
                   const BlockCounts &Counts, bool IsLeakFree) {
  Site S{I.getParent()->getNumber(), NoIndex,
         IsLeakFree ? Counts.Executions : P.count(I), kindOf(I), nullptr};
  S.IsLeakFree = !Counts.Leaked.valueOr(1) && !Counts.Gained.valueOr(1);
  if (isa<StoreInst>(I))
    S.Hold = I.isVolatile() ? Firmness::Firm : Firmness::Weak;
  if (MDNode *Prof = isa<CallBase>(I) && I.hasMetadataOtherThanDebugLoc()
                         ? I.getMetadata(LLVMContext::MD_prof)
                         : nullptr;
      isValueProfileMD(Prof))
    S.Values = Prof;
  if (isRealCall(I)) {
    auto &Call = cast<CallBase>(I);
    S.IsCall = true;
    S.Callee = definedCalleeOf(Call);
    S.Hold = firmnessOf(Call, S.Runs);
  }
  if (!IsLeakFree && mayLeak(I)) {
    // Among several calls, a gain may hide a leak.
    bool MayGain =
        !Counts.Gained.isExactZero() || any_of(*I.getParent(), returnsTwice);
    bool IsAlone = MayGain && count_if(*I.getParent(), mayLeak) == 1;
    S.Leaks = !IsAlone || !Counts.Leaked.isExactZero();
    S.Gains = MayGain && !(IsAlone && Counts.Gained.isExactZero());
    S.MaySkipPad = S.Leaks && isa<InvokeInst>(I) &&
                   !landsEveryException(cast<InvokeInst>(I));
    S.Gained = returnsTwice(I) ? Counts.Gained.valueOr(0) : 0;
  }
  return S;
}

Snapshot::Snapshot(FunctionProfile &P, TagPool &Tags) : Calls(P.entryCount()) {
  Function &F = P.function();
  Fingerprint = fingerprintOf(F);
  IsCoroutine = F.isPresplitCoroutine();
  Body = InlineContext::of(F);
  unsigned OriginKind = Body ? originKind(F.getContext()) : 0;
  Epoch = F.getBlockNumberEpoch();
  EntryBlock = F.getEntryBlock().getNumber();
  NextBranches = findNextBranches(F);
  Jumps.assign(NextBranches.size(), NoIndex);
  BranchOfBlock = Jumps;
  Joins.resize(Jumps.size());
  Branches.reserve(count_if(
      F, [](BasicBlock &BB) { return isConditionalBranch(BB.back()); }));
  Sites.reserve(Tags.size());
  for (BasicBlock &BB : F) {
    ++NumBlocks;
    Jumps[BB.getNumber()] = jumpOf(BB);
    Joins[BB.getNumber()] = joinOf(BB);
    const BlockCounts &Counts = P.at(BB);
    AllRuns = SaturatingAdd(AllRuns, Counts.Executions.valueOr(0));
    bool IsLeakFree = Counts.isSealed() && (Counts.Executions.isExactZero() ||
                                            none_of(BB, returnsTwice));
    LoopsForEver |= !IsLeakFree && !succ_empty(&BB) && none_of(BB, mayLeak);
    for (Instruction &I : BB) {
      if (isCountedSelect(I)) {
        auto [True, False] = P.counts(cast<SelectInst>(I));
        Selects.emplace_back(&I, decisionOf(I, {True, False}));
      } else if (isSite(I)) {
        Tags.write(I, Sites.size());
        Sites.push_back(siteOf(I, P, Counts, IsLeakFree));
        Sites.back().Origin = Body ? I.getMetadata(OriginKind) : nullptr;
      }
    }
    if (isConditionalBranch(*BB.getTerminator())) {
      Sites.back().BranchIndex = BranchOfBlock[BB.getNumber()] =
          Branches.size();
      Branches.push_back(branchOf(*BB.getTerminator(), Counts));
      Branches.back().Origin =
          Sites.back().IsCall ? nullptr : Sites.back().Origin;
    }
  }
}

static bool decidesAsBefore(const Instruction &I, const Decision &Old) {
  Value *Condition = conditionOf(I);
  auto *Definition = dyn_cast_or_null<Instruction>(Condition);
  return Old.Block == I.getParent()->getNumber() &&
         Old.Weights == I.getMetadata(LLVMContext::MD_prof) &&
         (!Condition || Old.polarityOf(Condition) == true) &&
         Old.IsLocal ==
             (Definition && Definition->getParent() == I.getParent());
}

bool Snapshot::describes(Function &F, const TagPool &Tags) const {
  if (F.getBlockNumberEpoch() != Epoch || fingerprintOf(F) != Fingerprint ||
      F.front().getNumber() != EntryBlock)
    return false;
  size_t NumSites = 0, NumSelects = 0;
  auto IsNextSelect = [&](Instruction &I) {
    size_t Index = NumSelects++;
    return Index != Selects.size() && Selects[Index].first == &I &&
           decidesAsBefore(I, Selects[Index].second);
  };
  auto IsNextSite = [&](Instruction &I) {
    TagPool::Tag Tag = Tags.read(I);
    if (Tag.Owner != Tags.owner() || Tag.Site != NumSites++ ||
        Tag.Site >= Sites.size())
      return false;
    const Site &Old = Sites[Tag.Site];
    if (auto *Call = dyn_cast<CallBase>(&I);
        Call && Old.IsCall &&
        (Old.Callee != definedCalleeOf(*Call) ||
         Old.Hold != firmnessOf(*Call, Old.Runs)))
      return false;
    return Old.Block == I.getParent()->getNumber() && Old.Kind == kindOf(I) &&
           (Old.BranchIndex == NoIndex ||
            decidesAsBefore(I, Branches[Old.BranchIndex]));
  };
  for (BasicBlock &BB : F) {
    if (!hadBlock(BB.getNumber()) || Joins[BB.getNumber()] != joinOf(BB))
      return false;
    for (Instruction &I : BB)
      if (isCountedSelect(I) ? !IsNextSelect(I) : isSite(I) && !IsNextSite(I))
        return false;
  }
  return NumSites == Sites.size() && NumSelects == Selects.size();
}

} // namespace flowkeep
