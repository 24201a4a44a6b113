/// \file
/// What the command tells the user while it works.

#ifndef FLOWKEEP_LIB_RUN_CONSOLE_H
#define FLOWKEEP_LIB_RUN_CONSOLE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Twine.h"
#include <mutex>

namespace flowkeep {

void printWarnings(llvm::ArrayRef<std::string> Warnings);

/// Says what is going on, in one line of a terminal. Elsewhere it is silent.
void showProgress(const llvm::Twine &Text);

/// Shows that line for as long as it lives.
class Progress {
public:
  /// With \p Steps, the line also says how many are done.
  explicit Progress(const llvm::Twine &Task, size_t Steps = 0);
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress() { showProgress(""); }

  /// Any thread may call this.
  void step();

private:
  std::string Task;
  size_t Steps;
  size_t Done = 0;
  std::mutex Lock;
};

} // namespace flowkeep

#endif
