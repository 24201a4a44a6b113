#include "Verb.h"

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

} // namespace flowkeep
