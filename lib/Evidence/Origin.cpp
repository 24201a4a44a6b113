#include "Evidence/Origin.h"
#include "Evidence/Tuning.h"
#include "Profile/Sites.h"
#include "llvm/IR/Constants.h"
#include <cmath>

using namespace llvm;

namespace flowkeep {

static Metadata *number(LLVMContext &Ctx, uint64_t N) {
  return ConstantAsMetadata::get(ConstantInt::get(Type::getInt64Ty(Ctx), N));
}

static std::optional<uint64_t> numberAt(const MDNode &Node, unsigned Index) {
  auto *N = mdconst::dyn_extract_or_null<ConstantInt>(Node.getOperand(Index));
  return N ? std::optional(N->getLimitedValue()) : std::nullopt;
}

unsigned originKind(LLVMContext &Ctx) {
  return Ctx.getMDKindID("flowkeep.origin");
}

InlineContext InlineContext::of(Metadata *Start) {
  auto *Node = dyn_cast_or_null<MDTuple>(Start);
  for (unsigned Depth = 0; Node && Depth != OriginTuning::MaxDepth; ++Depth) {
    if (Node->getNumOperands() == 1 && numberAt(*Node, 0))
      return InlineContext(cast<MDNode>(Start));
    if (Node->getNumOperands() != 3 || !numberAt(*Node, 0) ||
        !numberAt(*Node, 1))
      break;
    Node = dyn_cast_or_null<MDTuple>(Node->getOperand(2));
  }
  return {};
}

InlineContext InlineContext::of(const Function &F) {
  return F.hasMetadata() ? of(F.getMetadata(originKind(F.getContext())))
                         : InlineContext();
}

uint64_t InlineContext::function() const {
  return numberAt(*Node, 0).value_or(0);
}
unsigned InlineContext::call() const { return numberAt(*Node, 1).value_or(0); }

InlineContext InlineContext::caller() const {
  return InlineContext(Node->getNumOperands() == 1
                           ? nullptr
                           : cast<MDNode>(Node->getOperand(2)));
}

InlineContext InlineContext::root() const {
  InlineContext Outer = *this;
  while (Outer.caller())
    Outer = Outer.caller();
  return Outer;
}

InlineContext InlineContext::inlinedBy(InlineContext Into,
                                       unsigned Call) const {
  LLVMContext &Ctx = Node->getContext();
  return InlineContext(
      caller() ? MDNode::get(Ctx, {Node->getOperand(0), Node->getOperand(1),
                                   caller().inlinedBy(Into, Call).Node})
               : MDNode::get(
                     Ctx, {Node->getOperand(0), number(Ctx, Call), Into.Node}));
}

void Origin::rescale(double Before, Count Now) {
  auto Runs = double(Now.valueOr(0));
  IsExact = false;
  if (Now.isKnown() &&
      std::abs(Runs - Before) <= 0.5 + (OriginTuning::Tolerance * Before))
    return;
  IsFirm = false;
  if (Now.isKnown() && Before > 0)
    Share *= float(Runs / Before);
}

void assignOrigins(const FunctionProfile &P, uint64_t FunctionId) {
  if (P.entryCount().isExactZero())
    return;
  Function &F = P.function();
  InlineContext Own(
      MDNode::get(F.getContext(), number(F.getContext(), FunctionId)));
  F.setMetadata(originKind(F.getContext()), Own.node());
  unsigned NextCall = 0, NextEdge = 0;
  auto Whole = [&](bool Ran, unsigned Index) {
    Origin O{Ran ? Own : InlineContext(), Index};
    O.IsExact = true;
    return O;
  };
  for (BasicBlock &BB : F) {
    BlockCounts Counts = P.counts(BB);
    bool Ran = !Counts.Executions.isExactZero();
    for (Instruction &Call : make_filter_range(BB, isRealCall))
      setOrigins(Call, Whole(Ran, NextCall++));
    Origins BySuccessor;
    for (Count Taken : Counts.Edges)
      BySuccessor.push_back(Whole(!Taken.isExactZero(), NextEdge++));
    if (BySuccessor.size() > 1 && !isa<CallBase>(BB.getTerminator()))
      setOrigins(*BB.getTerminator(), BySuccessor);
  }
}

// Each origin is four operands: its inline context, its index, its trips, and
// its share, whose sign says whether it is firm. The bit above says whether it
// is exact.
constexpr unsigned OriginSize = 4;

Origins originsOf(const MDNode *Node) {
  Origins All;
  for (unsigned At = 0; Node && At + OriginSize <= Node->getNumOperands();
       At += OriginSize) {
    Origin &O = All.emplace_back();
    std::optional<uint64_t> Index = numberAt(*Node, At + 1),
                            Trips = numberAt(*Node, At + 2),
                            Bits = numberAt(*Node, At + 3);
    if (!Index || !Trips || !Bits)
      continue;
    if (auto Share = bit_cast<float>(uint32_t(*Bits)); std::isfinite(Share))
      O = {InlineContext::of(Node->getOperand(At)),
           unsigned(*Index),
           Lo_32(*Trips),
           ~Hi_32(*Trips),
           std::abs(Share),
           !std::signbit(Share),
           (Hi_32(*Bits) & 1) != 0};
  }
  return All;
}

Origins originsOf(const Instruction &I) {
  if (!I.hasMetadataOtherThanDebugLoc())
    return {};
  Origins All = originsOf(I.getMetadata(originKind(I.getContext())));
  if (All.size() !=
      (isa<CallBase>(I) || !I.isTerminator() ? 1 : I.getNumSuccessors()))
    All.clear();
  return All;
}

MDNode *nodeOf(LLVMContext &Ctx, ArrayRef<Origin> All) {
  if (none_of(All, [](const Origin &O) { return bool(O.In); }))
    return nullptr;
  SmallVector<Metadata *, 2 * OriginSize> Operands;
  for (const Origin &O : All)
    if (O.In)
      append_values(
          Operands, O.In.node(), number(Ctx, O.Index),
          number(Ctx, Make_64(~O.EndTrip, O.FirstTrip)),
          number(Ctx, Make_64(O.IsExact, bit_cast<uint32_t>(
                                             O.IsFirm ? O.Share : -O.Share))));
    else
      Operands.append(OriginSize, nullptr);
  return MDNode::get(Ctx, Operands);
}

void setOrigins(Instruction &I, ArrayRef<Origin> New) {
  I.setMetadata(originKind(I.getContext()), nodeOf(I.getContext(), New));
}

void demoteOrigins(Instruction &I) {
  Origins All = originsOf(I);
  if (none_of(All, std::mem_fn(&Origin::IsExact)))
    return;
  for (Origin &O : All)
    O.IsExact = false;
  setOrigins(I, All);
}

bool extendOrigins(Instruction &I, const Origin &Call) {
  Origins All = originsOf(I);
  InlineContext Body = Call.In ? Call.In.root() : InlineContext();
  bool Changed = false;
  for (Origin &O : All)
    if (O.In && !(O.In.root() == Body)) {
      O.In = Body ? O.In.inlinedBy(Call.In, Call.Index) : InlineContext();
      O.Share *= Call.Share;
      O.IsFirm &= Call.IsFirm;
      O.IsExact &= Call.IsExact;
      Changed = true;
    }
  if (Changed)
    setOrigins(I, All);
  return Changed;
}

} // namespace flowkeep
