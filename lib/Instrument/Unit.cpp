#include "Instrument/Unit.h"
#include "Instrument/Probes.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace flowkeep {

constexpr StringRef DataName = "__flowkeep_counters";

/// The runtime maps a side file over whole pages.
static Align largestPage(const Module &M) {
  return Align(M.getTargetTriple().isX86() ? 4096 : 65536);
}

static GlobalVariable *placeholder(Module &M) {
  return new GlobalVariable(M, Type::getInt64Ty(M.getContext()),
                            /*isConstant=*/false, GlobalValue::ExternalLinkage,
                            nullptr);
}

UnitBuilder::UnitBuilder(Module &M)
    : M(M), Data(placeholder(M)), PathTables(placeholder(M)) {}

bool UnitBuilder::isInstrumented(const Module &M) {
  return M.getNamedGlobal(DataName);
}

uint64_t UnitBuilder::addSource(unsigned Kind, unsigned Storage,
                                StringRef Descriptor, uint64_t Size) {
  uint64_t &Next = Storage == FlowKeepPathTable ? NumPathWords : NumWords;
  append_values(Sources, Kind, Storage, Descriptors.size() / 8,
                Descriptor.size() / 8, Next, Size, 0, 0, 0);
  Descriptors += Descriptor;
  Allocates |= Storage != FlowKeepCounters && Storage != FlowKeepArray;
  return std::exchange(Next, Next + Size);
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

void UnitBuilder::addTarget(Constant *Address, uint64_t Key,
                            GlobalObject &Owner) {
  LLVMContext &Ctx = M.getContext();
  Constant *Contents = ConstantStruct::getAnon(
      {Address, ConstantInt::get(Type::getInt64Ty(Ctx), Key)});
  auto *Entry = new GlobalVariable(M, Contents->getType(), /*isConstant=*/false,
                                   GlobalValue::PrivateLinkage, Contents,
                                   "__flowkeep_target");
  Entry->setSection(FLOWKEEP_TARGET_SECTION);
  Entry->setComdat(Owner.getComdat());
  Entry->setMetadata(LLVMContext::MD_associated,
                     MDNode::get(Ctx, ValueAsMetadata::get(&Owner)));
  Entry->setNoSanitizeMetadata();
  // The IR is invalid if a pass deletes the owner.
  append_values(Kept, Entry, &Owner);
}

/// All units of a library share one array.
Constant *UnitBuilder::libraryMemory() {
  if (!Allocates || M.getPICLevel() == PICLevel::NotPIC ||
      M.getPIELevel() != PIELevel::Default)
    return ConstantPointerNull::get(PointerType::get(M.getContext(), 0));
  Type *Bytes = ArrayType::get(Type::getInt8Ty(M.getContext()),
                               uint64_t(FlowKeepLibraryPoolSize) +
                                   FlowKeepLibraryPathsSize);
  auto *Memory = new GlobalVariable(
      M, Bytes, /*isConstant=*/false, GlobalValue::CommonLinkage,
      Constant::getNullValue(Bytes), "__flowkeep_library_memory");
  Memory->setVisibility(GlobalValue::HiddenVisibility);
  Memory->setAlignment(largestPage(M));
  Memory->setNoSanitizeMetadata();
  return Memory;
}

void UnitBuilder::finish() {
  LLVMContext &Ctx = M.getContext();
  IRBuilder<> Builder(Ctx);
  auto Global = [&](Constant *Value, bool IsConstant, StringRef Name) {
    auto *GV = new GlobalVariable(M, Value->getType(), IsConstant,
                                  GlobalValue::InternalLinkage, Value, Name);
    GV->setAlignment(Align(8));
    GV->setNoSanitizeMetadata();
    return GV;
  };
  auto Define = [&](GlobalVariable *Placeholder, uint64_t Size,
                    StringRef Name) {
    GlobalVariable *Words = Global(
        Constant::getNullValue(ArrayType::get(Builder.getInt64Ty(), Size)),
        false, Name);
    Placeholder->replaceAllUsesWith(Words);
    Placeholder->eraseFromParent();
    return Words;
  };
  // The linker puts the data of all units together, with nothing between.
  NumWords = alignTo(8 * NumWords, largestPage(M)) / 8;
  Data = Define(Data, NumWords, DataName);
  Data->setAlignment(largestPage(M));
  Data->addAttribute("bss-section", "flowkeep_counters");
  PathTables = Define(PathTables, NumPathWords, "__flowkeep_path_tables");

  Constant *Null = ConstantPointerNull::get(Builder.getPtrTy());
  Constant *Unit = ConstantStruct::getAnon(
      {Builder.getInt64(8 * Sources.size() / sizeof(FlowKeepSource)),
       Builder.getInt64(0), Builder.getInt64(Descriptors.size() / 8),
       Builder.getInt64(NumWords), Null,
       Global(ConstantDataArray::getString(Ctx, Descriptors, /*AddNull=*/false),
              true, "__flowkeep_descriptors"),
       Data,
       Global(ConstantDataArray::get(Ctx, Sources), true, "__flowkeep_sources"),
       Null, PathTables, libraryMemory()});

  Function *Constructor = Function::createWithDefaultAttr(
      FunctionType::get(Builder.getVoidTy(), false),
      GlobalValue::InternalLinkage, 0, "__flowkeep_init", &M);
  Constructor->addFnAttr(Attribute::DisableSanitizerInstrumentation);
  Builder.SetInsertPoint(BasicBlock::Create(Ctx, "", Constructor));
  callRuntime(Builder, "__flowkeep_register_v2", Builder.getVoidTy(),
              Global(Unit, false, "__flowkeep_unit"));
  Builder.CreateRetVoid();
  if (!Kept.empty())
    appendToCompilerUsed(M, Kept);
  appendToGlobalCtors(M, Constructor, /*Priority=*/0);
}

} // namespace flowkeep
