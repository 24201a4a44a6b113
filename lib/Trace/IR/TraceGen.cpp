#include "Trace/IR/TraceGen.h"
#include "Instrument/Probes.h"
#include "Trace/IR/Accesses.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace flowkeep {

namespace {

struct Probe {
  /// It goes before this.
  Instruction *Point;
  SmallVector<Value *, 4> Words = {};
};

/// Gathers a function's accesses into groups.
class Grouper {
public:
  Grouper(Function &F, bool WithValues) {
    SmallVector<Instruction *> All(make_pointer_range(instructions(F)));
    for (auto [Position, I] : enumerate(All)) {
      Instruction *Point = recordingPoint(*I);
      for (const IRAccess &Access : accessesOf(*I, *Point, WithValues))
        add(*I, Position, *Point, Access);
      // Across a library call, the addresses would have to be spilled.
      IsOpen &= !leavesSequence(*I) && !isa<AnyMemIntrinsic>(I);
    }
  }

  std::vector<TraceGroup> Groups;
  std::vector<Probe> Probes;

private:
  void add(Instruction &I, unsigned Position, Instruction &Point,
           const IRAccess &Access) {
    size_t Needed = Access.Words.size();
    for (Value *Word : {Access.Base, Access.Length, Access.Condition})
      Needed += Word && !(IsOpen && is_contained(Probes.back().Words, Word));
    if (!std::exchange(IsOpen, true) ||
        Probes.back().Words.size() + Needed > FlowKeepMaxWords) {
      Probes.push_back({nullptr});
      Groups.emplace_back();
    }
    Probe &Own = Probes.back();
    Own.Point = &Point;
    auto Number = [&](Value *Word) -> unsigned {
      if (Word && !is_contained(Own.Words, Word))
        Own.Words.push_back(Word);
      return Word ? 1 + (find(Own.Words, Word) - Own.Words.begin()) : 0;
    };

    TraceSite Site = siteAt(*I.getFunction(), I.getDebugLoc());
    auto *Intrinsic = dyn_cast<IntrinsicInst>(&I);
    Site.Instruction =
        Intrinsic ? Intrinsic::getBaseName(Intrinsic->getIntrinsicID()).str()
                  : I.getOpcodeName();
    FlowKeepSite &Fields = Site.Fields;
    Fields.Position = Position;
    Fields.Kind = Access.Kind;
    Fields.IsWrite = Access.IsWrite;
    Fields.Offset = Access.Offset;
    Fields.Size = Access.Size;
    Fields.Base = Number(Access.Base);
    Fields.Length = Number(Access.Length);
    Fields.Condition = Number(Access.Condition);
    Fields.ConditionBit = Access.ConditionBit;
    Fields.Value = Access.Words.empty() ? 0 : 1 + Own.Words.size();
    append_range(Own.Words, Access.Words);
    Groups.back().Sites.push_back(std::move(Site));
    Groups.back().NumWords = Own.Words.size();
  }

  bool IsOpen = false;
};

class ProbeWriter : IRBuilder<> {
public:
  explicit ProbeWriter(Module &M)
      : IRBuilder<>(M.getContext()),
        IsX86((M.getTargetTriple().empty()
                   ? Triple(sys::getDefaultTargetTriple())
                   : M.getTargetTriple())
                  .isX86()) {}

  /// Returns what now ends the code before the probe.
  Instruction *insert(Instruction &Point, uint64_t Header,
                      ArrayRef<Value *> Words) {
    BasicBlock *Head = Point.getParent();
    BasicBlock *Rest = Head->splitBasicBlock(&Point, "trace.write");
    Function *F = Head->getParent();
    BasicBlock *Reserve = BasicBlock::Create(Context, "trace.reserve", F, Rest);
    BasicBlock *Full = BasicBlock::Create(Context, "trace.full", F);
    Head->getTerminator()->setSuccessor(0, Reserve);

    SetInsertPoint(&Point);
    SetInsertPoint(Full);
    callRuntime(*this, "__flowkeep_trace_refill_v1", getVoidTy(), {});
    CreateBr(Reserve);

    SetInsertPoint(Reserve);
    Value *Old = advanceCursor(8 * (1 + Words.size()));
    CreateCondBr(CreateIsNotNull(CreateAnd(Old, FlowKeepBufferBytes)), Full,
                 Rest, MDBuilder(Context).createUnlikelyBranchWeights());

    SetInsertPoint(Rest->begin());
    Value *Room = CreateIntToPtr(Old, getPtrTy());
    auto Write = [&](Value *Data, uint64_t Offset) {
      StoreInst *Store = CreateStore(Data, CreatePtrAdd(Room, getInt64(Offset)),
                                     /*isVolatile=*/true);
      Store->setNoSanitizeMetadata();
      return Store;
    };
    Write(getInt32(Lo_32(Header)), 0);
    for (auto [Index, Word] : enumerate(Words))
      Write(Word->getType()->isPointerTy()
                ? Word
                : CreateZExtOrTrunc(Word, getInt64Ty()),
            8 * (1 + Index));
    Write(getInt32(Hi_32(Header)), 4)->setAtomic(AtomicOrdering::Release);
    return Head->getTerminator();
  }

private:
  /// The compiler must not see the cursor's address. It would keep that across
  /// a call after which a fiber goes on in another thread.
  Value *advanceCursor(uint64_t Bytes) {
    if (!IsX86)
      return callRuntime(*this, "__flowkeep_trace_advance_v1", getInt64Ty(),
                         getInt64(Bytes));
    auto Assemble = [&](StringRef Text, StringRef Constraints,
                        ArrayRef<Value *> Operands) {
      SmallVector<Type *> Types(Operands.size(), getInt64Ty());
      CallInst *Call = CreateCall(
          InlineAsm::get(FunctionType::get(getInt64Ty(), Types, false), Text,
                         Constraints, /*hasSideEffects=*/!Operands.empty()),
          Operands);
      Call->setDoesNotThrow();
      Call->setNoSanitizeMetadata();
      return Call;
    };
    // The offset is the same in every thread. Only signals compete for the
    // cursor, so the addition needs no lock.
    CallInst *Offset =
        Assemble("movq __flowkeep_trace_cursor@GOTTPOFF(%rip), $0", "=r", {});
    Offset->setDoesNotAccessMemory();
    return Assemble("xaddq $0, %fs:($1)", "=r,r,0,~{flags}",
                    {Offset, getInt64(Bytes)});
  }

  bool IsX86;
};

} // namespace

Error traceModule(Module &M, const TraceGenOptions &Options) {
  if (Error E = checkTraceTarget(M.getTargetTriple()))
    return E;
  ExclusiveUses Exclusives = findExclusiveUses(M);
  std::optional<ProbeWriter> Writer;
  SmallVector<GlobalValue *> Tables;
  for (Function &F : M) {
    if (!Options.Filter.accepts(F) ||
        !canProbe(F, Exclusives, ExclusiveUse::None))
      continue;
    Grouper Found(F, Options.Values);
    if (Found.Groups.empty())
      continue;
    std::vector<uint64_t> Headers = addSiteTables(F, Found.Groups);
    Tables.push_back(&*std::prev(M.global_end()));
    if (!Writer)
      Writer.emplace(M);

    // From the end, so that each split moves little.
    Instruction *Later = nullptr, *BeforeLater = nullptr;
    for (Probe &P : Found.Probes)
      while (isa<AllocaInst>(P.Point))
        P.Point = P.Point->getNextNode();
    gatherAllocas(F);
    for (auto [P, Header] : reverse(zip(Found.Probes, Headers))) {
      BeforeLater = Writer->insert(P.Point == Later ? *BeforeLater : *P.Point,
                                   Header, P.Words);
      Later = P.Point;
    }
    admitSideEffects(F);
    // The linker keeps the table only as long as this function.
    F.removeFnAttr(Attribute::AlwaysInline);
    F.addFnAttr(Attribute::NoInline);
  }
  appendToCompilerUsed(M, Tables);
  return Error::success();
}

} // namespace flowkeep
