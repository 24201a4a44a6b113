/// \file
/// `flowkeep hunt`: searches for modules on which a pass gets weights wrong.

#include "Run/Hunt/Hunt.h"
#include "Audit/PassBlame.h"
#include "Report/ProofSummary.h"
#include "Run/Audit/Reduce.h"
#include "Verb.h"
#include "Verify/Print.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace flowkeep {

namespace {

struct Options {
  cl::OptionCategory Category{"Options"};
  cl::cat Own{Category};
  cl::list<std::string> Inputs{cl::Positional, Own,
                               cl::desc("[MODULE|FOLDER...]")};
  cl::opt<std::string> Passes{"passes", Own, cl::Required,
                              cl::value_desc("pipeline"),
                              cl::desc("The pass, as for opt")};
  cl::opt<uint64_t> Seed{"seed", Own, cl::init(1),
                         cl::desc("The seed of the search")};
  cl::opt<unsigned> Budget{
      "budget", Own, cl::init(100), cl::value_desc("modules"),
      cl::desc("How many to try besides the given ones (default 100)")};
  cl::opt<unsigned> SearchSeconds{"time", Own, cl::value_desc("seconds"),
                                  cl::desc("End the search after this long")};
  cl::opt<unsigned> ModuleSeconds{
      "timeout", Own, cl::init(60), cl::value_desc("seconds"),
      cl::desc("The limit for one module (default 60)")};
  cl::opt<unsigned> ShrinkSeconds{
      "shrink-time", Own, cl::init(60), cl::value_desc("seconds"),
      cl::desc("The limit for shrinking one reproducer (default 60)")};
  cl::opt<std::string> Folder{
      "reproduce", Own, cl::init("found"), cl::value_desc("folder"),
      cl::desc("Where to write reproducers (default: found)")};
  cl::opt<bool> Strict{
      "strict", Own,
      cl::desc("A probability may be off by 1e-6, and not by a point")};
  cl::opt<bool> AsJSON{"json", Own, cl::desc("Print JSON")};
  PluginOption Plugins{Category};
};

} // namespace

/// Returns the file. Its name holds a hash, so that it replaces nothing that
/// another hunt has found.
static Expected<std::string> writeReproducer(const Fault &Found, unsigned Rank,
                                             const Options &Given,
                                             const HuntOptions &How) {
  std::string Text;
  raw_string_ostream OS(Text);
  OS << runLine(How.Flags, Given.Passes) << ";\n; ";
  printEscapedString(Found.Verdict ? Found.Verdict->Place : Found.Cause, OS);
  OS << '\n';
  if (Found.Verdict)
    ProofSummary{{}, How.Tolerance}.print(OS, *Found.Verdict, ";   ");
  removeOwnMetadata(*Found.Example);
  Found.Example->setModuleIdentifier("");
  Found.Example->setSourceFileName("");
  OS << '\n' << *Found.Example;

  if (std::error_code Failure = sys::fs::create_directories(Given.Folder))
    return createFileError(Given.Folder, Failure);
  std::string Path = formatv("{0}/{1}-{2:x-8}.ll", Given.Folder, Rank,
                             uint32_t(xxh3_64bits(Text)));
  if (Error E = writeFile(Path, Text))
    return E;
  return Path;
}

Expected<Status> runHunt(Arguments Args) {
  static Options Given;
  if (Error E = Given.Plugins.check(parseOptions(
          Args, Given.Category,
          "Searches for modules on which a pass gets weights wrong. It "
          "generates "
          "some, and\nmutates those that it is given. LLVM's own options work "
          "too.\n\n"
          "  flowkeep hunt --passes=simplifycfg --budget=500 test/\n")))
    return E;
  Expected<std::vector<std::string>> Inputs = findModules(Given.Inputs);
  if (!Inputs)
    return Inputs.takeError();
  LLVMContext Ctx;
  Pipeline Passes{Given.Passes, Given.Plugins.Loaded};
  if (Module Empty("", Ctx); Error E = Passes.expand(Empty).takeError())
    return E;
  Expected<std::unique_ptr<Scratch>> Files = Scratch::create();
  if (!Files)
    return Files.takeError();

  HuntOptions How{*Inputs,
                  foreignOptions(Args, Given.Category, Given.Plugins),
                  Given.Seed,
                  SaturatingAdd<unsigned>(Inputs->size(), Given.Budget),
                  Given.SearchSeconds,
                  Given.ModuleSeconds,
                  Given.ShrinkSeconds,
                  Given.Strict ? StrictTolerance : UsualTolerance};
  Expected<HuntResult> Result = hunt(Passes, How, Ctx, **Files);
  showProgress("");
  if (!Result)
    return Result.takeError();

  json::Array Faults;
  for (auto [Index, Found] : enumerate(Result->Faults)) {
    Expected<std::string> Path = writeReproducer(Found, Index + 1, Given, How);
    if (!Path)
      return Path.takeError();
    Faults.push_back(json::Object{{"cause", asText(Found.Cause)},
                                  {"seen", Found.NumSeen},
                                  {"reproducer", asText(*Path)}});
    if (!Given.AsJSON)
      outs() << formatv("{0,3}. {1}\n     seen {2} time(s); {3}\n", Index + 1,
                        Found.Cause, Found.NumSeen, *Path);
  }
  if (Given.AsJSON)
    outs() << formatv(
        "{0:1}\n", json::Value(json::Object{{"pipeline", asText(Given.Passes)},
                                            {"seed", uint64_t(Given.Seed)},
                                            {"modules", Result->NumModules},
                                            {"changed", Result->NumChanged},
                                            {"decided", Result->NumDecided},
                                            {"faults", std::move(Faults)}}));
  else
    outs() << formatv("In {0} modules the pass changed {1} branches, switches "
                      "and selects. {2} were decided, and {3} causes of faults "
                      "were found.\n",
                      Result->NumModules, Result->NumChanged,
                      Result->NumDecided, Result->Faults.size());
  if (!Result->Faults.empty())
    return Status::Fault;
  if (!Result->NumDecided)
    return createStringError(
        Result->NumChanged
            ? "nothing was judged; `flowkeep prove` says why for each branch"
            : "nothing was judged; give modules that the pass changes, such "
              "as its tests");
  return Status::Fine;
}

} // namespace flowkeep
