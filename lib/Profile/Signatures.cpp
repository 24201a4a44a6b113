#include "Profile/Signatures.h"
#include "Profile/Sites.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace flowkeep {

bool belongsToUnit(const Function &F) {
  return F.hasLocalLinkage() ||
         GlobalValue::isInterposableLinkage(F.getLinkage());
}

/// Predicates and their constants, as text so that the checksum outlives LLVM's
/// numbering of them.
static void describeCondition(const Instruction &Terminator, raw_ostream &OS) {
  OS << Terminator.getOpcodeName();
  if (const auto *Switch = dyn_cast<SwitchInst>(&Terminator)) {
    for (auto Case : Switch->cases())
      OS << ' ' << Case.getCaseValue()->getValue();
  } else if (const auto *Branch = dyn_cast<BranchInst>(&Terminator);
             Branch && Branch->isConditional()) {
    if (const auto *Compare = dyn_cast<CmpInst>(Branch->getCondition())) {
      OS << CmpInst::getPredicateName(Compare->getPredicate());
      for (const Value *Operand : Compare->operand_values())
        if (const auto *Constant = dyn_cast<ConstantInt>(Operand))
          OS << ' ' << Constant->getValue();
    }
  }
}

/// Orders two values by what they are made of, so that an edit elsewhere leaves
/// the order as it is. Returns -1, 0 or 1.
static int compareValues(const Value *A, const Value *B, unsigned Depth) {
  auto Compare = [](const auto &X, const auto &Y) { return (Y < X) - (X < Y); };
  auto KindOf = [](const Value *V) {
    const auto *I = dyn_cast<Instruction>(V);
    return std::tuple(isa<Constant>(V), isa<GlobalValue>(V),
                      StringRef(I ? I->getOpcodeName() : ""));
  };
  if (int Order = A == B ? 0 : Compare(KindOf(A), KindOf(B)); Order || A == B)
    return Order;
  if (isa<Argument>(A) && isa<Argument>(B))
    return Compare(cast<Argument>(A)->getArgNo(),
                   cast<Argument>(B)->getArgNo());
  if (isa<GlobalValue>(A))
    return cast<GlobalValue>(A)->hasPrivateLinkage() ||
                   cast<GlobalValue>(B)->hasPrivateLinkage()
               ? 0
               : Compare(A->getName(), B->getName());
  if (isa<ConstantInt>(A) && isa<ConstantInt>(B))
    return Compare(cast<ConstantInt>(A)->getLimitedValue(),
                   cast<ConstantInt>(B)->getLimitedValue());
  const auto *First = dyn_cast<Instruction>(A),
             *Second = dyn_cast<Instruction>(B);
  if (isa<PHINode, AllocaInst>(A) && First->getParent() == Second->getParent())
    return First->comesBefore(Second) ? -1 : 1;
  if (!Depth || !isa<User>(A) || !isa<User>(B))
    return 0;
  // Phis of two blocks differ in how they start.
  constexpr size_t MaxOperands = 3;
  for (auto [Index, X, Y] :
       zip(seq(MaxOperands), cast<User>(A)->operand_values(),
           cast<User>(B)->operand_values()))
    if (int Order = compareValues(X, Y, Depth - 1))
      return Order;
  return 0;
}

/// Says which way round each comparison that decides \p V has its operands, and
/// so each difference or call that it compares.
static void describeOrder(const Value *V, unsigned Depth, raw_ostream &OS) {
  constexpr unsigned ValueDepth = 4;
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || !Depth ||
      !isa<CmpInst, BinaryOperator, SelectInst, CastInst, FreezeInst, CallInst>(
          I))
    return;
  const auto *Compare = dyn_cast<CmpInst>(I);
  if (Compare)
    OS << CmpInst::getPredicateName(Compare->getPredicate());
  if (Compare ? !Compare->isCommutative()
              : I->getOpcode() == Instruction::Sub ||
                    I->getOpcode() == Instruction::FSub ||
                    (isa<CallInst>(I) && cast<CallInst>(I)->arg_size() > 1))
    OS << compareValues(I->getOperand(0), I->getOperand(1), ValueDepth);
  if (!isa<CallInst>(I))
    for (const Value *Operand : I->operand_values())
      describeOrder(Operand, Compare ? std::min(Depth - 1, 1U) : Depth - 1, OS);
}

static uint32_t operandOrderOf(Function &F) {
  constexpr unsigned ConditionDepth = 4;
  SmallString<256> Text;
  raw_svector_ostream OS(Text);
  for (BasicBlock &BB : F) {
    for (SelectInst &Select : countedSelects(BB))
      describeOrder(Select.getCondition(), ConditionDepth, OS);
    if (auto *Branch = dyn_cast<BranchInst>(BB.getTerminator());
        Branch && Branch->isConditional())
      describeOrder(Branch->getCondition(), ConditionDepth, OS);
  }
  return Text.empty() ? 0 : uint32_t(xxh3_64bits(Text)) | 1;
}

Shape shapeOf(Function &F) {
  std::vector<unsigned> Position(F.getMaxBlockNumber());
  for (auto [Index, BB] : enumerate(F))
    Position[BB.getNumber()] = Index;

  Shape Result;
  SmallString<256> Tests;
  raw_svector_ostream OS(Tests);
  for (BasicBlock &BB : F) {
    Shape::Block &Block = Result.Blocks.emplace_back();
    for (BasicBlock *Succ : successors(&BB))
      Block.Successors.push_back(Position[Succ->getNumber()]);
    Block.Exits = isExit(BB);
    unsigned NumSelects = count_if(BB, isCountedSelect);
    Result.NumSelects += NumSelects;
    Tests.append(NumSelects, '?');
    describeCondition(*BB.getTerminator(), OS);
  }
  Result.Checksum = xxh3_64bits(Tests);
  Result.OperandOrder = operandOrderOf(F);
  return Result;
}

UnitName unitNameOf(const Module &M) {
  UnitName Name{M.getSourceFileName(), 0};
  for (const GlobalValue &GV : M.global_values())
    if (GV.hasExternalLinkage() && !GV.isDeclaration())
      Name.Fingerprint += xxh3_64bits(GV.getName());
  return Name;
}

/// Leaves out what an edit elsewhere would change: the names of values and of
/// string constants, and line numbers.
static void describe(const Instruction &I, raw_ostream &OS) {
  OS << I.getOpcodeName();
  if (const auto *Compare = dyn_cast<CmpInst>(&I))
    OS << CmpInst::getPredicateName(Compare->getPredicate());
  for (const Value *Operand : I.operand_values()) {
    if (const auto *Constant = dyn_cast<ConstantInt>(Operand))
      OS << ' ' << Constant->getValue();
    else if (const auto *GV = dyn_cast<GlobalValue>(Operand);
             GV && !GV->hasPrivateLinkage())
      OS << ' ' << GV->getName();
  }
}

unsigned lineOf(const Instruction &I) {
  const DILocation *Source = I.getDebugLoc();
  while (Source && Source->getInlinedAt())
    Source = Source->getInlinedAt();
  return Source ? Source->getLine() : 0;
}

Shape shapeWithSignatures(Function &F) {
  Shape CFG = shapeOf(F);
  if (const DISubprogram *Source = F.getSubprogram())
    CFG.File = Source->getFilename();
  for (BasicBlock &BB : F) {
    Shape::Signature &Own = CFG.Signatures.emplace_back();
    Own.Name = BB.getName();
    SmallString<256> Contents, Test;
    raw_svector_ostream OS(Contents), TestOS(Test);
    for (Instruction &I : make_range(BB.getFirstNonPHIIt(), BB.end())) {
      describe(I, OS);
      Own.Line = Own.Line ? Own.Line : lineOf(I);
      Own.NumSelects += isCountedSelect(I);
    }
    describeCondition(*BB.getTerminator(), TestOS);
    Own.Contents = xxh3_64bits(Contents);
    Own.Test = xxh3_64bits(Test);
  }
  return CFG;
}

FunctionName functionNameOf(const Function &F, const UnitName &Unit) {
  return {F.getName().str(),
          belongsToUnit(F) ? std::optional(Unit) : std::nullopt};
}

static std::pair<Value *, ValueKind> valueOf(Instruction &I) {
  if (auto *Switch = dyn_cast<SwitchInst>(&I))
    return {Switch->getCondition(), ValueKind::SwitchOperand};
  if (auto *Memory = dyn_cast<MemIntrinsic>(&I))
    return {Memory->getLength(), ValueKind::MemorySize};
  auto *Call = dyn_cast<CallBase>(&I);
  if (Call && Call->isIndirectCall())
    return {Call->getCalledOperand(), ValueKind::CallTarget};
  if (Call && Call->arg_size() == 3 &&
      is_contained({"memcmp", "bcmp"}, Call->getCalledOperand()->getName()))
    return {Call->getArgOperand(2), ValueKind::MemorySize};
  return {};
}

SmallVector<ProfiledValue, 1> profiledValues(BasicBlock &BB) {
  SmallVector<ProfiledValue, 1> Found;
  std::array<unsigned, 3> Seen{};
  for (Instruction &I : BB)
    if (auto [Operand, Kind] = valueOf(I);
        Operand && !isa<Constant>(Operand) &&
        Operand->getType()->getScalarSizeInBits() <= 64)
      Found.push_back({&I, Operand, Kind, Seen[size_t(Kind)]++});
  return Found;
}

} // namespace flowkeep
