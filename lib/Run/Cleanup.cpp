#include "Run/Cleanup.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"
#include <atomic>
#include <csignal>
#include <mutex>
#include <semaphore.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace llvm;

namespace flowkeep {

namespace {

/// A signal handler can do little, so it wakes a thread that cleans up.
class Watcher {
public:
  /// It is never destroyed, since its thread never ends.
  static Watcher &get() {
    static auto *Only = new Watcher();
    return *Only;
  }

  /// After an interrupt, the caller waits here for the end of the process.
  std::unique_lock<std::mutex> lock() {
    while (Signal)
      pause();
    return std::unique_lock(Mutex);
  }

  /// Takes note of those that have ended.
  std::vector<int> findOrphans() const;
  /// With \p Request first, so that a compiler can remove its own files.
  void endOrphans(int Request) const;

  DenseSet<int> Children;
  StringSet<> Folders;

private:
  Watcher();
  void cleanUp();

  std::mutex Mutex;
  static inline std::atomic<int> Signal;
  static inline sem_t Interrupted;
};

} // namespace

Watcher::Watcher() {
  // A process whose parent has ended becomes a child of this one.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  sem_init(&Interrupted, 0, 0);
  std::thread([this] { cleanUp(); }).detach();
  for (int Ending : {SIGHUP, SIGINT, SIGTERM})
    if (std::signal(Ending, [](int Which) {
          Signal = Which;
          sem_post(&Interrupted); // NOLINT(bugprone-signal-handler)
        }) == SIG_IGN)
      std::ignore = std::signal(Ending, SIG_IGN);
}

void Watcher::cleanUp() {
  while (sem_wait(&Interrupted))
    ;
  Mutex.lock();
  Children.clear();
  endOrphans(SIGTERM);
  sys::RunInterruptHandlers();
  for (StringRef Folder : Folders.keys())
    std::ignore = sys::fs::remove_directories(Folder);
  std::ignore = std::signal(Signal, SIG_DFL);
  std::ignore = std::raise(Signal);
}

/// Returns zero if \p Process, a folder in /proc, has gone.
static int parentOf(StringRef Process) {
  auto Status = MemoryBuffer::getFileAsStream(Process + "/stat");
  int Parent = 0;
  // The command's name is followed by the state, and that by the parent.
  if (Status)
    (*Status)->getBuffer().rsplit(") ").second.substr(2).consumeInteger(10,
                                                                        Parent);
  return Parent;
}

std::vector<int> Watcher::findOrphans() const {
  std::vector<int> Found;
  if (siginfo_t Any; waitid(P_ALL, 0, &Any, WEXITED | WNOHANG | WNOWAIT))
    return Found;
  bool HasReaped = false;
  std::error_code Failure;
  for (sys::fs::directory_iterator At("/proc", Failure), End;
       !Failure && At != End; At.increment(Failure)) {
    int Id = 0;
    if (!to_integer(sys::path::filename(At->path()), Id, 10) ||
        Children.contains(Id) || parentOf(At->path()) != getpid())
      continue;
    if (waitpid(Id, nullptr, WNOHANG) == 0)
      Found.push_back(Id);
    else
      HasReaped = true;
  }
  // One that has just ended may have left its own children.
  return Found.empty() && HasReaped ? findOrphans() : Found;
}

void Watcher::endOrphans(int Request) const {
  constexpr unsigned Step = 10, Grace = 500, Patience = 5000;
  for (unsigned Waited = 0; Waited != Patience; Waited += Step) {
    std::vector<int> Left = findOrphans();
    if (Left.empty())
      return;
    for (int Id : Left)
      kill(Id, Waited < Grace ? Request : SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(Step));
  }
}

void makeWatchedFolder(function_ref<std::string()> Make) {
  std::unique_lock Lock = Watcher::get().lock();
  if (std::string Path = Make(); !Path.empty())
    Watcher::get().Folders.insert(Path);
}

void removeWatchedFolder(StringRef Path) {
  std::unique_lock Lock = Watcher::get().lock();
  std::ignore = sys::fs::remove_directories(Path);
  Watcher::get().Folders.erase(Path);
}

void startWatchedChild(function_ref<int()> Start) {
  std::unique_lock Lock = Watcher::get().lock();
  if (int Id = Start())
    Watcher::get().Children.insert(Id);
}

void forgetChild(int Id) {
  std::unique_lock Lock = Watcher::get().lock();
  Watcher::get().Children.erase(Id);
}

bool hasOrphans() {
  std::unique_lock Lock = Watcher::get().lock();
  return !Watcher::get().findOrphans().empty();
}

void killOrphans() {
  std::unique_lock Lock = Watcher::get().lock();
  Watcher::get().endOrphans(SIGKILL);
}

} // namespace flowkeep
