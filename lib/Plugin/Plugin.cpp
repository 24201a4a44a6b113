/// \file
/// The plugin's entry point: its options, and the names of its passes.

#include "CodeGen/Exemptions.h"
#include "CodeGen/FunctionOrder.h"
#include "CodeGen/Lowering.h"
#include "CodeGen/Placement.h"
#include "CodeGen/Splitting.h"
#include "Evidence/Evidence.h"
#include "Plugin/Build.h"
#include "Plugin/Following.h"
#include "Plugin/Idle.h"
#include "Plugin/LinkWarning.h"
#include "Plugin/Parameters.h"
#include "Plugin/Passes.h"
#include "Plugin/Report.h"
#include "Plugin/Statistics.h"
#include "Trace/Machine/MachineTrace.h"
#include "Transforms/BlockPlacement.h"
#include "Transforms/SimplifyCFG.h"
#include "Verify/PrintConstraints.h"
#include "flowkeep/ProfileUpdate/PathAnalysis.h"
#include "flowkeep/ProfileUpdate/ProfileAnalysis.h"
#include "llvm-c/Core.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"
#include <dlfcn.h>

using namespace llvm;

namespace flowkeep {

static cl::OptionCategory Category("FlowKeep options");

static cl::opt<std::string> ProfilePath(
    "flowkeep-profile", cl::cat(Category), cl::value_desc("file"),
    cl::desc("The .fkprof, .profdata or text profile that profile-load reads"));

static cl::opt<std::string> Generate(
    "flowkeep-generate", cl::cat(Category), cl::Hidden,
    cl::desc("For `flowkeep cc`: the parameters of profile-gen, with commas"));

static cl::list<std::string>
    Use("flowkeep-use", cl::cat(Category), cl::Hidden,
        cl::desc("For `flowkeep cc`: a profile to optimise with"));

static cl::list<std::string>
    PrefixMaps("flowkeep-prefix-map", cl::cat(Category), cl::Hidden,
               cl::desc("For `flowkeep cc`: OLD=NEW, for the source's path"));

static cl::opt<std::string> RemappingFile(
    "flowkeep-remapping-file", cl::cat(Category), cl::Hidden,
    cl::desc("For `flowkeep cc`: the file of -fprofile-remapping-file"));

static cl::opt<bool> SkipsStockCounters(
    "flowkeep-skip-stock-counters", cl::cat(Category), cl::Hidden,
    cl::desc("For `flowkeep cc`: leave out LLVM's instrumentation"));

static cl::opt<std::string> PreparedPath(
    "flowkeep-write-prepared", cl::cat(Category), cl::Hidden,
    cl::desc("For `flowkeep check` and `convert`: write the module as it would "
             "be counted, and stop"));

static cl::list<std::string> InputHash(
    "flowkeep-input-hash", cl::cat(Category), cl::Hidden,
    cl::desc("For `flowkeep cc`: text that only enters a ThinLTO cache's key"));

static cl::opt<cl::boolOrDefault> Keep(
    "flowkeep-keep", cl::cat(Category), cl::ValueOptional,
    cl::desc(
        "Keep the profile through every pass (the default, except in opt)"));

static cl::opt<cl::boolOrDefault> Place(
    "flowkeep-place", cl::cat(Category), cl::ValueOptional,
    cl::desc(
        "Order the machine blocks of every function that ran (the default, but "
        "in llc only of those that block-placement has seen)"));

static cl::opt<cl::boolOrDefault> RepairLowering(
    "flowkeep-repair-lowering", cl::cat(Category), cl::ValueOptional,
    cl::desc("Mend the probabilities of machine branches (the default "
             "wherever blocks are placed)"));

static cl::opt<cl::boolOrDefault>
    Split("flowkeep-split", cl::cat(Category), cl::ValueOptional,
          cl::desc("Move blocks that never ran out of their functions (the "
                   "default wherever all functions are placed)"));

static cl::opt<cl::boolOrDefault> OrderFunctions(
    "flowkeep-order-functions", cl::cat(Category), cl::ValueOptional,
    cl::desc("Have the linker order functions by their calls (the default "
             "wherever all functions are placed)"));

namespace {
enum class TraceLevel : uint8_t { None, IR, Values, Machine };
} // namespace

static cl::opt<TraceLevel> Trace(
    "flowkeep-trace", cl::cat(Category), cl::desc("Record every memory access"),
    cl::values(clEnumValN(TraceLevel::IR, "ir", "At the end of optimisation"),
               clEnumValN(TraceLevel::Values, "values",
                          "The same, with values"),
               clEnumValN(TraceLevel::Machine, "machine",
                          "After register allocation")));

static cl::list<std::string> TraceOnly("flowkeep-trace-only", cl::cat(Category),
                                       cl::value_desc("glob"),
                                       cl::desc("Trace only these functions"));

static cl::list<std::string>
    TraceSkip("flowkeep-trace-skip", cl::cat(Category), cl::value_desc("glob"),
              cl::desc("Do not trace these functions"));

static cl::opt<AuditMode> Audit(
    "flowkeep-audit", cl::cat(Category), cl::ValueOptional,
    cl::desc("Report the weights that a pass leaves missing or provably wrong"),
    cl::values(clEnumValN(AuditMode::Warn, "", "As warnings"),
               clEnumValN(AuditMode::Warn, "warn", "The same"),
               clEnumValN(AuditMode::Error, "error", "As errors"),
               clEnumValN(AuditMode::Strict, "strict",
                          "As errors, however small")));

static cl::opt<uint64_t> AuditSeed(
    "flowkeep-audit-seed", cl::cat(Category),
    cl::desc("Make up a profile for an audited module that has none"));

static cl::opt<bool> VerifyEachEdit(
    "flowkeep-verify-each-edit", cl::cat(Category),
    cl::desc(
        "Verify the counts after every edit, and every pass that is followed"));

static cl::opt<unsigned> SolverBudget(
    "flowkeep-solver-budget", cl::cat(Category),
    cl::init(SolverOptions().Budget),
    cl::desc("Z3's resource limit for one function; 0 turns Z3 off"));

static cl::opt<std::string> DumpConstraints(
    "flowkeep-dump-constraints", cl::cat(Category), cl::ValueOptional,
    cl::value_desc("function"),
    cl::desc("Print each constraint system that the tracker solves"));

static SolverOptions solverOptions() { return {SolverBudget}; }

static void dumpConstraints(Function &F, StringRef Pass,
                            const FlowConstraints &S) {
  if (DumpConstraints.getNumOccurrences() &&
      (DumpConstraints.empty() || F.getName() == DumpConstraints))
    printConstraints(errs(), F, Pass, S);
}

static TraceFilter traceFilter() {
  Expected<TraceFilter> Filter = TraceFilter::create(TraceOnly, TraceSkip);
  if (!Filter)
    reportFatalUsageError(Filter.takeError());
  return *Filter;
}

/// The parameters of \p Text, if it names \p Pass. Bad ones end the run here,
/// since a parsing callback has no way to say what was wrong.
template <typename T>
static std::optional<T> match(StringRef Text, StringRef Pass,
                              Expected<T> (&Parse)(StringRef)) {
  if (!PassBuilder::checkParametrizedPassName(Text, Pass))
    return std::nullopt;
  Expected<T> Parameters = PassBuilder::parsePassParameters(Parse, Text, Pass);
  if (!Parameters)
    reportFatalUsageError(Pass + ": " + toString(Parameters.takeError()));
  return *Parameters;
}

static bool addFunctionPass(StringRef Name, FunctionPassManager &Passes) {
  if (auto Options = match(Name, "simplifycfg-pu", parseSimplifyCFG))
    Passes.addPass(ProfileSimplifyCFGPass(
        *Options, {solverOptions(), VerifyEachEdit ? verifyAfterEdit : nullptr},
        dumpConstraints));
  else if (auto Algorithm = match(Name, "block-placement", parseBlockPlacement))
    Passes.addPass(BlockPlacementPass(*Algorithm));
  else if (auto OnlyWarn = match(Name, "profile-verify", parseProfileVerify))
    Passes.addPass(ProfileVerifyPass{{}, *OnlyWarn});
  else if (Name == "print<profile>")
    Passes.addPass(ProfilePrinterPass());
  else if (Name == "print<paths>")
    Passes.addPass(PathPrinterPass());
  else
    return false;
  return true;
}

static bool addModulePass(StringRef Name, ModulePassManager &Passes,
                          const ProfileSource &Profile) {
  if (auto Options = match(Name, "profile-gen", parseProfileGen)) {
    Passes.addPass(ProfileGenPass{{}, *Options});
  } else if (auto Values = match(Name, "trace-gen", parseTraceGen)) {
    Passes.addPass(TraceGenPass{{}, {traceFilter(), *Values}});
  } else if (Name == "profile-load" && ProfilePath.getNumOccurrences()) {
    Passes.addPass(ProfileLoadPass{{}, Profile, solverOptions()});
  } else if (Name == "profile-load" || Name == "profile-repair") {
    Passes.addPass(ProfileLoadPass{{}, std::nullopt, solverOptions()});
  } else if (auto OnlyWarn =
                 match(Name, "profile-verify", parseProfileVerify)) {
    Passes.addPass(ProfileVerifyPass{{}, *OnlyWarn});
  } else if (FunctionPassManager Inner; addFunctionPass(Name, Inner)) {
    // After a module pass, LLVM does not try a plugin's function passes.
    Passes.addPass(createModuleToFunctionPassAdaptor(std::move(Inner)));
  } else {
    return false;
  }
  return true;
}

/// In opt the user names the passes, and gets no others. A compiler or linker
/// that loads the plugin can only want it to keep the profile.
static bool shouldKeep() {
  if (Keep != cl::BOU_UNSET)
    return Keep == cl::BOU_TRUE;
  return Audit == AuditMode::Off &&
         !cl::getRegisteredOptions().contains("passes");
}

static bool isOn(cl::boolOrDefault Option, bool ByDefault) {
  return Option == cl::BOU_UNSET ? ByDefault : Option == cl::BOU_TRUE;
}

static SmallVector<MachinePass> turnedOff() {
  SmallVector<MachinePass> Off;
  for (auto [Option, Pass] :
       {std::pair{RepairLowering.getValue(), MachinePass::LoweringRepair},
        {Place, MachinePass::Placement},
        {Split, MachinePass::Splitting},
        {OrderFunctions, MachinePass::FunctionOrder}})
    if (!isOn(Option, Place != cl::BOU_FALSE))
      Off.push_back(Pass);
  return Off;
}

static void addMachinePasses(TargetMachine &TM, PassManagerBase &Manager,
                             TargetPassConfig *Passes) {
  bool IsLlc = cl::getRegisteredOptions().contains("time-compilations");
  bool Places = isOn(Place, Audit == AuditMode::Off),
       AllProfiled = Place == cl::BOU_TRUE || !IsLlc;
  if (isOn(RepairLowering, Places))
    addLoweringRepair(*Passes, AllProfiled || RepairLowering == cl::BOU_TRUE,
                      solverOptions());
  if (Places)
    addMachinePlacement(*Passes, AllProfiled);
  if (isOn(Split, Places && AllProfiled))
    addSplitting(*Passes, TM);
  if (isOn(OrderFunctions, Places && AllProfiled))
    addFunctionOrder(*Passes, TM);
  if (Trace == TraceLevel::Machine)
    if (Error E = addMachineTracing(*Passes, TM, traceFilter()))
      Manager.add(createRefusal(toString(std::move(E))));
}

static const RegisterTargetPassConfigCallback MachinePasses(addMachinePasses);

/// A pass of another plugin may read the profile through PathAnalysis.
static bool hasOtherPlugins() {
  cl::Option *Plugins = cl::getRegisteredOptions().lookup("load-pass-plugin");
  return Plugins && Plugins->getNumOccurrences() > 1;
}

static void registerPassNames(PassBuilder &Builder,
                              const ProfileSource &Profile) {
  using Nested = ArrayRef<PassBuilder::PipelineElement>;
  auto IsRead = std::make_shared<bool>(hasOtherPlugins());
  Builder.registerPipelineParsingCallback(
      [=](StringRef Name, ModulePassManager &Passes, Nested Inner) {
        *IsRead |= Name == "profile-load" || Name == "print<paths>";
        return Inner.empty() && addModulePass(Name, Passes, Profile);
      });
  Builder.registerPipelineParsingCallback(
      [=](StringRef Name, FunctionPassManager &Passes, Nested Inner) {
        *IsRead |= Name == "print<paths>";
        return Inner.empty() && addFunctionPass(Name, Passes);
      });
  if (auto *Callbacks = Builder.getPassInstrumentationCallbacks()) {
    warnOfOptNone(*Callbacks, /*OfAnyPass=*/Audit != AuditMode::Off);
    warnOfPlacingBlindly(*Callbacks);
    printStatisticsAtEnd(*Callbacks);
    if (ProfilePath.getNumOccurrences())
      warnOfUnloadedProfile(*Callbacks, IsRead);
  }
}

static void registerCallbacks(PassBuilder &Builder) {
  registerLinkWarning(Builder,
                      {shouldKeep(),
                       Trace == TraceLevel::IR || Trace == TraceLevel::Values,
                       Trace == TraceLevel::Machine,
                       is_contained(split(Generate, ','), "late")});
  std::optional<uint64_t> Seed;
  if (AuditSeed.getNumOccurrences())
    Seed = AuditSeed;
  std::vector<ProfileSource> Used(Use.begin(), Use.end());
  ProfileSource Profile(ProfilePath);
  std::vector<ProfileSource> Given =
      ProfilePath.empty() ? Used : std::vector{Profile};
  registerFollowing(Builder, {shouldKeep(), VerifyEachEdit, Audit, Seed,
                              solverOptions(), dumpConstraints, Given});
  std::optional<ProfileGenOptions> Counting;
  if (Generate.getNumOccurrences())
    Counting = match("profile-gen<" + join(split(Generate, ','), ";") + ">",
                     "profile-gen", parseProfileGen);
  registerPrefixMaps(Builder, PrefixMaps);
  registerExemptions(Builder, turnedOff());
  registerBuild(Builder, {Counting, Used, solverOptions(), RemappingFile,
                          SkipsStockCounters, PreparedPath});
  if (Trace == TraceLevel::IR || Trace == TraceLevel::Values)
    registerTracing(Builder, {traceFilter(), Trace == TraceLevel::Values});

  Builder.registerAnalysisRegistrationCallback(
      [Profile, Given](FunctionAnalysisManager &FAM) {
        FAM.registerPass([] { return ProfileAnalysis(solverOptions()); });
        FAM.registerPass([&] { return PathAnalysis(Profile); });
        FAM.registerPass([&] { return EvidenceAnalysis(Given); });
      });
  registerPassNames(Builder, Profile);
}

} // namespace flowkeep

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  // Another LLVM would say only that the plugin's interface has changed.
  if (void *Hosts = dlsym(RTLD_DEFAULT, "LLVMContextCreate");
      Hosts && Hosts != reinterpret_cast<void *>(&LLVMContextCreate)) {
    errs() << "flowkeep: this plugin is for LLVM " LLVM_VERSION_STRING
              ", and the program that loaded it has another; "
              "use clang-22 or opt-22, or `flowkeep cc` and `flowkeep opt`\n";
    return {0, "FlowKeep", FLOWKEEP_VERSION, nullptr};
  }
  return {LLVM_PLUGIN_API_VERSION, "FlowKeep", FLOWKEEP_VERSION,
          flowkeep::registerCallbacks};
}
