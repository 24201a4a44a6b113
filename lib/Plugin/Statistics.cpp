#include "Plugin/Statistics.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace flowkeep {

static bool isGiven(StringRef Name) {
  cl::Option *Flag = cl::getRegisteredOptions().lookup(Name);
  return Flag && Flag->getNumOccurrences();
}

static void printStatistics() {
  if (GetStatistics().empty())
    return;
  std::unique_ptr<raw_ostream> OS = CreateInfoOutputFile();
  if (isGiven("stats-json"))
    PrintStatisticsJSON(*OS);
  else
    PrintStatistics(*OS);
  ResetStatistics();
}

void printStatisticsAtEnd(PassInstrumentationCallbacks &Callbacks) {
  if (isGiven("stats"))
    Callbacks.registerAnalysesClearedCallback(
        [AtEnd = scope_exit(printStatistics)](StringRef) {});
}

} // namespace flowkeep
