/* Keeps the list of instrumented modules, and writes their counts at exit or on
   request. */

#include "Common/Output.h"
#include "Profile/Instances.h"
#include "Profile/ProfileWriter.h"
#include "Profile/Units.h"
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static struct FlowKeepOutput Output;
/* Counts that have left the units, and are not yet in the file. */
static struct FlowKeepBuffer Unwritten;

/* Code that never ran is written once, to say so. */
static int HasWritten;

static int dumpOwn(const struct FlowKeepShelter *Shelter,
                   struct FlowKeepWait *Wait) {
  static char Path[PATH_MAX];
  static char Spare[sizeof Path + 16];
  int Error = __flowkeep_drain(__flowkeep_self.Units, &Unwritten, HasWritten);
  if (!Error && !Unwritten.Size)
    return 0;
  HasWritten = 1;
  int PathError = __flowkeep_output_path(&Output, Path);
  if (!Error)
    Error = PathError ? PathError
                      : __flowkeep_add_to_file(Shelter, Wait, Path, &Unwritten);
  if (Error == EINTR)
    return Error;
  if (Error == EILSEQ || Error == EBUSY) {
    (void)snprintf(Spare, sizeof Spare, "%s.%d", Path, (int)getpid());
    __flowkeep_complain(Path,
                        Error == EBUSY
                            ? "another process keeps it locked; writing to "
                            : "not a profile that can be added to; writing to ",
                        Spare);
    Error = __flowkeep_add_to_file(Shelter, &(struct FlowKeepWait){0}, Spare,
                                   &Unwritten);
    /* Another attempt would wait for this file from the start again. */
    if (Error == EINTR)
      Error = EBUSY;
  }
  if (Error)
    __flowkeep_complain(
        Path, "cannot write the profile: ", __flowkeep_describe(Error));
  else
    __flowkeep_free(&Unwritten);
  return Error;
}

static void resetOwn(void) {
  __flowkeep_drain(__flowkeep_self.Units, NULL, 1);
  __flowkeep_free(&Unwritten);
}

struct FlowKeepInstance __flowkeep_self = {.Dump = dumpOwn, .Reset = resetOwn};

/* The parent will write what was counted before the fork. It may have been
   writing on another thread. */
static void startChild(void) {
  struct FlowKeepShelter Shelter;
  __flowkeep_take_shelter(&Shelter);
  __flowkeep_fork_instances();
  HasWritten = 0;
  Unwritten = (struct FlowKeepBuffer){0};
  resetOwn();
  __flowkeep_leave_shelter(&Shelter);
}

void __flowkeep_register_v1(struct FlowKeepUnit *Unit) {
  if (!__flowkeep_self.Units) {
    __flowkeep_choose_output(&Output, "FLOWKEEP_PROFILE", ".fkprof");
    pthread_atfork(NULL, NULL, startChild);
    int Error = __flowkeep_join_instances();
    if (Error)
      __flowkeep_complain(Output.Pattern, "cannot write the profile: ",
                          __flowkeep_describe(Error));
  }
  Unit->Next = __flowkeep_self.Units;
  __atomic_store_n(&__flowkeep_self.Units, Unit, __ATOMIC_RELEASE);
}

/* Calls go both ways between two copies, and either may be unloaded first. */
static void exchangeTargets(const struct FlowKeepSession *Session,
                            const struct FlowKeepInstance *Own) {
  const struct FlowKeepInstance *Instance = NULL;
  for (unsigned Index = 0;
       (Instance = __flowkeep_next_instance(Session, &Index));) {
    __flowkeep_name_targets(Own->Units, Instance->Units);
    if (Instance != Own)
      __flowkeep_name_targets(Instance->Units, Own->Units);
  }
}

/* A finishing copy dumps those that have finished, and any other dumps all. */
static int dumpInstances(const struct FlowKeepSession *Session) {
  int Result = 0;
  const struct FlowKeepInstance *Instance = NULL;
  for (unsigned Index = 0;
       Result != EINTR &&
       (Instance = __flowkeep_next_instance(Session, &Index));) {
    if (!Instance->Units || (Session->IsFinishing && !Instance->HasFinished))
      continue;
    exchangeTargets(Session, Instance);
    int Error = Instance->Dump(&Session->Shelter, Session->Wait);
    if (Error)
      Result = Error;
  }
  return Result;
}

/* Between attempts no lock is held, so a signal handler may do anything. */
static int dump(int Finishes) {
  int Error = EINTR;
  while (Error == EINTR) {
    struct FlowKeepSession Session;
    Error = __flowkeep_begin_session(&Session);
    if (Error)
      break;
    if (Finishes)
      __flowkeep_finish_self(&Session);
    Error = dumpInstances(&Session);
    Session.IsLast &= Error != EINTR;
    __flowkeep_end_session(&Session);
  }
  return Error;
}

int __flowkeep_dump(void) { return dump(/*Finishes=*/0); }

void __flowkeep_reset(void) {
  struct FlowKeepSession Session;
  if (__flowkeep_begin_session(&Session))
    return;
  const struct FlowKeepInstance *Instance = NULL;
  for (unsigned Index = 0;
       (Instance = __flowkeep_next_instance(&Session, &Index));)
    Instance->Reset();
  __flowkeep_end_session(&Session);
}

/* Runs after the exit handlers, and this object's own destructors. Those may
   have called into an object that finished earlier. */
__attribute__((destructor(1))) static void finish(void) {
  dump(/*Finishes=*/1);
}
