#include "Run/Compile/Runtimes.h"
#include "Trace/IR/Traced.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace clang::options;
using namespace llvm;

namespace flowkeep {

/// Returns 0 if a runtime for \p Built cannot be linked for \p Wanted, 1 if
/// only their C libraries differ, and otherwise 2.
static unsigned likeness(const Triple &Built, const Triple &Wanted) {
  auto Processor = [](const Triple &T) {
    return std::tuple(T.isThumb() ? Triple::arm : T.getArch(), T.isX32(),
                      T.isHardFloatABI(), T.isAndroid(), T.getOS());
  };
  return Processor(Built) != Processor(Wanted)
             ? 0
             : 1 + (Built.getEnvironment() == Wanted.getEnvironment());
}

static Expected<std::string> findFolder(const Triple &Wanted) {
  auto Best = std::pair(likeness(Triple(sys::getProcessTriple()), Wanted),
                        sys::path::parent_path(pluginPath()).str());
  std::error_code Failure;
  for (sys::fs::directory_iterator Each(libraryPath("flowkeep"), Failure), End;
       Best.first != 2 && !Failure && Each != End; Each.increment(Failure)) {
    Triple Built(Triple::normalize(sys::path::filename(Each->path())));
    Best = std::max(Best, std::pair(likeness(Built, Wanted), Each->path()));
  }
  if (Best.first)
    return Best.second;
  if (!Wanted.isOSLinux() || !Wanted.isLittleEndian())
    return createStringError("FlowKeep's runtime needs Linux and a "
                             "little-endian target, which " +
                             Wanted.str() + " is not");
  std::string Name = formatv("{0}-{1}", Wanted.getArchName(),
                             Wanted.getOSAndEnvironmentName());
  return createStringError(
      formatv("FlowKeep has no runtime for {0}. Install that target's C "
              "library and libgcc (in Debian, a package such as "
              "g++-aarch64-linux-gnu), and build FlowKeep again with "
              "-DFLOWKEEP_TARGETS={0}",
              Name));
}

static void addTraceRuntime(const Request &Asked, const std::string &Folder,
                            Words &Flags) {
  append_values(Flags, "--wrap=_exit", "--wrap=_Exit",
                "--undefined=__flowkeep_trace_refill_v1");
  if (!Asked.has(OPT_static) && !Asked.has(OPT_static_pie))
    append_values(Flags, "--push-state", "--no-as-needed", "-Bdynamic",
                  Folder + "/libflowkeep_tracer.so", "--pop-state", "-rpath",
                  Folder);
  else
    Flags.emplace_back("--wrap=__libc_start_main");
  Flags.push_back(Folder + "/libflowkeep_trace.a");
}

Expected<Words> runtimeFlagsFor(const Request &Asked, StringRef Target) {
  Words Flags;
  if (!Asked.traces() && !Asked.generates())
    return Flags;
  Triple Wanted(Triple::normalize(Target));
  if (Error E = Asked.traces() ? checkTraceTarget(Wanted) : Error::success())
    return E;
  Expected<std::string> Folder = findFolder(Wanted);
  if (!Folder)
    return Folder.takeError();
  if (Asked.traces())
    addTraceRuntime(Asked, *Folder, Flags);
  // The linker may be told of the runtime's section, so that must be there.
  if (Asked.recordsValues())
    Flags.emplace_back("--undefined=__flowkeep_register_v2");
  if (Asked.generates())
    Flags.push_back(*Folder + "/libflowkeep_rt.a");
  return Flags;
}

} // namespace flowkeep
