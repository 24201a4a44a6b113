#include "Audit/Extract.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace flowkeep {

namespace {

class Extractor final : public ValueMaterializer {
public:
  Extractor(Module &To,
            function_ref<std::optional<std::string>(GlobalValue &)> DeclareAs)
      : To(To), DeclareAs(DeclareAs) {}

  void run(ArrayRef<Function *> Roots) {
    for (Function *F : Roots)
      Copies[F] = copyLater(*F);
    // Copying finds more to copy.
    for (size_t Next = 0; Next != Pending.size(); ++Next) {
      auto [From, Copy] = Pending[Next];
      if (auto *F = dyn_cast<Function>(From))
        copyBody(*F, *cast<Function>(Copy));
      else
        cast<GlobalVariable>(Copy)->setInitializer(
            MapValue(cast<GlobalVariable>(From)->getInitializer(), Copies,
                     RF_NoModuleLevelChanges, nullptr, this));
    }
    for (Function *F : Declared)
      To.getFunctionList().push_back(F);
  }

  Value *materialize(Value *V) override {
    auto *GV = dyn_cast<GlobalValue>(V);
    if (!GV)
      return nullptr;
    if (auto *Alias = dyn_cast<GlobalAlias>(GV);
        Alias && isa<Function>(Alias->getAliasee()))
      return MapValue(Alias->getAliasee(), Copies, RF_NoModuleLevelChanges,
                      nullptr, this);
    std::optional<std::string> Name =
        GV->isDeclaration() ? GV->getName().str() : DeclareAs(*GV);
    if (!Name && isa<Function, GlobalVariable>(GV))
      return copyLater(cast<GlobalObject>(*GV));
    GlobalObject *Declaration =
        shellOf(*GV, Name.value_or(GV->getName().str()));
    if (GV->hasExternalWeakLinkage())
      Declaration->setLinkage(GlobalValue::ExternalWeakLinkage);
    if (auto *F = dyn_cast<Function>(Declaration))
      Declared.push_back(F);
    return Declaration;
  }

private:
  /// A function is not yet put into the module: only then may LLVM clone into
  /// it without also cloning the debug information.
  GlobalObject *shellOf(GlobalValue &GV, StringRef Name) {
    if (auto *Type = dyn_cast<FunctionType>(GV.getValueType())) {
      Function *Shell = Function::Create(Type, GlobalValue::ExternalLinkage,
                                         GV.getAddressSpace(), Name);
      if (auto *F = dyn_cast<Function>(&GV)) {
        Shell->setCallingConv(F->getCallingConv());
        Shell->setAttributes(F->getAttributes());
      }
      return Shell;
    }
    auto *Variable = dyn_cast<GlobalVariable>(&GV);
    auto *Shell = new GlobalVariable(
        To, GV.getValueType(), Variable && Variable->isConstant(),
        GlobalValue::ExternalLinkage, nullptr, Name, nullptr,
        GV.getThreadLocalMode(), GV.getAddressSpace());
    Shell->setAlignment(Variable ? Variable->getAlign() : std::nullopt);
    return Shell;
  }

  GlobalObject *copyLater(GlobalObject &From) {
    GlobalObject *Copy = shellOf(From, From.getName());
    Copy->setLinkage(From.getLinkage());
    Copy->setUnnamedAddr(From.getUnnamedAddr());
    Pending.emplace_back(&From, Copy);
    return Copy;
  }

  void copyBody(Function &From, Function &Copy) {
    for (auto [Old, New] : zip(From.args(), Copy.args())) {
      New.setName(Old.getName());
      Copies[&Old] = &New;
    }
    SmallVector<ReturnInst *> Returns;
    CloneFunctionInto(&Copy, &From, Copies,
                      CloneFunctionChangeType::LocalChangesOnly, Returns, "",
                      nullptr, nullptr, this);
    To.getFunctionList().push_back(&Copy);
    stripDebugInfo(Copy);
  }

  Module &To;
  function_ref<std::optional<std::string>(GlobalValue &)> DeclareAs;
  ValueToValueMapTy Copies;
  std::vector<std::pair<GlobalObject *, GlobalObject *>> Pending;
  std::vector<Function *> Declared;
};

} // namespace

std::unique_ptr<Module> extractFunctions(
    ArrayRef<Function *> Roots,
    function_ref<std::optional<std::string>(GlobalValue &)> DeclareAs) {
  Module &From = *Roots.front()->getParent();
  auto To = std::make_unique<Module>("", From.getContext());
  To->setDataLayout(From.getDataLayout());
  To->setTargetTriple(From.getTargetTriple());
  Extractor(*To, DeclareAs).run(Roots);
  return To;
}

std::string toBitcode(const Module &M) {
  std::string Bytes;
  raw_string_ostream OS(Bytes);
  WriteBitcodeToFile(M, OS);
  return Bytes;
}

} // namespace flowkeep
