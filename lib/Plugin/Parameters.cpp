#include "Plugin/Parameters.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace flowkeep {

using Flag = std::pair<StringRef, bool *>;

/// Each parameter is a flag's name, perhaps after `no-`, or one that \p Other
/// accepts.
static Error parseFlags(StringRef Parameters, ArrayRef<Flag> Flags,
                        function_ref<bool(StringRef)> Other = nullptr) {
  for (StringRef Parameter : split(Parameters, ';')) {
    if (Parameter.empty() || (Other && Other(Parameter)))
      continue;
    StringRef Name = Parameter;
    bool Value = !Name.consume_front("no-");
    const Flag *Found =
        find_if(Flags, [&](const Flag &F) { return F.first == Name; });
    if (Found == Flags.end())
      return createStringError("unknown parameter '" + Parameter +
                               "'; expected " +
                               join(make_first_range(Flags), ", "));
    *Found->second = Value;
  }
  return Error::success();
}

Expected<ProfileGenOptions> parseProfileGen(StringRef Parameters) {
  ProfileGenOptions Options;
  bool Edges = true, All = false;
  if (Error E = parseFlags(Parameters, {{"edges", &Edges},
                                        {"paths", &Options.Paths},
                                        {"values", &Options.Values},
                                        {"contexts", &Options.Contexts},
                                        {"trips", &Options.Trips},
                                        {"all", &All},
                                        {"late", &Options.Late},
                                        {"atomic", &Options.Atomic},
                                        {"every-edge", &Options.EveryEdge}}))
    return E;
  if (!Edges)
    return createStringError("edges cannot be left out");
  for (bool *Kind :
       {&Options.Paths, &Options.Values, &Options.Contexts, &Options.Trips}) {
    *Kind |= All;
    if (*Kind && Options.Late)
      return createStringError("a late profile has only edges");
  }
  return Options;
}

Expected<bool> parseTraceGen(StringRef Parameters) {
  bool Values = false;
  if (Error E = parseFlags(Parameters, Flag{"values", &Values}))
    return E;
  return Values;
}

Expected<bool> parseProfileVerify(StringRef Parameters) {
  bool OnlyWarn = false;
  if (Error E = parseFlags(Parameters, Flag{"warn", &OnlyWarn}))
    return E;
  return OnlyWarn;
}

Expected<SimplifyCFGOptions> parseSimplifyCFG(StringRef Parameters) {
  SimplifyCFGOptions Options;
  auto Threshold = [&](StringRef Parameter) {
    return Parameter.consume_front("bonus-inst-threshold=") &&
           to_integer(Parameter, Options.BonusInstThreshold);
  };
  if (Error E = parseFlags(
          Parameters,
          {{"forward-switch-cond", &Options.ForwardSwitchCondToPhi},
           {"hoist-common-insts", &Options.HoistCommonInsts},
           {"hoist-loads-stores-with-cond-faulting",
            &Options.HoistLoadsStoresWithCondFaulting},
           {"keep-loops", &Options.NeedCanonicalLoop},
           {"simplify-cond-branch", &Options.SimplifyCondBranch},
           {"sink-common-insts", &Options.SinkCommonInsts},
           {"speculate-blocks", &Options.SpeculateBlocks},
           {"speculate-unpredictables", &Options.SpeculateUnpredictables},
           {"switch-range-to-icmp", &Options.ConvertSwitchRangeToICmp},
           {"switch-to-arithmetic", &Options.ConvertSwitchToArithmetic},
           {"switch-to-lookup", &Options.ConvertSwitchToLookupTable}},
          Threshold))
    return E;
  return Options;
}

Expected<LayoutAlgorithm> parseBlockPlacement(StringRef Parameters) {
  if (Parameters.empty() || Parameters == "default")
    return LayoutAlgorithm::Default;
  if (Parameters == "pettis-hansen")
    return LayoutAlgorithm::PettisHansen;
  if (Parameters == "ext-tsp")
    return LayoutAlgorithm::ExtTsp;
  return createStringError("unknown algorithm '" + Parameters +
                           "'; expected default, pettis-hansen, ext-tsp");
}

} // namespace flowkeep
