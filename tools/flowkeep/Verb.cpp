#include "Verb.h"
#include "Run/Plugins.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace flowkeep {

Error parseOptions(Arguments Args, cl::OptionCategory &Category,
                   StringRef Overview) {
  cl::HideUnrelatedOptions(Category);
  std::string Message;
  raw_string_ostream OS(Message);
  if (cl::ParseCommandLineOptions(int(Args.size()), Args.data(), Overview, &OS))
    return Error::success();
  return createStringError(Message.empty() ? "bad usage"
                                           : StringRef(Message).rtrim());
}

std::vector<std::string> foreignOptions(Arguments Args,
                                        const cl::OptionCategory &Own,
                                        const PluginOption &Plugins) {
  std::vector<std::string> Flags;
  for (const std::string &Path : Plugins.Paths)
    Flags.push_back("-load-pass-plugin=" + Path);
  for (StringRef Arg : Args.drop_front())
    if (cl::Option *Known =
            cl::getRegisteredOptions().lookup(Arg.ltrim('-').split('=').first);
        Known && Arg.starts_with("-") && !is_contained(Known->Categories, &Own))
      Flags.push_back(Arg.str());
  return Flags;
}

PluginOption::PluginOption(cl::OptionCategory &Category)
    : Paths("load-pass-plugin", cl::cat(Category), cl::value_desc("file"),
            cl::desc("Load a plugin with more passes")) {
  Paths.setCallback([this](const std::string &Path) {
    // FlowKeep's own passes are registered already.
    if (loadableName(Path) == loadableName(pluginPath()))
      return;
    if (Error E = checkPlugin(Path))
      Problem = toString(std::move(E));
    else if (Expected<PassPlugin> Plugin = PassPlugin::Load(Path))
      Loaded.push_back(*Plugin);
    else
      Problem = toString(Plugin.takeError());
  });
}

Error PluginOption::check(Error Usage) const {
  if (Problem.empty())
    return Usage;
  return joinErrors(createStringError(Problem), std::move(Usage));
}

Error checkNameOfMeasured(StringRef Path) {
  std::string Extension = sys::path::extension(Path).lower();
  if (!is_contained({".profdata", ".txt", ".callgrind", ".folded"}, Extension))
    return Error::success();
  return createStringError(Path +
                           ": this command writes a .fkprof; `flowkeep "
                           "convert` makes a " +
                           Extension + " of one");
}

} // namespace flowkeep
