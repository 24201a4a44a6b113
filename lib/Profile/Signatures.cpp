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
