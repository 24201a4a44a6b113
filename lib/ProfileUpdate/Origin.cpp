#include "ProfileUpdate/Origin.h"
#include "ProfileUpdate/Sites.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Constants.h"

using namespace llvm;

namespace flowkeep {

constexpr StringRef KindName = "flowkeep.origin";

static MDNode *encode(LLVMContext &Ctx, ArrayRef<Origin::Site> Chain) {
  SmallVector<Metadata *, 4> Numbers;
  for (Origin::Site S : Chain)
    for (uint64_t N : {S.Function, S.Index})
      Numbers.push_back(
          ConstantAsMetadata::get(ConstantInt::get(Type::getInt64Ty(Ctx), N)));
  return MDNode::get(Ctx, Numbers);
}

void assignOrigins(const FunctionProfile &P) {
  if (P.entryCount().isExactZero())
    return;
  Function &F = P.function();
  unsigned Kind = F.getContext().getMDKindID(KindName);
  Origin::Site Next{F.getGUID(), 0};
  for (BasicBlock &BB : F) {
    bool Ran = !P.count(BB).isExactZero();
    for (Instruction &I : BB) {
      if (!isRealCall(I) && !(I.isTerminator() && I.getNumSuccessors() > 1))
        continue;
      I.setMetadata(Kind, Ran ? encode(F.getContext(), Next) : nullptr);
      ++Next.Index;
    }
  }
}

std::optional<Origin> originOf(const Instruction &I) {
  MDNode *Node = I.getMetadata(KindName);
  if (!Node)
    return std::nullopt;
  auto NumberAt = [&](unsigned Index) {
    return mdconst::dyn_extract_or_null<ConstantInt>(Node->getOperand(Index));
  };
  Origin Result;
  for (unsigned At = 0;
       At + 1 < Node->getNumOperands() && NumberAt(At) && NumberAt(At + 1);
       At += 2)
    Result.Chain.push_back(
        {NumberAt(At)->getLimitedValue(), NumberAt(At + 1)->getLimitedValue()});
  return Result.Chain.empty() ? std::nullopt : std::optional(Result);
}

std::optional<Origin> originOf(const Loop &L) {
  SmallVector<BasicBlock *, 4> Exiting;
  L.getExitingBlocks(Exiting);
  auto Rank = [](const Origin &O) {
    return std::pair(O.Chain.size(), O.Chain.front().Index);
  };
  std::optional<Origin> Best;
  for (BasicBlock *BB : Exiting)
    if (std::optional<Origin> Test = originOf(*BB->getTerminator());
        Test && (!Best || Rank(*Test) < Rank(*Best)))
      Best = Test;
  return Best;
}

void setOrigin(Instruction &I, const std::optional<Origin> &From) {
  I.setMetadata(KindName, From ? encode(I.getContext(), From->Chain) : nullptr);
}

} // namespace flowkeep
