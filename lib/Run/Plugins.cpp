#include "Run/Plugins.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace flowkeep {

Error checkPlugin(StringRef Path) {
  auto Refuse = [&](const Twine &Cause) {
    return createStringError(Path + ": cannot load the plugin: " + Cause);
  };
  // The loader looks for a bare name in its own folders.
  std::optional<std::string> Found;
  if (!Path.contains('/'))
    Found = sys::Process::FindInEnvPath("LD_LIBRARY_PATH", Path);
  auto File = object::ObjectFile::createObjectFile(Found.value_or(Path.str()));
  if (!File)
    return Refuse(toString(File.takeError()));
  const auto *Library = dyn_cast<object::ELFObjectFileBase>(File->getBinary());
  if (!Library || Library->getEType() != ELF::ET_DYN)
    return Refuse("it is not a shared library");
  if (!Path.contains('/') && !Found)
    return Refuse("the loader does not look in this folder; write ./" + Path);
  // These are the names of the libraries that it needs, such as
  // libLLVM.so.21.1 and libLLVM-14.so.1.
  Regex Needed("libLLVM(-|\\.so\\.)([0-9]+)");
  for (const object::SectionRef &Section : Library->sections()) {
    if (expectedToOptional(Section.getName()) != ".dynstr")
      continue;
    SmallVector<StringRef> Groups;
    if (Needed.match(expectedToOptional(Section.getContents()).value_or(""),
                     &Groups) &&
        Groups[2] != std::to_string(LLVM_VERSION_MAJOR))
      return Refuse("it was built for LLVM " + Groups[2] +
                    "; build it against LLVM " LLVM_VERSION_STRING);
  }
  return Error::success();
}

} // namespace flowkeep
