#include "Instrument/Exclusives.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace flowkeep {

ExclusiveRole exclusiveRoleOf(StringRef Assembly) {
  SmallVector<StringRef> Words;
  SplitString(Assembly, Words, " \t\n;:.");
  auto HasAny = [&](ArrayRef<StringRef> Mnemonics) {
    return any_of(Words, [&](StringRef Word) {
      return any_of(Mnemonics, [&](StringRef Mnemonic) {
        return Word.starts_with_insensitive(Mnemonic);
      });
    });
  };
  return {HasAny({"ldxr", "ldxp", "ldaxr", "ldaxp", "ldrex", "ldaex"}),
          HasAny({"stxr", "stxp", "stlxr", "stlxp", "strex", "stlex"})};
}

/// The intrinsics are named after their instructions.
static ExclusiveRole halvesIn(const Function &F) {
  ExclusiveRole All;
  for (const Instruction &I : instructions(F)) {
    const auto *Call = dyn_cast<CallBase>(&I);
    const Value *Callee = Call ? Call->getCalledOperand() : nullptr;
    ExclusiveRole Own;
    if (const auto *Assembly = dyn_cast_if_present<InlineAsm>(Callee))
      Own = exclusiveRoleOf(Assembly->getAsmString());
    else if (Call && Call->getIntrinsicID())
      Own = exclusiveRoleOf(Callee->getName());
    All.Loads |= Own.Loads && !Own.Stores;
    All.Stores |= Own.Stores && !Own.Loads;
  }
  return All;
}

/// Without optimisation, the wrapper of one instruction is not inlined.
static bool callsHalf(const Instruction &I) {
  constexpr unsigned LongestWrapper = 64;
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || !hasNItemsOrLess(instructions(Callee), LongestWrapper))
    return false;
  ExclusiveRole Own = halvesIn(*Callee);
  return Own.Loads != Own.Stores;
}

ExclusiveUse findExclusiveUse(const Function &F) {
  const Triple &Target = F.getParent()->getTargetTriple();
  if (!Target.isAArch64() && !Target.isARM() && !Target.isThumb())
    return ExclusiveUse::None;
  ExclusiveRole Own = halvesIn(F);
  if (Own.Loads != Own.Stores || any_of(instructions(F), callsHalf))
    return ExclusiveUse::AcrossCalls;
  return Own.Loads ? ExclusiveUse::Within : ExclusiveUse::None;
}

} // namespace flowkeep
