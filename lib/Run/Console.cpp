#include "Run/Console.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace flowkeep {

void printWarnings(ArrayRef<std::string> Warnings) {
  for (const std::string &Warning : Warnings) {
    showProgress("");
    WithColor::warning(errs(), "flowkeep") << Warning << '\n';
  }
}

void showProgress(const Twine &Text) {
  if (errs().is_displayed())
    errs() << "\r\033[K" << Text;
}

Progress::Progress(const Twine &Task, size_t Steps)
    : Task(Task.str()), Steps(Steps) {
  showProgress(Task);
}

void Progress::step() {
  std::scoped_lock Own(Lock);
  // A terminal is slow, so it is written to at most a hundred times.
  if (++Done % (1 + (Steps / 100)) == 0)
    showProgress(Task + ": " + Twine(Done) + " of " + Twine(Steps));
}

} // namespace flowkeep
