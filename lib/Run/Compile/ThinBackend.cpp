/// \file
/// A distributed ThinLTO back end in two steps: LLVM's LTO library imports and
/// optimises in this process, with the plugin, and clang generates the code.

#include "Run/Compile/BackendConfig.h"
#include "Run/Process.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Module.h"
#include "llvm/LTO/LTOBackend.h"
#include "llvm/Remarks/RemarkLinker.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace flowkeep {

static void printDiagnostic(const DiagnosticInfo &Info, bool ShowsWarnings) {
  DiagnosticSeverity Severity = Info.getSeverity();
  const auto *Remark = dyn_cast<DiagnosticInfoOptimizationBase>(&Info);
  if ((Severity == DS_Warning && !ShowsWarnings) ||
      (Remark && !Remark->isEnabled()))
    return;
  DiagnosticPrinterRawOStream Printer(Severity == DS_Error ? WithColor::error()
                                      : Severity == DS_Warning
                                          ? WithColor::warning()
                                          : WithColor::remark());
  Info.print(Printer);
  Printer << "\n";
}

/// The index of a module that was in no thin link: it imports nothing, and all
/// its symbols stay as they are.
static Expected<std::unique_ptr<ModuleSummaryIndex>>
indexOfItsOwn(BitcodeModule &Bitcode) {
  auto Index = std::make_unique<ModuleSummaryIndex>(/*HaveGVs=*/false);
  if (Error E = Bitcode.readSummary(*Index, Bitcode.getModuleIdentifier()))
    return E;
  return Index;
}

/// Writes the optimised module to \p Output. Returns false if there is nothing
/// to optimise, or the input is not for ThinLTO.
static Expected<bool> optimise(const Job &Backend, lto::Config &Conf,
                               StringRef Output) {
  StringRef Input = Backend.Line.back(),
            IndexPath = Backend.joined("-fthinlto-index=").value_or("");
  auto File = MemoryBuffer::getFile(Input);
  std::optional<BitcodeModule> Bitcode;
  if (File)
    Bitcode = expectedToOptional(lto::findThinLTOModule(**File));
  if (!Bitcode)
    return false;
  Expected<std::unique_ptr<ModuleSummaryIndex>> Read =
      getModuleSummaryIndexForFile(IndexPath,
                                   /*IgnoreEmptyThinLTOIndexFile=*/true);
  if (Read && !*Read)
    Read = indexOfItsOwn(*Bitcode);
  if (!Read)
    return createFileError(IndexPath, Read.takeError());
  const ModuleSummaryIndex &Index = **Read;
  if (Index.skipModuleByDistributedBackend())
    return false;

  lto::LTOLLVMContext Ctx(Conf);
  Expected<std::unique_ptr<Module>> M = Bitcode->parseModule(Ctx);
  if (!M)
    return createFileError(Input, M.takeError());
  FunctionImporter::ImportIDTable Identifiers;
  FunctionImporter::ImportMapTy Imports(Identifiers);
  lto::initImportList(**M, Index, Imports);
  DenseMap<StringRef, GVSummaryMapTy> Defined;
  Index.collectDefinedGVSummariesPerModule(Defined);

  Conf.PreCodeGenModuleHook = [](unsigned, const Module &) { return false; };
  // Without a task number, the files of remarks and temporaries get no suffix.
  constexpr unsigned NoTask = -1;
  if (Error E = lto::thinBackend(Conf, NoTask, /*AddStream=*/nullptr, **M,
                                 Index, Imports, Defined[Input],
                                 /*ModuleMap=*/nullptr, /*CodeGenOnly=*/false))
    return E;
  if (Error E = writeFile(Output, [&](raw_ostream &OS) {
        // The code that is generated can depend on the order of uses.
        WriteBitcodeToFile(**M, OS, /*ShouldPreserveUseListOrder=*/true);
        return Error::success();
      }))
    return E;
  return true;
}

/// Runs the user's command on \p Optimised in place of \p Input.
static int generateCode(const Request &Asked, StringRef Input,
                        StringRef Optimised) {
  // Without the index, clang would take a name that ends in .o for an object.
  Words Clang{Asked.Driver, "-Qunused-arguments", "-x", "ir"};
  append_values(Clang, "-fno-lto", "-Xclang", "-disable-llvm-passes");
  append_range(Clang, Asked.compileFlags());
  for (const opt::Arg *A : Asked.Parsed) {
    opt::ArgStringList Rendered;
    if (A->getOption().matches(options::OPT_INPUT) && A->getValue() == Input)
      Clang.push_back(Optimised.str());
    else if (!A->getOption().matches(options::OPT_fthinlto_index_EQ) &&
             !A->getOption().matches(options::OPT_flto_EQ))
      A->render(Asked.Parsed, Rendered);
    append_range(Clang, Rendered);
  }
  return runAndWait(Clang);
}

/// Each step writes an optimisation record, and the user asked for one.
static Error mergeRemarks(const std::string &From, const std::string &Into,
                          StringRef FormatName) {
  Expected<remarks::Format> Format = remarks::parseFormat(FormatName);
  if (!Format)
    return Format.takeError();
  remarks::RemarkLinker All;
  for (const std::string &Path : {From, Into})
    if (auto File = MemoryBuffer::getFile(Path);
        File && (*File)->getBufferSize())
      if (Error E = All.link((*File)->getBuffer(), *Format))
        return createFileError(Path, std::move(E));
  return writeFile(Into,
                   [&](raw_ostream &OS) { return All.serialize(OS, *Format); });
}

Expected<std::optional<int>> runThinBackend(const Request &Asked) {
  if (Asked.has(options::OPT__HASH_HASH_HASH))
    return std::nullopt;
  Expected<std::optional<Job>> Found =
      findJob(Asked, Asked.Given, "-fthinlto-index=");
  if (!Found)
    return Found.takeError();
  const std::optional<Job> &Backend = *Found;
  if (!Backend)
    return std::nullopt;
  Expected<std::unique_ptr<Scratch>> Files = Scratch::create();
  if (!Files)
    return Files.takeError();

  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmParsers();
  lto::Config Conf;
  if (Error E = configureBackend(*Backend, Conf))
    return E;
  bool Failed = false;
  Conf.DiagHandler = [&](const DiagnosticInfo &Info) {
    Failed |= Info.getSeverity() == DS_Error;
    printDiagnostic(Info, !Asked.has(options::OPT_w));
  };
  std::string Remarks = Conf.RemarksFilename;
  if (!Remarks.empty())
    Conf.RemarksFilename = (*Files)->newPath(".remarks");

  // Clang names its outputs after the input, so the name is kept.
  StringRef Input = Backend->Line.back();
  SmallString<128> Optimised((*Files)->newPath(""));
  if (std::error_code Failure = sys::fs::create_directory(Optimised))
    return createFileError(Optimised, Failure);
  sys::path::append(Optimised, sys::path::filename(Input));
  Expected<bool> IsOptimised = optimise(*Backend, Conf, Optimised);
  if (!IsOptimised)
    return IsOptimised.takeError();
  if (!*IsOptimised)
    return std::nullopt;
  if (int Code = Failed ? 1 : generateCode(Asked, Input, Optimised))
    return Code;
  if (!Remarks.empty())
    if (Error E =
            mergeRemarks(Conf.RemarksFilename, Remarks, Conf.RemarksFormat))
      return E;
  return 0;
}

} // namespace flowkeep
