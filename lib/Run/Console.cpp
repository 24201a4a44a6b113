#include "Run/Console.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace flowkeep {

void printWarnings(ArrayRef<std::string> Warnings) {
  for (const std::string &Warning : Warnings)
    WithColor::warning(errs(), "flowkeep") << Warning << '\n';
}

void showProgress(const Twine &Text) {
  if (errs().is_displayed())
    errs() << "\r\033[K" << Text;
}

} // namespace flowkeep
