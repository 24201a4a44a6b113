#include "Profile/Threads.h"
#include "Format/System.h"
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static const char No = 0;

#ifdef __GLIBC__
/* glibc clears this when the process starts a thread. */
extern char __libc_single_threaded __attribute__((visibility("default")));
#define IS_SINGLE_THREADED __libc_single_threaded
#else
#define IS_SINGLE_THREADED No
#endif

const char *__flowkeep_alone = &IS_SINGLE_THREADED;

void __flowkeep_expect_company(void) { __flowkeep_alone = &No; }

enum { LineSize = 256, ListSize = 4096 - LineSize };

/* Line has room for LineSize bytes. proc(5) describes what is read into it. */
static unsigned stateOfThread(int Tasks, const char *Id, char *Line) {
  enum { FieldsBeforeFlags = 6, IsExiting = 4 };
  (void)snprintf(Line, LineSize, "%.20s/stat", Id);
  const int File = openFile(Tasks, Line, O_RDONLY, 0);
  const long Size =
      File < 0 ? -1 : FLOWKEEP_CALL(read, File, Line, (size_t)LineSize - 1);
  const int IsGone = Size < 0 && (errno == ENOENT || errno == ESRCH);
  if (File >= 0)
    closeFile(File);
  Line[Size < 0 ? 0 : Size] = '\0';
  const char *NameEnd = strrchr(Line, ')');
  const char *Flags = NameEnd;
  for (int Field = 0; Flags && Field <= FieldsBeforeFlags; ++Field)
    Flags = strchr(Flags + 1, ' ');
  /* A thread can be joined before the system has done with it. */
  if (IsGone || (Flags && (strtoul(Flags, NULL, 10) & IsExiting)))
    return FlowKeepNoOthers;
  return Flags && NameEnd[2] == 'S' ? FlowKeepOthersSleep : FlowKeepOthersRun;
}

static unsigned stateOfThreads(void) {
  const int Tasks = openFile(AT_FDCWD, "/proc/self/task", O_RDONLY, 0);
  char *List = Tasks < 0 ? NULL : mapZeros(ListSize + LineSize);
  const long Own = syscall(SYS_gettid);
  unsigned Worst = List ? FlowKeepNoOthers : FlowKeepOthersRun;
  for (long Size = 0;
       Worst != FlowKeepOthersRun &&
       (Size = syscall(SYS_getdents64, Tasks, List, ListSize)) > 0;)
    for (long At = 0; At < Size;) {
      const struct dirent64 *Next = (const struct dirent64 *)(List + At);
      const long Id = strtol(Next->d_name, NULL, 10);
      const unsigned State =
          Id && Id != Own ? stateOfThread(Tasks, Next->d_name, List + ListSize)
                          : FlowKeepNoOthers;
      Worst = State > Worst ? State : Worst;
      At += Next->d_reclen;
    }
  unmap(List, ListSize + LineSize);
  if (Tasks >= 0)
    closeFile(Tasks);
  return Worst;
}

static long sleepsOfOthers(void) {
  struct rusage All = {0};
  struct rusage Own = {0};
  getrusage(RUSAGE_SELF, &All);
  getrusage(RUSAGE_THREAD, &Own);
  return All.ru_nvcsw - Own.ru_nvcsw;
}

struct FlowKeepThreads __flowkeep_look_at_threads(int MayOpen) {
  if (IS_SINGLE_THREADED || !MayOpen)
    return (struct FlowKeepThreads){
        IS_SINGLE_THREADED ? FlowKeepNoOthers : FlowKeepOthersRun, 0};
  struct FlowKeepThreads Now = {stateOfThreads(), 0};
  Now.NumSleeps = sleepsOfOthers();
  return Now;
}

int __flowkeep_threads_ran(struct FlowKeepThreads Before) {
  if (Before.State != FlowKeepOthersSleep)
    return Before.State == FlowKeepOthersRun;
  const struct FlowKeepThreads Now = __flowkeep_look_at_threads(1);
  return Now.State != Before.State || Now.NumSleeps != Before.NumSleeps;
}

static int hasHandler(const struct sigaction *Action) {
  return Action->sa_handler != SIG_DFL && Action->sa_handler != SIG_IGN;
}

/* Such a handler leaves no trace in the mask, unless on its own stack. */
static int hasHiddenHandler(void) {
  stack_t Stack = {.ss_flags = SS_DISABLE};
  sigaltstack(NULL, &Stack);
  for (int Signal = 1; Signal != NSIG; ++Signal) {
    struct sigaction Action;
    if (!sigaction(Signal, NULL, &Action) && (Action.sa_flags & SA_NODEFER) &&
        (hasHandler(&Action) || (Action.sa_flags & SA_RESETHAND)) &&
        (!(Action.sa_flags & SA_ONSTACK) || Stack.ss_flags))
      return 1;
  }
  return 0;
}

int __flowkeep_is_in_handler(const sigset_t *Mask, int IsThorough) {
  static int MayBeHidden;
  if (IsThorough)
    MayBeHidden = hasHiddenHandler();
  /* A signal is blocked while its handler runs. The handler may have been
     removed since, which leaves flags that no untouched signal has. */
  for (int Signal = 1; Signal != NSIG && !MayBeHidden; ++Signal) {
    struct sigaction Action;
    if (sigismember(Mask, Signal) == 1 && !sigaction(Signal, NULL, &Action) &&
        (hasHandler(&Action) || (Action.sa_flags && Signal != SIGPIPE)))
      return 1;
  }
  return MayBeHidden;
}
