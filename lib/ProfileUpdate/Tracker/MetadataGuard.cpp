#include "ProfileUpdate/Tracker/MetadataGuard.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PassInstrumentation.h"

using namespace llvm;

namespace flowkeep {

template <typename... AnalysesT>
static void registerAll(FunctionAnalysisManager &FAM) {
  (FAM.registerPass([] { return AnalysesT(); }), ...);
}

std::unique_ptr<FunctionAnalysisManager> makePrivateAnalyses() {
  auto FAM = std::make_unique<FunctionAnalysisManager>();
  registerAll<AssumptionAnalysis, DominatorTreeAnalysis, LoopAnalysis,
              PassInstrumentationAnalysis, TargetIRAnalysis,
              TargetLibraryAnalysis>(*FAM);
  return FAM;
}

MetadataGuard::MetadataGuard(Function &F, FunctionAnalysisManager &Private)
    : Private(Private) {
  for (BasicBlock &BB : F)
    if (Instruction *Last = BB.getTerminator(); Last->getNumSuccessors() > 1)
      Weights.emplace_back(Last, Last->getMetadata(LLVMContext::MD_prof));
}

MetadataGuard::~MetadataGuard() {
  for (auto [Branch, Node] : Weights)
    if (Branch->getMetadata(LLVMContext::MD_prof) != Node)
      Branch->setMetadata(LLVMContext::MD_prof, Node);
  Private.clear();
}

} // namespace flowkeep
