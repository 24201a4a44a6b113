/* What happens to the counts at each event in the life of a process: its start,
   a fork, a request, and each way of ending. */

#include "Common/Output.h"
#include "Profile/Arena.h"
#include "Profile/Mapping.h"
#include "Profile/Pool.h"
#include "Profile/ProfileWriter.h"
#include "Profile/Saving.h"
#include "Profile/Targets.h"
#include "Profile/Threads.h"
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

typedef struct FlowKeepInstance Instance;
typedef struct FlowKeepSession Session;

/* A process that forks or unloads libraries for as long as it runs sweeps up
   their side files after this many. */
enum { SweepPeriod = 32 };

Instance __flowkeep_self = {.ExpectCompany = __flowkeep_expect_company,
                            .State = &__flowkeep_header.Header};
static Instance *const Self = &__flowkeep_self;
static struct FlowKeepOutput Output;

void __flowkeep_register_v2(struct FlowKeepUnit *Unit) {
  Unit->Next = Self->Units;
  Self->Units = Unit;
}

/* Returns 0 or an errno value. */
static int chooseProfile(void) {
  static char Path[PATH_MAX];
  int Error = __flowkeep_output_path(&Output, Path);
  if (!Error && strlen(Path) >= sizeof Self->Path)
    Error = ENAMETOOLONG;
  if (Error)
    return Error;
  memcpy(Self->Path, Path, strlen(Path) + 1);
  return __flowkeep_prepare_profile(Self->Path, sizeof Self->Path);
}

/* The child will count in the same side file. */
static void share(Instance *Own) {
  if (Own->SideId)
    __atomic_fetch_add(&Own->State->NumRunning, 1, __ATOMIC_RELEASE);
}

/* The next child cannot have a side file of its own. */
static int ChildShares;
/* It must not even try. */
static int ChildIsConfined;

static void prepareFork(void) {
  static unsigned NumForks;
  Session S;
  if (__flowkeep_begin_session(&S))
    return;
  ChildShares = Self->SideId && !__flowkeep_can_map_again();
  ChildIsConfined = __flowkeep_cannot_open(&S, Self);
  if (ChildShares) {
    __flowkeep_expect_company();
    share(Self);
  } else if (++NumForks % SweepPeriod == 0 &&
             __flowkeep_next_instance(&S, &(unsigned){0}) == Self) {
    __flowkeep_save(&S, FlowKeepSweep);
  }
  __flowkeep_end_session(&S);
}

/* What was counted before the fork is the parent's. It may have been saving
   that on another thread. */
static void startChild(void) {
  struct FlowKeepShelter Shelter;
  __flowkeep_take_shelter(&Shelter);
  __flowkeep_fork_instances();
  Self->Process = getpid();
  Self->IsStopped = Self->Complaint = 0;
  Self->Journal = (struct FlowKeepBuffer){0};
  if (!ChildShares && !ChildIsConfined && strstr(Output.Pattern, "%p"))
    chooseProfile();
  if (!ChildShares && (ChildIsConfined || !__flowkeep_map_for_child())) {
    if (Self->SideId) {
      Self->State->IsInexact = 1;
      share(Self);
    } else {
      Self->State->IsInexact = 0;
      Self->State->NumRunning = 1;
      __flowkeep_drop_counts(Self, FlowKeepMappedCounts);
    }
  }
  for (const struct FlowKeepUnit *Unit = Self->Units; Unit; Unit = Unit->Next)
    for (uint64_t I = 0; I != Unit->NumSources; ++I)
      if (Unit->Sources[I].Storage == FlowKeepPathTable)
        Unit->PathTables[Unit->Sources[I].DataOffset / FlowKeepTableWords] =
            (struct FlowKeepTable){0};
  __flowkeep_leave_shelter(&Shelter);
}

/* The linker defines this as the ELF header of the object. */
extern const ElfW(Ehdr) OwnHeader __asm__("__ehdr_start")
    __attribute__((weak, visibility("hidden")));

/* A linker can be asked for the bounds of a section only if that exists. */
__attribute__((section(
    FLOWKEEP_TARGET_SECTION))) static volatile struct FlowKeepTarget NoTarget;
extern const struct FlowKeepTarget
    FirstTarget[] __asm__("__start_" FLOWKEEP_TARGET_SECTION)
        __attribute__((weak, visibility("hidden")));
extern const struct FlowKeepTarget
    EndOfTargets[] __asm__("__stop_" FLOWKEEP_TARGET_SECTION)
        __attribute__((weak, visibility("hidden")));

static int isExecutable(void) {
  const uintptr_t Header = (uintptr_t)&OwnHeader;
  return Header && getauxval(AT_PHDR) == Header + OwnHeader.e_phoff;
}

static void openMemory(void) {
  const int IsLibrary = !isExecutable();
  char *Memory = NULL;
  for (const struct FlowKeepUnit *Unit = Self->Units; Unit; Unit = Unit->Next)
    Memory = IsLibrary && Unit->LibraryMemory ? Unit->LibraryMemory : Memory;
  __flowkeep_open_arena(Memory);
  const struct FlowKeepPool Pool =
      __flowkeep_open_pool(Self->Units, Memory, !IsLibrary);
  Self->State->PoolAddress = (uintptr_t)Pool.Start;
  Self->State->PoolSize = Pool.Size;
  Self->State->NumRunning = 1;
}

static void chooseOutput(struct FlowKeepCommon *Common) {
  Output = Common->Output;
  __flowkeep_choose_output(&Output, "FLOWKEEP_PROFILE", ".fkprof");
  if (!*Common->Output.Pattern)
    Common->Output = Output;
  for (const struct FlowKeepUnit *Unit = Self->Units;
       Unit && strchr(Output.Pattern, '%'); Unit = Unit->Next)
    Output.Signature +=
        flowkeepWideHash(Unit->Descriptors, Unit->DescriptorWords);
}

void __flowkeep_stop(void);

static void begin(const Session *S) {
  __flowkeep_forget_targets(S);
  chooseOutput(S->Common);
  const Instance *Host = S->Common->Executable;
  if (isExecutable()) {
    S->Common->Executable = Self;
    /* This one runs last, and so after the program's own. */
    (void)at_quick_exit(__flowkeep_stop);
  }
  if (Host && !Host->IsSaved && __flowkeep_is_confined(Host)) {
    memcpy(Self->Path, Host->Path, sizeof Self->Path);
    return;
  }
  const int Error = chooseProfile();
  if (__flowkeep_map_counters() && Error && !__flowkeep_host_of(S, Self)) {
    if (!*Self->Path)
      __flowkeep_complain(Output.Pattern, "cannot write the profile: ",
                          __flowkeep_describe(Error));
    else
      __flowkeep_report(Self, Error);
  }
  if (S->Common->NumUnswept >= SweepPeriod) {
    S->Common->NumUnswept = 0;
    __flowkeep_save(S, FlowKeepSweep);
  }
}

/* Each unit has registered, at priority 0. */
__attribute__((constructor(1))) static void start(void) {
  const int SavedError = errno;
  if (!Self->Units)
    return;
  Self->Process = getpid();
  NoTarget.Key = 0;
  Self->Units->Targets = FirstTarget;
  Self->Units->NumTargets = (uint64_t)(EndOfTargets - FirstTarget);
  openMemory();
  Session S;
  int Error = __flowkeep_join_instances();
  if (!Error)
    Error = __flowkeep_begin_session(&S);
  if (Error) {
    __flowkeep_complain(
        program_invocation_short_name,
        "cannot write the profile: ", __flowkeep_describe(Error));
  } else {
    begin(&S);
    __flowkeep_end_session(&S);
    pthread_atfork(prepareFork, NULL, startChild);
  }
  errno = SavedError;
}

/* Between attempts no lock is held, so a signal handler may do anything. */
static int inSession(int (*Work)(Session *)) {
  int Error = EINTR;
  while (Error == EINTR) {
    Session S;
    Error = __flowkeep_begin_session(&S);
    if (Error)
      break;
    Error = Work(&S);
    S.IsLast &= Error != EINTR;
    __flowkeep_end_session(&S);
  }
  return Error;
}

static int dump(Session *S) { return __flowkeep_save(S, FlowKeepDump); }

int __flowkeep_dump(void) { return inSession(dump); }

static int reset(Session *S) {
  const struct FlowKeepThreads Before =
      __flowkeep_look_at_threads(!__flowkeep_cannot_open(S, Self));
  Instance *Own = NULL;
  for (unsigned Index = 0; (Own = __flowkeep_next_instance(S, &Index));)
    __flowkeep_drop_counts(
        Own, FlowKeepPathTables |
                 (__flowkeep_is_shared(Own) ? 0 : FlowKeepMappedCounts));
  const int IsInexact = __flowkeep_threads_ran(Before) ||
                        __flowkeep_is_in_handler(&S->Shelter.Mask, 1);
  /* The counts of other processes cannot be told from this one's, so all stay.
   */
  for (unsigned Index = 0; (Own = __flowkeep_next_instance(S, &Index));)
    Own->State->IsInexact = IsInexact || __flowkeep_is_shared(Own);
  return 0;
}

void __flowkeep_reset(void) { inSession(reset); }

static int stop(Session *S) {
  const int IsExact =
      __flowkeep_look_at_threads(!__flowkeep_cannot_open(S, Self)).State ==
          FlowKeepNoOthers &&
      !__flowkeep_is_in_handler(&S->Shelter.Mask, 1);
  int AreKept = 1;
  Instance *Own = NULL;
  for (unsigned Index = 0; (Own = __flowkeep_next_instance(S, &Index));)
    AreKept &= __flowkeep_leave_counts(S, Own, IsExact);
  return AreKept ? 0 : dump(S);
}

static int resume(Session *S) {
  Instance *Own = NULL;
  for (unsigned Index = 0; (Own = __flowkeep_next_instance(S, &Index));)
    __flowkeep_resume_counts(Own);
  return 0;
}

static int end(Session *S) { return __flowkeep_save(S, FlowKeepEnd); }

/* The child of vfork() has its parent's memory, and must leave that alone. */
static void unlessBorrowed(int (*Work)(Session *)) {
  if (Self->Process == getpid())
    inSession(Work);
}

/* Probes call these around the calls of libc that end a process with no
   destructor. The last is for one that surely does. */
void __flowkeep_stop(void) { unlessBorrowed(stop); }
void __flowkeep_resume(void) { unlessBorrowed(resume); }
void __flowkeep_end(void) { unlessBorrowed(end); }

static int shareAll(Session *S) {
  Instance *Own = NULL;
  for (unsigned Index = 0; (Own = __flowkeep_next_instance(S, &Index));) {
    share(Own);
    Own->ExpectCompany();
  }
  return 0;
}

/* Before a call that makes a process, and runs no fork handler. */
void __flowkeep_clone(void) { inSession(shareAll); }

static int markInexact(Session *S) {
  Instance *Own = NULL;
  for (unsigned Index = 0; (Own = __flowkeep_next_instance(S, &Index));)
    Own->State->IsInexact = 1;
  return 0;
}

/* Before a jump, which out of a signal handler abandons a function anywhere. */
void __flowkeep_jump(void) {
  static unsigned NumJumps;
  if (Self->State->IsInexact)
    return;
  const int SavedError = errno;
  sigset_t Mask;
  pthread_sigmask(SIG_BLOCK, NULL, &Mask);
  /* Some interpreters jump for every error, so few jumps can be thorough. */
  const unsigned Number = __atomic_fetch_add(&NumJumps, 1, __ATOMIC_RELAXED);
  if (__flowkeep_is_in_handler(&Mask, !(Number & (Number - 1))))
    inSession(markInexact);
  errno = SavedError;
}

/* A destructor cannot tell exit() from dlclose(). Each but the last leaves its
   side file, so that the profile is written once for any number of them. */
static int finishSelf(Session *S) {
  __flowkeep_finish_self(S);
  /* A child that came by no known call has raced with its parent. */
  if (Self->Process != getpid() && !__flowkeep_is_shared(Self)) {
    Self->Process = getpid();
    Self->State->IsInexact = 1;
    share(Self);
  }
  if (S->IsLast)
    return end(S);
  const int IsExact =
      __flowkeep_look_at_threads(!__flowkeep_cannot_open(S, Self)).State !=
          FlowKeepOthersRun &&
      !__flowkeep_is_in_handler(&S->Shelter.Mask, 1);
  return __flowkeep_leave_counts(S, Self, IsExact) ? 0 : dump(S);
}

/* Runs after the exit handlers, and this object's own destructors. */
__attribute__((destructor(1))) static void finish(void) {
  inSession(finishSelf);
}
