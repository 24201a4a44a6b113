#include "Transforms/Instrument/ProfileGen.h"
#include "ProfileFormat.h"
#include "ProfileUpdate/Sites.h"
#include "Transforms/Instrument/CounterPlacement.h"
#include "Transforms/Instrument/EdgeProbes.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace flowkeep {

constexpr StringRef CountersName = "__flowkeep_counters";

/// A counter is a side effect. If a function still claimed to have none, calls
/// to it could be merged or hoisted, and its counts would be false.
static void admitSideEffects(Function &F) {
  for (Attribute::AttrKind Kind :
       {Attribute::Memory, Attribute::Speculatable}) {
    F.removeFnAttr(Kind);
    for (User *U : F.users())
      if (auto *Call = dyn_cast<CallBase>(U);
          Call && Call->getCalledOperand() == &F)
        Call->removeFnAttr(Kind);
  }
}

/// Builds the module's FlowKeepUnit, and a constructor that registers it.
static void registerWithRuntime(Module &M, const Descriptor &Contents,
                                GlobalVariable &Counters, uint32_t NumCounters,
                                bool Atomic) {
  LLVMContext &Ctx = M.getContext();
  IRBuilder<> Builder(Ctx);
  auto Global = [&](Constant *Value, bool IsConstant, StringRef Name) {
    auto *GV = new GlobalVariable(M, Value->getType(), IsConstant,
                                  GlobalValue::InternalLinkage, Value, Name);
    GV->setAlignment(Align(8));
    return GV;
  };
  std::string Bytes = Contents.encode();
  Constant *Unit = ConstantStruct::getAnon(
      {ConstantPointerNull::get(Builder.getPtrTy()),
       Global(ConstantDataArray::getString(Ctx, Bytes, /*AddNull=*/false), true,
              "__flowkeep_descriptor"),
       &Counters, Builder.getInt32(FlowKeepEdgeRecord),
       Builder.getInt32(Atomic ? 0 : FlowKeepMayHaveRaced),
       Builder.getInt32(Bytes.size() / 8), Builder.getInt32(NumCounters)});

  Function *Constructor = Function::createWithDefaultAttr(
      FunctionType::get(Builder.getVoidTy(), false),
      GlobalValue::InternalLinkage, 0, "__flowkeep_init", &M);
  Builder.SetInsertPoint(BasicBlock::Create(Ctx, "", Constructor));
  Builder.CreateCall(M.getOrInsertFunction(FLOWKEEP_REGISTER_NAME,
                                           Builder.getVoidTy(),
                                           Builder.getPtrTy()),
                     Global(Unit, false, "__flowkeep_unit"));
  Builder.CreateRetVoid();
  appendToGlobalCtors(M, Constructor, /*Priority=*/0);
}

Expected<std::vector<std::string>>
instrumentModule(Module &M, FunctionAnalysisManager &FAM,
                 ProfileGenOptions Options) {
  if (M.getNamedGlobal(CountersName))
    return createStringError(M.getModuleIdentifier() +
                             ": the module is already instrumented");

  std::vector<std::string> Warnings;
  CounterPlacement Placement(M, Options.EveryEdge);
  Descriptor Contents{unitNameOf(M), {}};
  SmallVector<Function *> Functions;
  uint64_t NumCounters = 0;
  for (Function &F : M) {
    if (F.isDeclaration() || F.hasFnAttribute(Attribute::Naked) ||
        F.hasFnAttribute(Attribute::NoProfile) ||
        F.hasFnAttribute(Attribute::SkipProfile))
      continue;
    if (!F.hasName()) {
      Warnings.emplace_back("a function without a name is not counted; run "
                            "name-anon-globals first");
      continue;
    }
    if (any_of(F, [](BasicBlock &BB) {
          return BB.isEHPad() && !BB.isLandingPad();
        })) {
      Warnings.push_back(
          ("function '" + F.getName() +
           "' is not counted: funclet exception handling is not supported")
              .str());
      continue;
    }
    Functions.push_back(&F);
    NumCounters +=
        Contents.Functions.emplace_back(Placement.plan(F, FAM)).numCounters();
  }
  if (Functions.empty())
    return Warnings;

  auto *Array =
      ArrayType::get(Type::getInt64Ty(M.getContext()), NumCounters + 1);
  auto *Counters = new GlobalVariable(
      M, Array, /*isConstant=*/false, GlobalValue::InternalLinkage,
      Constant::getNullValue(Array), CountersName);
  Counters->setAlignment(Align(8));
  uint64_t Next = 0;
  for (auto [F, Plan] : zip(Functions, Contents.Functions)) {
    insertEdgeProbes(*F, Plan, *Counters, Next, Options.Atomic);
    admitSideEffects(*F);
    Next += Plan.numCounters();
  }
  registerWithRuntime(M, Contents, *Counters, NumCounters, Options.Atomic);
  return Warnings;
}

} // namespace flowkeep
