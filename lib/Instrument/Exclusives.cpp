#include "Instrument/Exclusives.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/CFG.h"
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
static ExclusiveRole roleOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return {};
  const Value *Callee = Call->getCalledOperand();
  if (const auto *Assembly = dyn_cast<InlineAsm>(Callee))
    return exclusiveRoleOf(Assembly->getAsmString());
  return Call->getIntrinsicID() ? exclusiveRoleOf(Callee->getName())
                                : ExclusiveRole();
}

static const Function *calleeOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && !Callee->isDeclaration() ? Callee : nullptr;
}

namespace {

class Finder {
public:
  explicit Finder(const Module &M) {
    SmallVector<const Instruction *> Stores;
    for (const Function &F : M)
      for (const Instruction &I : instructions(F))
        if (ExclusiveRole Role = roleOf(I); Role.Loads)
          Loaders.insert(&F);
        else if (Role.Stores)
          Stores.push_back(&I);
    for (const Instruction *Store : Stores)
      addStore(*Store);
  }

  ExclusiveUses Uses;

private:
  void mark(const Function &F, ExclusiveUse Use) {
    Uses[&F] = std::max(Uses[&F], Use);
  }

  bool loads(const Instruction &I) const {
    return roleOf(I).Loads || Loaders.contains(calleeOf(I));
  }

  /// Without optimisation, the wrapper of one instruction is not inlined.
  void addStore(const Instruction &Store) {
    const Function &F = *Store.getFunction();
    if (any_of(instructions(F), [&](auto &I) { return loads(I); })) {
      walkBack(Store);
      return;
    }
    mark(F, ExclusiveUse::AcrossCalls);
    for (const User *U : F.users())
      if (const auto *Call = dyn_cast<CallBase>(U);
          Call && any_of(instructions(Call->getFunction()),
                         [&](auto &I) { return loads(I); })) {
        mark(*Call->getFunction(), ExclusiveUse::AcrossCalls);
        walkBack(*Call);
      }
  }

  void walkBack(const Instruction &Store) {
    const Function &F = *Store.getFunction();
    mark(F, ExclusiveUse::Within);
    SmallPtrSet<const BasicBlock *, 8> Seen;
    for (SmallVector<const Instruction *> Work{&Store}; !Work.empty();) {
      const Instruction *I = Work.pop_back_val();
      if (const Function *Callee = calleeOf(*I))
        addCallee(*Callee);
      if (Loaders.contains(calleeOf(*I)))
        mark(F, ExclusiveUse::AcrossCalls);
      if (loads(*I))
        continue;
      if (I->getPrevNode())
        Work.push_back(I->getPrevNode());
      else
        for (const BasicBlock *Pred : predecessors(I->getParent()))
          if (Seen.insert(Pred).second)
            Work.push_back(Pred->getTerminator());
    }
  }

  void addCallee(const Function &First) {
    for (SmallVector<const Function *> Work{&First}; !Work.empty();)
      if (const Function *F = Work.pop_back_val();
          F && Callees.insert(F).second) {
        mark(*F, ExclusiveUse::AcrossCalls);
        append_range(Work, map_range(instructions(F), calleeOf));
      }
  }

  DenseSet<const Function *> Loaders, Callees;
};

} // namespace

ExclusiveUses findExclusiveUses(const Module &M) {
  const Triple &Target = M.getTargetTriple();
  if (!Target.isAArch64() && !Target.isARM() && !Target.isThumb())
    return ExclusiveUses();
  return Finder(M).Uses;
}

} // namespace flowkeep
