#include "Plugin/StockLoading.h"
#include "Load/ProfileLoad.h"
#include "Load/Stock/StockCounts.h"
#include "Plugin/Report.h"
#include "ProfileData/ProfileFile.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Transforms/Instrumentation/PGOInstrumentation.h"

using namespace llvm;

namespace flowkeep {
namespace {

/// LLVM offers a plugin no way to learn which profile is in use. An explicit
/// instantiation may name a private member, and this one hands it out.
// NOLINTBEGIN(llvm-prefer-static-over-anonymous-namespace)
const std::optional<PGOOptions> &pgoOptionsOf(const PassBuilder &Builder);
template <std::optional<PGOOptions> PassBuilder::*Member> struct OptionsAccess {
  friend const std::optional<PGOOptions> &
  pgoOptionsOf(const PassBuilder &Builder) {
    return Builder.*Member;
  }
};
template struct OptionsAccess<&PassBuilder::PGOOpt>;
// NOLINTEND(llvm-prefer-static-over-anonymous-namespace)

class LoaderWitness {
public:
  explicit LoaderWitness(const PGOOptions &Options) : Options(Options) {}

  void before(Module &M) {
    // LLVM will open the file too, and reports what is wrong with it.
    if (!FAM || !sys::fs::is_regular_file(Options.ProfileFile))
      return;
    Expected<ProfileFile> File = ProfileFile::open(Options.ProfileFile);
    std::optional<IndexedProfile> Profile =
        expectedToOptional(File ? File->indexed() : File.takeError());
    if (!Profile || errorToBool(Profile->checkCountsEdges()))
      return;
    HadProfile = M.getProfileSummary(/*IsCS=*/false);
    IsCS = HadProfile && Options.CSAction == PGOOptions::CSIRUse;
    if (!IsCS || Profile->hasSecondRun())
      Measured = matchCounters(M, *FAM, *Profile, IsCS);
  }

  void after(Module &M, bool Changed) {
    std::vector<FunctionCounters> All = std::exchange(Measured, {});
    if (!Changed || All.empty() || !M.getProfileSummary(IsCS))
      return;
    if (!IsCS)
      warnIfUncovered(M, All);
    StockCounts Counts = deriveCounts(M, All, *FAM);
    // An earlier profile changes the probabilities by which LLVM places its
    // counters.
    if (HadProfile && !IsCS)
      Counts.demote();
    Counts.store(*FAM);
  }

  /// Whether the profile has nothing of \p M but another program's `main`, of
  /// which LLVM would warn.
  bool isAnotherProgram(Module &M) {
    if (!isTrivialProgram(M))
      return false;
    before(M);
    std::vector<FunctionCounters> All = std::exchange(Measured, {});
    return !All.empty() && all_of(All, [](const FunctionCounters &C) {
      return C.F->getName() == "main"
                 ? C.Fit != FunctionCounters::Fits
                 : C.Fit == FunctionCounters::Absent || C.F->isWeakForLinker();
    });
  }

  FunctionAnalysisManager *FAM = nullptr;

private:
  /// Inline functions do not count, since other files have them too.
  void warnIfUncovered(Module &M, ArrayRef<FunctionCounters> All) const {
    auto Own = make_filter_range(All, [](const FunctionCounters &C) {
      return !C.F->isWeakForLinker() && C.Fit != FunctionCounters::Uncounted;
    });
    if (!Own.empty() && none_of(Own, [](const FunctionCounters &C) {
          return C.F->getEntryCount().has_value();
        }))
      reportWarnings(M.getContext(),
                     Options.ProfileFile +
                         ": the profile has counts for no function of '" +
                         M.getModuleIdentifier() +
                         "'; its code was not in the trained program, never "
                         "ran and was left out by --sparse, or was built with "
                         "other flags or another -O level");
  }

  PGOOptions Options;
  std::vector<FunctionCounters> Measured;
  bool HadProfile = false;
  bool IsCS = false;
};

} // namespace

void registerStockLoading(PassBuilder &Builder) {
  PassInstrumentationCallbacks *Callbacks =
      Builder.getPassInstrumentationCallbacks();
  std::optional<PGOOptions> Options = pgoOptionsOf(Builder);
  // In opt, this option gives `pgo-instr-use` its file.
  if (auto *Named = static_cast<cl::opt<std::string> *>(
          cl::getRegisteredOptions().lookup("pgo-test-profile-file"));
      Named && !Named->empty())
    Options.emplace(*Named, "", "", "", PGOOptions::IRUse);
  if (!Callbacks || !Options || Options->ProfileFile.empty())
    return;
  auto Witness = std::make_shared<LoaderWitness>(*Options);
  Builder.registerAnalysisRegistrationCallback(
      [Witness](FunctionAnalysisManager &FAM) { Witness->FAM = &FAM; });
  auto ModuleOf = [](const Any &Unit) -> Module & {
    return const_cast<Module &>(*any_cast<const Module *>(Unit));
  };
  Callbacks->registerShouldRunOptionalPassCallback(
      [=](StringRef Name, const Any &Unit) {
        return Name != PGOInstrumentationUse::name() ||
               !Witness->isAnotherProgram(ModuleOf(Unit));
      });
  Callbacks->registerBeforeNonSkippedPassCallback(
      [=](StringRef Name, const Any &Unit) {
        if (Name == PGOInstrumentationUse::name())
          Witness->before(ModuleOf(Unit));
      });
  Callbacks->registerAfterPassCallback(
      [=](StringRef Name, const Any &Unit, const PreservedAnalyses &Kept) {
        if (Name == PGOInstrumentationUse::name())
          Witness->after(ModuleOf(Unit), !Kept.areAllPreserved());
      });
}

} // namespace flowkeep
