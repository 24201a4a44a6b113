#include "Run/Program.h"
#include "Audit/Extract.h"
#include "Load/Analyses.h"
#include "ProfileData/ProfileFile.h"
#include "Run/Console.h"
#include "Run/Input.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace flowkeep {

ProgramOptions::ProgramOptions(cl::OptionCategory &Category)
    : Inputs(cl::Positional, cl::OneOrMore,
             cl::desc("MODULE|SOURCE... [-- ARGS]"), cl::cat(Category)),
      CompileFlags("cflags", cl::desc("Flags for compiling the sources"),
                   cl::value_desc("flags"), cl::cat(Category)),
      LinkFlags("ldflags", cl::desc("Flags for linking the program"),
                cl::value_desc("flags"), cl::cat(Category)),
      Input("stdin", cl::desc("The program's standard input"),
            cl::value_desc("file"), cl::cat(Category)),
      Seconds("timeout", cl::desc("The limit for one run (default 60)"),
              cl::value_desc("seconds"), cl::init(60), cl::cat(Category)) {}

Arguments ProgramOptions::takeArguments(Arguments Args) {
  Arguments Own = Args.take_until([](StringRef Arg) { return Arg == "--"; });
  if (Own.size() != Args.size())
    append_range(ProgramArguments, Args.drop_front(Own.size() + 1));
  return Own;
}

/// Each of \p Flags may hold several, quoted as for a shell.
static void appendFlags(std::vector<std::string> &Words,
                        ArrayRef<std::string> Flags) {
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Split;
  for (const std::string &Text : Flags)
    cl::TokenizeGNUCommandLine(Text, Saver, Split);
  append_range(Words, Split);
}

static Error linkInto(Module &Whole, std::unique_ptr<Module> Part) {
  std::string Name = Part->getModuleIdentifier(), Problem;
  LLVMContext &Ctx = Whole.getContext();
  Ctx.setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo *Info, void *Text) {
        raw_string_ostream OS(*static_cast<std::string *>(Text));
        DiagnosticPrinterRawOStream Printer(OS);
        Info->print(Printer);
      },
      &Problem);
  bool Failed = Linker::linkModules(Whole, std::move(Part));
  Ctx.setDiagnosticHandlerCallBack(nullptr);
  return Failed ? createStringError(Name + ": cannot link it: " + Problem)
                : Error::success();
}

Expected<std::unique_ptr<Module>>
Program::read(LLVMContext &Ctx, StringRef Level, bool Optimise) {
  std::unique_ptr<Module> Whole;
  for (const std::string &Input : Options.Inputs) {
    std::string Path = Input;
    if (Optimise ||
        is_contained({".c", ".cc", ".cpp", ".cxx", ".C", ".c++", ".i", ".ii"},
                     sys::path::extension(Input))) {
      Path = Files.newPath(".bc");
      Command Clang{{llvmProgram("clang"), Level.str(), "-Wno-override-module",
                     "-Qunused-arguments", "-gline-tables-only",
                     "-fno-discard-value-names"}};
      if (!Optimise)
        append_values(Clang.Words, "-Xclang", "-disable-llvm-passes");
      appendFlags(Clang.Words, Options.CompileFlags);
      append_values(Clang.Words, "-emit-llvm", "-c", "-o", Path, "--", Input);
      if (Error E =
              Files.runTool(Clang, Input + ": cannot compile it").takeError())
        return E;
    }
    Expected<std::unique_ptr<Module>> Part = readModule(Path, Ctx);
    if (!Part)
      return Part;
    (*Part)->setModuleIdentifier(Input);
    if (!Whole)
      Whole = std::move(*Part);
    else if (Error E = linkInto(*Whole, std::move(*Part)))
      return E;
  }
  return Whole;
}

Error Program::prepare(Module &M) {
  const Function *Main = M.getFunction("main");
  if (!Main || Main->isDeclaration())
    return createStringError(M.getModuleIdentifier() +
                             ": a program that is to run must define main");
  for (GlobalValue &GV : M.global_values())
    if (!GV.hasName() &&
        !(isa<GlobalVariable>(GV) && cast<GlobalVariable>(GV).isConstant()))
      GV.setName("unnamed");
  return Error::success();
}

Expected<std::string> Program::compile(Module &M, const ProfileGenOptions &How,
                                       function_ref<void(Module &)> Finish) {
  StripDebugInfo(M);
  if (Analyses All;
      Error E = instrumentModule(M, All.OfFunctions, How).takeError())
    return E;
  if (Finish)
    Finish(M);
  Expected<std::string> Bitcode = Files.newFile(".bc", toBitcode(M));
  if (!Bitcode)
    return Bitcode;
  FileRemover Cleanup(*Bitcode);
  std::string Object = Files.newPath(".o");
  if (Error E = Files
                    .runTool({{llvmProgram("clang"), "-O0", "-w", "-fPIC", "-c",
                               *Bitcode, "-o", Object}},
                             "cannot compile the program")
                    .takeError())
    return E;
  return Object;
}

Expected<Program::Run> Program::run(ArrayRef<std::string> Objects) {
  std::string Built = Files.newPath(".exe");
  FileRemover Cleanup(Built);
  Command Link{{llvmProgram("clang++"), "-fuse-ld=lld", "-o", Built}};
  append_range(Link.Words, Objects);
  Link.Words.push_back(libraryPath("libflowkeep_rt.a"));
  appendFlags(Link.Words, Options.LinkFlags);
  if (Error E = Files
                    .runTool(Link, "cannot link the program (--ldflags adds "
                                   "libraries)")
                    .takeError())
    return E;

  // One name for every run, since a program may look at its own.
  std::lock_guard Lock(Running);
  SmallString<128> Fixed = sys::path::parent_path(Built);
  sys::path::append(Fixed, "program");
  std::string Counts = (Fixed + ".fkprof").str();
  if (Error E = writeProfile(Counts, ""))
    return E;
  if (std::error_code Failure = sys::fs::rename(Built, Fixed))
    return createFileError(Fixed, Failure);
  if (!Options.Input.empty() && !sys::fs::is_regular_file(Options.Input))
    return createStringError(Options.Input + ": --stdin needs a regular file");
  Command Start{{std::string(Fixed)},
                {"FLOWKEEP_PROFILE=" + join(split(Counts, '%'), "%%")},
                Options.Input,
                Options.Seconds,
                /*WaitsForOrphans=*/true};
  append_range(Start.Words, Options.ProgramArguments);
  Expected<Outcome> Result = Files.run(Start);
  if (!Result)
    return Result.takeError();
  if (!Result->Mishap.empty()) {
    StringRef Last = StringRef(Result->Errors).rtrim().take_back(1000);
    return createStringError("the program " + Result->Mishap +
                             (Last.empty() ? "" : "; it said:\n") + Last);
  }
  if (Result->LeftOrphans)
    printWarnings("a process that the program started did not end within " +
                  std::to_string(Options.Seconds) +
                  " s, and was killed; the counts are estimates");
  Expected<MeasuredProfile> File = readMeasuredProfile(Counts);
  if (!File)
    return File.takeError();
  return Run{std::move(*Result), std::move(*File)};
}

} // namespace flowkeep
