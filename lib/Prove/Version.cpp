#include "Prove/Version.h"
#include "Profile/Sites.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace flowkeep {

unsigned Columns::numWays(const Instruction &I) {
  if (isCountedSelect(I))
    return 2;
  return I.isTerminator() && I.getNumSuccessors() > 1 ? I.getNumSuccessors()
                                                      : 0;
}

Columns::Columns(const Function &F) {
  for (const Instruction &I : instructions(F))
    for (unsigned Successor : seq(numWays(I))) {
      First.try_emplace(&I, All.size());
      All.emplace_back(&I, Successor);
    }
}

Version::Version(Function &F, FunctionAnalysisManager &FAM)
    : F(F), Dominators(FAM.getResult<DominatorTreeAnalysis>(F)),
      Library(FAM.getResult<TargetLibraryAnalysis>(F)),
      Aliases(FAM.getResult<AAManager>(F)), Edges(F) {
  // A path may hold parts of two trips of a loop.
  Aliases.enableCrossIterationMode();
}

bool Version::isEvent(const Instruction &I) const {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return isa<LoadInst, StoreInst>(I) && I.isVolatile();
  const Function *Callee = Call->getCalledFunction();
  LibFunc Known = NotLibFunc;
  return !Call->onlyReadsMemory() && !Call->hasFnAttr(Attribute::AllocKind) &&
         !(Callee &&
           (Callee->isIntrinsic() || Library.getLibFunc(*Callee, Known) ||
            Silent.contains(Callee->getName())));
}

void agreeOnEvents(Version &Before, Version &After) {
  StringSet<> Silent, Called;
  bool HasIndirectCalls = false;
  for (const Version *Own : {&Before, &After})
    for (const Instruction &I : instructions(Own->F)) {
      const auto *Call = dyn_cast<CallBase>(&I);
      if (!Call || !Call->getCalledFunction()) {
        HasIndirectCalls |= Call && Call->isIndirectCall();
        continue;
      }
      StringRef Callee = Call->getCalledFunction()->getName();
      if (Own == &Before)
        Called.insert(Callee);
      // A pass may lower an operation to a call, or instrument the code.
      if (!Own->isEvent(I) || !(HasIndirectCalls || Called.contains(Callee)))
        Silent.insert(Callee);
    }
  Before.Silent = After.Silent = Silent;
}

} // namespace flowkeep
