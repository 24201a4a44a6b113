#include "ProfileUpdate/Tracker/PassTable.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Transforms/Coroutines/CoroSplit.h"
#include "llvm/Transforms/IPO/AlwaysInliner.h"
#include "llvm/Transforms/IPO/GlobalOpt.h"
#include "llvm/Transforms/IPO/Inliner.h"
#include "llvm/Transforms/IPO/ModuleInliner.h"
#include "llvm/Transforms/IPO/SCCP.h"
#include "llvm/Transforms/Instrumentation/ControlHeightReduction.h"
#include "llvm/Transforms/Instrumentation/PGOInstrumentation.h"
#include "llvm/Transforms/Scalar/JumpThreading.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/LoopUnrollPass.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Scalar/TailRecursionElimination.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"
#include "llvm/Transforms/Vectorize/LoopVectorize.h"

template class llvm::Registry<flowkeep::PassModel>;

using namespace llvm;

namespace flowkeep {

/// Each of LLVM's passes also keeps the meaning of branches, and each of its
/// function passes keeps calls.
static PassTrait stockTraits(StringRef Name) {
  static const StringMap<PassTrait> Table{
      {AlwaysInlinerPass::name(), Inlines | KeepsStores},
      {ControlHeightReductionPass::name(), KeepsStores},
      {CoroSplitPass::name(), SplitsCoroutines},
      {FunctionToLoopPassAdaptor::name(), RunsLoopPasses},
      {GlobalOptPass::name(), KeepsCalls},
      {IPSCCPPass::name(), KeepsCalls},
      {InlinerPass::name(), Inlines | KeepsStores},
      {JumpThreadingPass::name(), KeepsStores},
      {LoopSimplifyPass::name(), OnlySplits | KeepsStores},
      {LoopUnrollPass::name(), Unrolls | KeepsStores},
      {LoopVectorizePass::name(), Vectorises},
      {LowerSwitchPass::name(), KeepsStores},
      {ModuleInlinerPass::name(), Inlines | KeepsStores},
      {PGOIndirectCallPromotion::name(), KeepsStores},
      {SimplifyCFGPass::name(), ThreadsBlindly | KeepsStores},
      {TailCallElimPass::name(), KeepsStores},
  };
  return Table.lookup(Name);
}

PassInfo PassInfo::of(StringRef ClassName, bool IsStock, bool IsFunctionPass) {
  for (const PassModelRegistry::entry &Row : PassModelRegistry::entries())
    if (Row.getName() == ClassName) {
      std::shared_ptr<const PassModel> Model = Row.instantiate();
      return {ClassName, Model->traits(), Model};
    }
  PassTrait Traits = stockTraits(ClassName);
  if (IsStock)
    Traits |= IsFunctionPass ? KeepsMeaning | KeepsCalls : KeepsMeaning;
  return {ClassName, Traits, nullptr};
}

} // namespace flowkeep
