#include "Load/Fit.h"
#include "Load/Analyses.h"
#include "Load/Stock/StockCounts.h"
#include "Profile/Metadata.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace flowkeep {

ModuleFit::ModuleFit(ArrayRef<FunctionCounters> All) {
  for (const FunctionCounters &Measured : All) {
    const Function &F = *Measured.F;
    if (Measured.Fit == FunctionCounters::Uncounted)
      continue;
    if (Measured.Fit == FunctionCounters::Fits) {
      ++NumFitting;
      NumBranching +=
          any_of(F, [](const BasicBlock &BB) { return succ_size(&BB) > 1; });
    } else if (Measured.Fit == FunctionCounters::Differs) {
      Different.push_back(F.getName().str());
    } else if (!F.isWeakForLinker()) {
      Absent.push_back(F.getName().str());
    }
  }
}

bool isFromFrontEnd(const Module &M) {
  return any_of(M, [](const Function &F) {
    return !F.isDeclaration() && !F.hasOptNone() &&
           any_of(F.front(), [](const Instruction &I) {
             return isa<AllocaInst>(I) &&
                    isAllocaPromotable(cast<AllocaInst>(&I));
           });
  });
}

bool isOptimised(const Module &M) {
  auto IsMarkedTail = [](const Instruction &I) {
    const auto *Call = dyn_cast<CallInst>(&I);
    return Call && Call->getTailCallKind() == CallInst::TCK_Tail;
  };
  // The front end marks none of this, except in C++'s thunks and `main`.
  return !isFromFrontEnd(M) && any_of(M, [&](const Function &F) {
    return !F.isDeclaration() && !F.getName().starts_with("_ZT") &&
           (F.hasNoSync() || F.hasFnAttribute(Attribute::NoFree) ||
            (F.doesNotRecurse() && F.getName() != "main" &&
             !F.hasLocalLinkage()) ||
            any_of(instructions(F), IsMarkedTail));
  });
}

namespace {

struct Trial {
  bool isPerfect() const { return Fits && !NumMisfits && IsConsistent; }
  /// Less is better. A function that was inlined away is no misfit, so the
  /// number that fit says little.
  auto rank() const { return std::tuple(!Fits, NumMisfits, !IsConsistent); }

  bool Fits;
  size_t NumMisfits;
  bool IsConsistent;
};

} // namespace

static Trial tryOnCopy(MemoryBufferRef Bitcode,
                       std::optional<TrainingBuild> Build,
                       const IndexedProfile &Profile) {
  LLVMContext Quiet;
  Quiet.setDiagnosticHandlerCallBack([](const DiagnosticInfo *, void *) {});
  std::unique_ptr<Module> Copy = cantFail(parseBitcodeFile(Bitcode, Quiet));
  for_each(*Copy, clearProfile);
  if (Build)
    prepareAs(*Copy, *Build);
  Analyses All;
  std::vector<FunctionCounters> Measured =
      matchCounters(*Copy, All.OfFunctions, Profile, /*IsCS=*/false);
  ModuleFit Fit(Measured);
  return {Fit.NumFitting != 0, Fit.Different.size() + Fit.Absent.size(),
          !Fit.Different.empty() ||
              !deriveCounts(*Copy, Measured, All.OfFunctions).Contradicted};
}

std::optional<TrainingBuild> chooseBuild(const Module &M,
                                         const IndexedProfile &Profile) {
  if (isOptimised(M))
    return std::nullopt;
  // The order of uses sways some passes, and a clone would not keep it.
  SmallString<0> Bytes;
  raw_svector_ostream OS(Bytes);
  WriteBitcodeToFile(M, OS, /*ShouldPreserveUseListOrder=*/true);
  MemoryBufferRef Bitcode(Bytes, M.getModuleIdentifier());

  // Of those that fit equally well, the first is taken.
  std::vector<std::optional<TrainingBuild>> Builds;
  append_range(Builds, possibleBuilds(M));
  Builds.insert(isFromFrontEnd(M) ? Builds.begin() + 1 : Builds.begin(),
                std::nullopt);
  std::optional<Trial> Best;
  std::optional<TrainingBuild> Chosen;
  for (std::optional<TrainingBuild> Build : Builds) {
    Trial Next = tryOnCopy(Bitcode, Build, Profile);
    if (!Best || Next.rank() < Best->rank()) {
      Best = Next;
      Chosen = Build;
    }
    if (Next.isPerfect())
      break;
  }
  return Chosen;
}

} // namespace flowkeep
