#include "ProfileUpdate/Tracker/Models/Calls.h"
#include "ProfileUpdate/Tracker/Models/Models.h"

using namespace llvm;

namespace flowkeep {

static Function *definedCallee(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && !Callee->isDeclaration() ? Callee : nullptr;
}

/// Whether LLVM may delete, hoist or combine calls of \p F. It must make any
/// other call just as often, though it may rebuild the instruction.
static bool isRemovable(const Function &F) {
  return firmnessOf(F.getMemoryEffects()) != Firmness::Firm ||
         F.hasFnAttribute(Attribute::AllocKind) ||
         F.hasFnAttribute(Attribute::NoBuiltin);
}

/// Whether a call that a pass is free to delete or move still runs as it did.
static bool runsAsBefore(const Change &C, const Site &S,
                         const FunctionProfile &P) {
  ArrayRef<Instruction *> Copies = C.copiesOf(S);
  if (Copies.size() != 1)
    return false;
  const BasicBlock &BB = *Copies.front()->getParent();
  return C.Pass.has(Inlines) || (C.keepsShape() && BB.getNumber() == S.Block) ||
         (S.Runs.isExact() && S.Runs == P.count(BB));
}

SmallVector<Function *> findDisturbedCallees(const Change &C,
                                             const FunctionProfile &P) {
  SmallVector<Function *> Disturbed;
  SmallDenseSet<uint64_t, 8> Replaced;
  // A pass that rebuilds calls leaves as many untagged ones as it removed.
  SmallDenseMap<uint64_t, int, 8> Rebuilt;
  if (!C.Pass.has(KeepsCalls | Inlines))
    for (Instruction *I : C.Untagged)
      ++Rebuilt[kindOf(*I)];
  for (const Site &S : C.Old.Sites) {
    if (!S.IsCall)
      continue;
    ArrayRef<Instruction *> Copies = C.copiesOf(S);
    auto *Callee = cast_or_null<Function>(S.Callee);
    if (Copies.empty())
      Replaced.insert(S.Kind);
    if (!Callee)
      continue;
    for (Instruction *Copy : Copies)
      if (cast<CallBase>(Copy)->getCalledFunction() != Callee &&
          !S.Runs.isExactZero())
        Disturbed.append({Callee, definedCallee(*Copy)});
    if (S.Runs.isExactZero()) {
      if (any_of(Copies,
                 [&](Instruction *I) {
                   return !P.count(*I->getParent()).isExactZero();
                 }) &&
          isRemovable(*Callee))
        Disturbed.push_back(Callee);
      continue;
    }
    // Inlining and tail-call elimination account for the calls that they
    // remove.
    bool IsAccounted =
        Copies.empty() && (C.Pass.has(Inlines) ||
                           (Callee == &C.F && callsAfter(C) != C.Old.Calls));
    bool IsLost =
        Copies.empty() && !C.Pass.has(KeepsCalls) && --Rebuilt[S.Kind] < 0;
    if (!IsAccounted &&
        (IsLost || (isRemovable(*Callee) && !runsAsBefore(C, S, P))))
      Disturbed.push_back(Callee);
  }
  if (!C.Pass.has(Inlines))
    for (Instruction *I : C.Untagged)
      if (Function *Callee = definedCallee(*I);
          Callee && (isRemovable(*Callee) || !Replaced.contains(kindOf(*I))) &&
          !P.count(*I->getParent()).isExactZero())
        Disturbed.push_back(Callee);
  erase(Disturbed, nullptr);
  return Disturbed;
}

uint64_t lostCalls(const Change &C, const FunctionProfile &P,
                   const Function &Callee) {
  uint64_t Before = 0, After = 0;
  auto AddIfCall = [&](const Instruction *I) {
    if (definedCallee(*I) == &Callee)
      After = SaturatingAdd(After, P.count(*I->getParent()).value());
  };
  for (const Site &S : C.Old.Sites)
    if (S.Callee == &Callee) {
      Before = SaturatingAdd(Before, S.Runs.valueOr(0));
      for_each(C.copiesOf(S), AddIfCall);
    }
  for_each(C.Untagged, AddIfCall);
  return Before - std::min(Before, After);
}

} // namespace flowkeep
