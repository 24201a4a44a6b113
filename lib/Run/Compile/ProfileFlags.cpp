#include "Run/Compile/ProfileFlags.h"

using namespace clang::options;
using namespace llvm;

namespace flowkeep {

/// These change how LLVM counts, or the point at which it does.
constexpr StringRef StockOptions[] = {"disable-preinline",
                                      "pgo-block-coverage",
                                      "pgo-function-entry-coverage",
                                      "pgo-instrument-cold-function-only",
                                      "pgo-temporal-instrumentation",
                                      "preinline-threshold",
                                      "sampled-instrumentation"};

static bool countsByItself(const Request &Asked) {
  return Asked.isOn({OPT_fprofile_generate, OPT_fprofile_generate_EQ},
                    OPT_fno_profile_generate);
}

static bool choosesFunctions(const Request &Asked) {
  return Asked.has(OPT_fprofile_list_EQ) ||
         Asked.has(OPT_fprofile_function_groups);
}

Error checkProfileFlags(const Request &Asked, bool Counts, bool Loads) {
  const opt::ArgList &Args = Asked.Parsed;
  auto Refuse = [&](const opt::Arg &A, const Twine &Why) {
    return createStringError("'" + A.getAsString(Args) + "' " + Why);
  };
  for (const opt::Arg *A :
       {Args.getLastArg(OPT_fprofile_instr_use, OPT_fprofile_instr_use_EQ,
                        OPT_fprofile_use_EQ, OPT_fno_profile_instr_use),
        Args.getLastArg(OPT_fprofile_sample_use_EQ,
                        OPT_fno_profile_sample_use)})
    if (A && Loads && !A->getSpelling().starts_with("-fno-"))
      return Refuse(*A, "loads a second profile; give only one, with --use");
  for (const opt::Arg *A : Args.filtered(OPT_mllvm))
    if ((Counts || Loads) && !countsByItself(Asked) &&
        is_contained(StockOptions,
                     StringRef(A->getValue()).ltrim('-').split('=').first))
      return Refuse(*A,
                    "is for LLVM's counters, and has no effect on a .fkprof");
  if (const opt::Arg *A = Args.getLastArg(
          OPT_fprofile_instr_generate, OPT_fprofile_instr_generate_EQ,
          OPT_fcs_profile_generate, OPT_fcs_profile_generate_EQ);
      A && Counts && choosesFunctions(Asked))
    return Refuse(*A, "and --generate cannot share a list of functions");
  return Error::success();
}

/// Whether a warning of the plugin would fail the compile.
static bool warningsAreErrors(const Request &Asked) {
  bool All = false, IsOff = Asked.has(OPT_w);
  std::optional<bool> Own;
  for (const opt::Arg *A : Asked.Parsed.filtered(OPT_W_Joined)) {
    StringRef Name = A->getValue();
    bool IsOn = !Name.consume_front("no-");
    if (Name == "error")
      All = IsOn;
    else if (Name == "error=backend-plugin")
      Own = IsOn;
    else if (Name == "backend-plugin" || Name == "everything")
      IsOff = !IsOn || Asked.has(OPT_w);
  }
  return !IsOff && Own.value_or(All);
}

void addProfileFlags(const Request &Asked, bool Counts, bool Loads,
                     Words &Flags, Words &Options) {
  if (warningsAreErrors(Asked))
    Options.emplace_back("-flowkeep-print-notes");
  // The front end marks the functions to leave out only if LLVM is to count.
  if (Counts && choosesFunctions(Asked) && !countsByItself(Asked)) {
    append_values(Flags, "-Xclang", "-fprofile-instrument=llvm", "-Xclang",
                  "-U__LLVM_INSTR_PROFILE_GENERATE");
    Options.emplace_back("-flowkeep-skip-stock-counters");
  }
  if (!Loads)
    return;
  if (StringRef Map =
          Asked.Parsed.getLastArgValue(OPT_fprofile_remapping_file_EQ);
      !Map.empty())
    Options.push_back(("-flowkeep-remapping-file=" + Map).str());
  if (Asked.isOn({OPT_fdiagnostics_show_hotness},
                 OPT_fno_diagnostics_show_hotness) ||
      Asked.Parsed.hasArgNoClaim(
          OPT_fsave_optimization_record, OPT_fsave_optimization_record_EQ,
          OPT_foptimization_record_file_EQ, OPT_foptimization_record_passes_EQ,
          OPT_fdiagnostics_hotness_threshold_EQ))
    Options.push_back(("-flowkeep-remarks-with-hotness=" +
                       Asked.Parsed.getLastArgValue(
                           OPT_fdiagnostics_hotness_threshold_EQ, "0"))
                          .str());
  if (StringRef Percent =
          Asked.Parsed.getLastArgValue(OPT_fdiagnostics_misexpect_tolerance_EQ);
      !Percent.empty())
    Options.push_back(("-misexpect-tolerance=" + Percent).str());
}

bool isReplacedWhenLoading(ArrayRef<const char *> Argument) {
  return parseClangArguments(Argument).hasArgNoClaim(
      OPT_fdiagnostics_show_hotness, OPT_fdiagnostics_hotness_threshold_EQ,
      OPT_fdiagnostics_misexpect_tolerance_EQ);
}

} // namespace flowkeep
