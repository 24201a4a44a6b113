#include "Trace/Machine/MachineTrace.h"
#include "Trace/Machine/AArch64/Tracing.h"
#include "Trace/Machine/Groups.h"
#include "Trace/Machine/X86/Tracing.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/PassInfo.h"
#include "llvm/PassRegistry.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace flowkeep {

namespace {

class MachineTrace : public MachineFunctionPass {
public:
  static char ID;
  MachineTrace(std::unique_ptr<TraceTarget> Target, TraceFilter Filter)
      : MachineFunctionPass(ID), Target(std::move(Target)),
        Filter(std::move(Filter)) {}

  StringRef getPassName() const override { return "FlowKeep machine tracing"; }

  bool doInitialization(Module &M) override {
    Exclusives = findExclusiveUses(M);
    return false;
  }

  bool runOnMachineFunction(MachineFunction &MF) override {
    if (!Filter.accepts(MF.getFunction()) ||
        !canProbe(MF.getFunction(), Exclusives, ExclusiveUse::Within))
      return false;
    Target->beginFunction(MF);
    MachineGroups Found = findGroups(MF, *Target);
    if (Found.Groups.empty())
      return false;
    // The printer writes the module's variables after its last function.
    std::vector<uint64_t> Headers =
        addSiteTables(MF.getFunction(), Found.Groups);
    // From the end, so that each split moves little.
    for (auto [Probe, Header] : reverse(zip(Found.Probes, Headers)))
      Target->insertProbe(Probe, Header);
    MF.RenumberBlocks();
    if (MF.hasBBSections()) {
      for (MachineBasicBlock &MBB : MF)
        MBB.setIsEndSection(false);
      MF.assignBeginEndSections();
    }
    return true;
  }

private:
  std::unique_ptr<TraceTarget> Target;
  TraceFilter Filter;
  ExclusiveUses Exclusives;
};

} // namespace

char MachineTrace::ID;

static std::unique_ptr<TraceTarget> createTarget(const TargetMachine &TM) {
  switch (TM.getTargetTriple().getArch()) {
  case Triple::aarch64:
    return std::make_unique<AArch64Tracing>(TM);
  case Triple::x86_64:
    return std::make_unique<X86Tracing>(TM);
  default:
    return nullptr;
  }
}

Error addMachineTracing(TargetPassConfig &Passes, const TargetMachine &TM,
                        const TraceFilter &Filter) {
  if (Error E = checkTraceTarget(TM.getTargetTriple()))
    return E;
  std::unique_ptr<TraceTarget> Target = createTarget(TM);
  if (!Target)
    return createStringError(
        "cannot trace machine code for " + TM.getTargetTriple().str() +
        ", but only for x86-64 and AArch64; use --trace=ir");
  // This is the last anchor that every optimisation level has. But a probe's
  // blocks must not get sections of their own, which would cut through a call's
  // range in the exception table.
  const void *Anchor = &FuncletLayoutID;
  if (const PassInfo *Sections = PassRegistry::getPassRegistry()->getPassInfo(
          StringRef("bbsections-prepare"));
      Sections && TM.getBBSectionsType() == BasicBlockSection::All)
    Anchor = Sections->getTypeInfo();
  Passes.insertPass(Anchor, new MachineTrace(std::move(Target), Filter));
  return Error::success();
}

} // namespace flowkeep
