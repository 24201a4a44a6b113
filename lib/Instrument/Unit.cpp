#include "Instrument/Unit.h"
#include "Instrument/Probes.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace flowkeep {

constexpr StringRef DataName = "__flowkeep_counters";

UnitBuilder::UnitBuilder(Module &M)
    : M(M), Data(new GlobalVariable(M, Type::getInt64Ty(M.getContext()),
                                    /*isConstant=*/false,
                                    GlobalValue::ExternalLinkage, nullptr)) {}

bool UnitBuilder::isInstrumented(const Module &M) {
  return M.getNamedGlobal(DataName);
}

uint64_t UnitBuilder::addSource(unsigned Kind, unsigned Storage,
                                StringRef Descriptor, uint64_t Size) {
  append_values(Sources, Kind, Storage, Descriptors.size() / 8,
                Descriptor.size() / 8, NumWords, Size, 0, 0, 0);
  Descriptors += Descriptor;
  return std::exchange(NumWords, NumWords + Size);
}

uint64_t UnitBuilder::addRoot(StringRef Descriptor, uint64_t NumSlots,
                              uint64_t NumCounters, uint64_t NumEdgeCounters,
                              uint64_t EdgeOffset) {
  uint64_t First =
      addSource(FlowKeepRootRecord, FlowKeepNodes, Descriptor, NumCounters);
  copy(std::array{NumSlots, NumEdgeCounters, EdgeOffset}, Sources.end() - 3);
  NumWords += (sizeof(FlowKeepNode) / 8) + NumSlots;
  return First;
}

void UnitBuilder::addTarget(Constant *Address, uint64_t Key) {
  Targets.push_back(ConstantStruct::getAnon(
      {Address, ConstantInt::get(Type::getInt64Ty(M.getContext()), Key)}));
}

void UnitBuilder::finish(bool IsAtomic) {
  LLVMContext &Ctx = M.getContext();
  IRBuilder<> Builder(Ctx);
  auto Global = [&](Constant *Value, bool IsConstant,
                    StringRef Name) -> Constant * {
    auto *GV = new GlobalVariable(M, Value->getType(), IsConstant,
                                  GlobalValue::InternalLinkage, Value, Name);
    GV->setAlignment(Align(8));
    GV->setNoSanitizeMetadata();
    return GV;
  };
  Constant *Words = Global(
      Constant::getNullValue(ArrayType::get(Builder.getInt64Ty(), NumWords)),
      false, DataName);
  Data->replaceAllUsesWith(Words);
  Data->eraseFromParent();

  Constant *Null = ConstantPointerNull::get(Builder.getPtrTy());
  Constant *Unit = ConstantStruct::getAnon(
      {Null,
       Global(ConstantDataArray::getString(Ctx, Descriptors, /*AddNull=*/false),
              true, "__flowkeep_descriptors"),
       Words,
       Global(ConstantDataArray::get(Ctx, Sources), true, "__flowkeep_sources"),
       Targets.empty() ? Null
                       : Global(ConstantStruct::getAnon(Targets), true,
                                "__flowkeep_targets"),
       Builder.getInt64(8 * Sources.size() / sizeof(FlowKeepSource)),
       Builder.getInt64(Targets.size()), Builder.getInt64(IsAtomic)});

  Function *Constructor = Function::createWithDefaultAttr(
      FunctionType::get(Builder.getVoidTy(), false),
      GlobalValue::InternalLinkage, 0, "__flowkeep_init", &M);
  Constructor->addFnAttr(Attribute::DisableSanitizerInstrumentation);
  Builder.SetInsertPoint(BasicBlock::Create(Ctx, "", Constructor));
  callRuntime(Builder, "__flowkeep_register_v1", Builder.getVoidTy(),
              Global(Unit, false, "__flowkeep_unit"));
  Builder.CreateRetVoid();
  appendToGlobalCtors(M, Constructor, /*Priority=*/0);
}

} // namespace flowkeep
