#include "Run/Compile/BackendConfig.h"
#include "Run/Process.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Frontend/Driver/CodeGenOptions.h"
#include "llvm/Remarks/HotnessThresholdParser.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace flowkeep {

static unsigned optLevelOf(const Job &Backend) {
  return StringSwitch<unsigned>(Backend.joined("-O").value_or("0"))
      .Case("0", 0)
      .Cases({"", "1", "g"}, 1)
      .Cases({"2", "s", "z"}, 2)
      .Default(3);
}

/// The cost models that steer the optimiser depend on these.
static void configureTarget(const Job &Backend, lto::Config &Conf) {
  Conf.OverrideTriple = Backend.after("-triple");
  Conf.CPU = Backend.after("-target-cpu");
  Conf.MAttrs = Backend.allAfter("-target-feature");
  Conf.Options.MCOptions.ABIName = Backend.after("-target-abi");
  Conf.RelocModel =
      StringSwitch<Reloc::Model>(Backend.after("-mrelocation-model"))
          .Case("static", Reloc::Static)
          .Case("dynamic-no-pic", Reloc::DynamicNoPIC)
          .Case("ropi", Reloc::ROPI)
          .Case("rwpi", Reloc::RWPI)
          .Case("ropi-rwpi", Reloc::ROPI_RWPI)
          .Default(Reloc::PIC_);
  Conf.CodeModel = StringSwitch<std::optional<CodeModel::Model>>(
                       Backend.joined("-mcmodel=").value_or(""))
                       .Case("tiny", CodeModel::Tiny)
                       .Case("small", CodeModel::Small)
                       .Case("kernel", CodeModel::Kernel)
                       .Case("medium", CodeModel::Medium)
                       .Case("large", CodeModel::Large)
                       .Default(std::nullopt);
  if (Backend.joined("-ffp-contract=") == "fast")
    Conf.Options.AllowFPOpFusion = FPOpFusion::Fast;
  Conf.Options.EmulatedTLS = Backend.has("-femulated-tls");
  Conf.Options.VecLib =
      StringSwitch<VectorLibrary>(Backend.joined("-fveclib=").value_or(""))
          .Case("Accelerate", VectorLibrary::Accelerate)
          .Case("AMDLIBM", VectorLibrary::AMDLIBM)
          .Case("ArmPL", VectorLibrary::ArmPL)
          .Case("Darwin_libsystem_m", VectorLibrary::DarwinLibSystemM)
          .Case("libmvec", VectorLibrary::LIBMVEC)
          .Case("MASSV", VectorLibrary::MASSV)
          .Case("SLEEF", VectorLibrary::SLEEFGNUABI)
          .Case("SVML", VectorLibrary::SVML)
          .Default(VectorLibrary::NoLibrary);
}

static void configurePipeline(const Job &Backend, lto::Config &Conf) {
  Conf.OptLevel = optLevelOf(Backend);
  Conf.CGOptLevel = CodeGenOptLevel(Conf.OptLevel);
  // Clang has one flag for both.
  Conf.PTO.LoopUnrolling = Conf.PTO.LoopInterleaving =
      Backend.has("-funroll-loops") ||
      (Conf.OptLevel > 1 && !Backend.has("-fno-unroll-loops"));
  Conf.PTO.LoopInterchange = Backend.has("-floop-interchange");
  Conf.PTO.LoopFusion = Backend.has("-fexperimental-loop-fusion");
  Conf.PTO.LoopVectorization = Backend.has("-vectorize-loops");
  Conf.PTO.SLPVectorization = Backend.has("-vectorize-slp");
  Conf.PTO.CallGraphProfile = !Backend.has("-no-integrated-as");
  Conf.DebugPassManager = Backend.has("-fdebug-pass-manager");
  Conf.VerifyEach = Backend.has("-llvm-verify-each");
  // Clang discards the names of values only when it compiles source code.
  Conf.ShouldDiscardValueNames = false;
  Conf.PassPlugins = {loadableName(pluginPath())};
}

static void configureProfiles(const Job &Backend, lto::Config &Conf) {
  Conf.SampleProfile = Backend.joined("-fprofile-sample-use=").value_or("");
  Conf.ProfileRemapping =
      Backend.joined("-fprofile-remapping-file=").value_or("");
  Conf.RunCSIRInstr = Backend.has("-fprofile-instrument=csllvm");
  if (Conf.RunCSIRInstr)
    Conf.CSIRProfile = Backend.joined("-fprofile-instrument-path=")
                           .value_or(driver::getDefaultProfileGenName());
  else if (Backend.has("-fprofile-instrument-use=csllvm"))
    Conf.CSIRProfile =
        Backend.joined("-fprofile-instrument-use-path=").value_or("");
}

static Error configureReports(const Job &Backend, lto::Config &Conf) {
  Conf.RemarksFilename = Backend.after("-opt-record-file");
  Conf.RemarksPasses = Backend.after("-opt-record-passes");
  Conf.RemarksFormat = Backend.after("-opt-record-format");
  Conf.RemarksWithHotness = Backend.has("-fdiagnostics-show-hotness");
  if (auto Threshold = Backend.joined("-fdiagnostics-hotness-threshold="))
    if (Error E = remarks::parseHotnessThresholdOption(*Threshold)
                      .moveInto(Conf.RemarksHotnessThreshold))
      return E;
  std::optional<StringRef> Where = Backend.joined("-save-temps=");
  if (!Where)
    return Error::success();
  std::string Output = Backend.after("-o");
  return Conf.addSaveTemps(
      (Where == "obj" ? Output : sys::path::filename(Output).str()) + ".");
}

static Error parseLLVMOptions(const Job &Backend) {
  // Clang runs no pass of another plugin here, but accepts its options.
  Words Libraries = Backend.allAfter("-load"), Options{"flowkeep cc"};
  for (StringRef Word : Backend.Line) {
    if (Word.consume_front("-fpass-plugin="))
      Libraries.push_back(Word.str());
    for (StringRef Kind : {"", "-missed", "-analysis"})
      if (auto [Flag, Passes] = Word.split('=');
          Flag == ("-Rpass" + Kind).str())
        Options.push_back(
            ("-pass-remarks" + Kind + "=" + (Passes.empty() ? ".*" : Passes))
                .str());
  }
  std::string Problem;
  for (const std::string &Path : Libraries)
    if (sys::DynamicLibrary::LoadLibraryPermanently(loadableName(Path).c_str(),
                                                    &Problem))
      return createStringError(Problem);
  append_range(Options, Backend.allAfter("-mllvm"));
  SmallVector<const char *> Pointers =
      map_to_vector<0>(Options, std::mem_fn(&std::string::c_str));
  raw_string_ostream OS(Problem);
  if (cl::ParseCommandLineOptions(Pointers.size(), Pointers.data(), "", &OS))
    return Error::success();
  return createStringError("-mllvm: " + StringRef(Problem).rtrim());
}

Error configureBackend(const Job &Backend, lto::Config &Conf) {
  if (Error E = parseLLVMOptions(Backend))
    return E;
  // The defaults of these come from LLVM's options.
  Conf.PTO = PipelineTuningOptions();
  configureTarget(Backend, Conf);
  configurePipeline(Backend, Conf);
  configureProfiles(Backend, Conf);
  return configureReports(Backend, Conf);
}

} // namespace flowkeep
