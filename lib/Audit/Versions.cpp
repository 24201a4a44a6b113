#include "Audit/Versions.h"
#include "Audit/Extract.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Coroutines/CoroInstr.h"

using namespace llvm;

namespace flowkeep {

/// A body that is meant only for inlining may exist nowhere else.
static bool needsOwnName(const GlobalValue &GV) {
  const auto *F = dyn_cast<Function>(&GV);
  return GV.hasLocalLinkage() || (F && F->hasAvailableExternallyLinkage() &&
                                  F->hasFnAttribute(Attribute::AlwaysInline));
}

/// LLVM reads the table of a coroutine's parts wherever it lowers the
/// coroutine, so each version needs a copy of its own.
static bool isCoroutineTable(const GlobalValue &GV) {
  return isa<GlobalVariable>(GV) && any_of(GV.users(), IsaPred<CoroIdInst>);
}

static std::string linkNameOf(const GlobalValue &GV) {
  return (Twine(needsOwnName(GV) ? "flowkeep.local." : "") + GV.getName())
      .str();
}

void openForPatching(Module &Base) {
  for (GlobalAlias &Alias : Base.aliases())
    if (isa<Function>(Alias.getAliasee()))
      Alias.replaceAllUsesWith(Alias.getAliasee());
  for (GlobalValue &GV : Base.global_values()) {
    if (GV.isDeclaration() || GV.getName().starts_with("llvm.") ||
        isCoroutineTable(GV) ||
        (GV.hasAvailableExternallyLinkage() && !needsOwnName(GV)))
      continue;
    if (auto *Object = dyn_cast<GlobalObject>(&GV))
      Object->setComdat(nullptr);
    if (!GV.hasName())
      continue;
    GV.setName(linkNameOf(GV));
    if (!GV.hasCommonLinkage())
      GV.setLinkage(GlobalValue::WeakAnyLinkage);
    // A pass may raise a variable's alignment, and then rely on that.
    if (auto *Variable = dyn_cast<GlobalVariable>(&GV);
        Variable && !Variable->hasSection())
      Variable->setAlignment(
          std::max(Variable->getAlign().valueOrOne(), Align(64)));
    if (auto *F = dyn_cast<Function>(&GV)) {
      F->removeFnAttr(Attribute::AlwaysInline);
      for (User *U : F->users())
        if (auto *Call = dyn_cast<CallBase>(U))
          Call->removeFnAttr(Attribute::AlwaysInline);
    }
  }
}

void Versions::keepBase(Module &M) {
  Bases.push_back(toBitcode(M));
  InBase.clear();
  for (GlobalValue &GV : M.global_values())
    if (GV.hasName() && !isCoroutineTable(GV))
      InBase[&GV] = linkNameOf(GV);
  InlinedInto.clear();
  Batches.clear();
  HasPatches = IsBaseStale = false;
}

void Versions::beforeModule(Module &) { IsAtStart = true; }

void Versions::beforeRun(unsigned, const PassRun &Pass) {
  if (std::exchange(IsAtStart, false) && IsBaseStale && !Pass.IsModulePass)
    keepBase(Pass.M);
}

void Versions::onInlining(Function &Caller, StringRef Callee) {
  StringSet<> Deeper = InlinedInto.lookup(Callee);
  StringSet<> &Own = InlinedInto[Caller.getName()];
  Own.insert(Callee);
  Own.insert_range(Deeper.keys());
}

void Versions::schedule(StringRef Name, const StringSet<> &Inlined) {
  auto Fits = [&](const Batch &B) {
    return !B.Patched.contains(Name) && !B.Inlined.contains(Name) &&
           none_of(Inlined.keys(), [&](StringRef Callee) {
             return B.Patched.contains(Callee);
           });
  };
  auto Found = find_if(Batches, Fits);
  if (Found == Batches.end()) {
    Found = Batches.insert(Found, {unsigned(Builds.size()), {}, {}});
    Builds.push_back({unsigned(Bases.size() - 1), {}, std::nullopt});
  }
  Found->Patched.insert(Name);
  Found->Inlined.insert_range(Inlined.keys());
  Builds[Found->Build].Patched.push_back(Steps.size() - 1);
}

void Versions::keepPatch(const Step &S, Function &F) {
  // A new function has no callers in the base, and the base's tables of labels
  // would lead out of a patch.
  if (!InBase.count(&F) ||
      (F.hasAvailableExternallyLinkage() && !needsOwnName(F)) ||
      any_of(F, [](BasicBlock &BB) { return BB.hasAddressTaken(); }))
    return;
  StringSet<> Inlined = InlinedInto.lookup(F.getName());
  bool CanStandIn = true;
  std::unique_ptr<Module> Patch =
      extractFunctions(&F, [&](GlobalValue &GV) -> std::optional<std::string> {
        if (InBase.count(&GV))
          return InBase[&GV];
        auto *Variable = dyn_cast<GlobalVariable>(&GV);
        CanStandIn &= !Variable || Variable->isConstant();
        if (isa<Function>(GV)) {
          Inlined.insert(GV.getName());
          Inlined.insert_range(InlinedInto[GV.getName()].keys());
        }
        return std::nullopt;
      });
  if (!CanStandIn)
    return;
  for (GlobalObject &Copy : Patch->global_objects())
    if (!Copy.isDeclaration())
      Copy.setLinkage(GlobalValue::InternalLinkage);
  Function &Version = *Patch->begin();
  Version.setName(InBase[&F]);
  Version.setLinkage(GlobalValue::ExternalLinkage);
  Version.removeFnAttr(Attribute::AlwaysInline);
  Steps.push_back({S, toBitcode(*Patch), InBase[&F]});
  schedule(F.getName(), Inlined);
  HasPatches = true;
}

void Versions::onStep(const Step &S, Module &M,
                      ArrayRef<Function *> Functions) {
  if (S.Kind == Step::Part) {
    keepPatch(S, *Functions.front());
  } else if (S.Kind == Step::Whole && S.States == LastStates && !HasPatches) {
    IsBaseStale = true;
  } else {
    keepBase(M);
    LastStates = S.States;
    Builds.push_back({unsigned(Bases.size() - 1), {}, Steps.size()});
    Steps.push_back({S, "", ""});
  }
}

} // namespace flowkeep
