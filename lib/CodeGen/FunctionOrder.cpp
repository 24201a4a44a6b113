#include "CodeGen/FunctionOrder.h"
#include "CodeGen/Exemptions.h"
#include "CodeGen/Tuning.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/CodeLayout.h"

using namespace llvm;

namespace flowkeep {

/// The module flag in which LLVM's `cg-profile` pass leaves the counts of
/// calls, as triples of caller, callee and count.
constexpr StringRef CallGraphFlag = "CG Profile";

static uint64_t callsOf(const Function &F) {
  std::optional<Function::ProfileCount> Entry = F.getEntryCount();
  return Entry ? Entry->getCount() : 0;
}

static SmallVector<Metadata *> callGraphOf(const Module &M) {
  auto *Edges = cast_or_null<MDNode>(M.getModuleFlag(CallGraphFlag));
  return Edges ? SmallVector<Metadata *>(Edges->operands())
               : SmallVector<Metadata *>();
}

/// Returns the positions in \p Ran, with callers near to their callees.
static std::vector<uint64_t> orderByCalls(ArrayRef<Function *> Ran) {
  DenseMap<const Value *, uint64_t> Position;
  std::vector<uint64_t> Sizes, Counts, Offsets;
  for (Function *F : Ran) {
    Position[F] = Sizes.size();
    Sizes.push_back(uint64_t(PlacementTuning::BytesPerInstruction) *
                    F->getInstructionCount());
    Counts.push_back(callsOf(*F));
  }
  std::vector<codelayout::EdgeCount> Calls;
  for (Metadata *Each : callGraphOf(*Ran.front()->getParent())) {
    auto *Edge = cast<MDNode>(Each);
    auto End = [&](unsigned Index) {
      return Position.find(
          mdconst::dyn_extract_or_null<Function>(Edge->getOperand(Index)));
    };
    if (End(0) == Position.end() || End(1) == Position.end())
      continue;
    Calls.push_back(
        {End(0)->second, End(1)->second,
         mdconst::extract<ConstantInt>(Edge->getOperand(2))->getZExtValue()});
    Offsets.push_back(Sizes[End(0)->second] / 2);
  }
  return codelayout::computeCacheDirectedLayout(Sizes, Counts, Calls, Offsets);
}

/// A function that is only called through pointers, and that calls nothing of
/// the program's, has no edge. One to itself makes it known, and pulls nothing.
static void addToCallGraph(ArrayRef<Function *> Ran) {
  Module &M = *Ran.front()->getParent();
  SmallVector<Metadata *> Edges = callGraphOf(M);
  Metadata *Once = ConstantAsMetadata::get(
      ConstantInt::get(Type::getInt64Ty(M.getContext()), 1));
  for (Function *F : Ran)
    Edges.push_back(
        MDNode::get(M.getContext(),
                    {ValueAsMetadata::get(F), ValueAsMetadata::get(F), Once}));
  M.setModuleFlag(Module::Append, CallGraphFlag,
                  MDTuple::getDistinct(M.getContext(), Edges));
}

/// A function that is called often starts so that it needs few cache lines, and
/// the others are packed. An alignment that the source asks for still holds.
static void align(MachineFunction &MF, const ProfileSummaryInfo &Summary) {
  const Function &F = MF.getFunction();
  if (F.hasOptSize() || !Summary.hasProfileSummary())
    return;
  uint64_t Bytes =
      uint64_t(PlacementTuning::TypicalSize) * MF.getInstructionCount();
  Align Wanted(Summary.isFunctionEntryHot(&F)
                   ? std::clamp(PowerOf2Ceil(Bytes),
                                OrderingTuning::LeastAlignment,
                                OrderingTuning::CacheLine)
                   : OrderingTuning::LeastAlignment);
  MF.setAlignment(std::max(
      Wanted,
      MF.getSubtarget().getTargetLowering()->getMinFunctionAlignment()));
}

namespace {

class FunctionOrder : public MachineFunctionPass {
public:
  static char ID;
  explicit FunctionOrder(bool HasCallGraph)
      : MachineFunctionPass(ID), HasCallGraph(HasCallGraph) {}

  StringRef getPassName() const override { return "FlowKeep function order"; }

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<ProfileSummaryInfoWrapperPass>();
    Usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }

  bool doInitialization(Module &M) override {
    MachineFunctionPass::doInitialization(M);
    Prefixes.clear();
    SmallVector<Function *> Ran;
    for (Function &F : M)
      if (!F.isDeclarationForLinker() && !F.hasSection() && callsOf(F) &&
          !isExempt(F, MachinePass::FunctionOrder))
        Ran.push_back(&F);
    if (Ran.empty())
      return false;
    auto Unit = uint32_t(xxh3_64bits(Ran.front()->getName()));
    for (auto [Rank, Index] : enumerate(orderByCalls(Ran)))
      Prefixes[Ran[Index]] = formatv("sorted.{0:x-2}{1:x-8}{2:x-5}",
                                     countl_zero(callsOf(*Ran[Index])) /
                                         OrderingTuning::BitsPerClass,
                                     Unit, Rank);
    if (HasCallGraph)
      addToCallGraph(Ran);
    return true;
  }

  /// CodeGenPrepare has given the function a prefix of its own by now.
  bool runOnMachineFunction(MachineFunction &MF) override {
    if (auto Own = Prefixes.find(&MF.getFunction()); Own != Prefixes.end()) {
      MF.getFunction().setSectionPrefix(Own->second);
      align(MF, getAnalysis<ProfileSummaryInfoWrapperPass>().getPSI());
    }
    return false;
  }

private:
  /// Only LLVM's own assembler knows the directive for it.
  bool HasCallGraph;
  DenseMap<const Function *, std::string> Prefixes;
};

} // namespace

char FunctionOrder::ID;

void addFunctionOrder(TargetPassConfig &Passes, const TargetMachine &TM) {
  if (Passes.getOptLevel() != CodeGenOptLevel::None &&
      TM.getTargetTriple().isOSBinFormatELF())
    Passes.insertPass(&MachineBlockPlacementID,
                      new FunctionOrder(!TM.Options.DisableIntegratedAS));
}

} // namespace flowkeep
