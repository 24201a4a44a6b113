/* Keeps the list of instrumented modules, and writes their counts at exit or on
   request. */

#include "Output.h"
#include "Peers.h"
#include "ProfileWriter.h"
#include "Units.h"
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct FlowKeepOutput Output;
static pthread_mutex_t Writing = PTHREAD_MUTEX_INITIALIZER;
/* Counts that have left the units, and are not yet in the file. */
static struct FlowKeepBuffer Unwritten;

/* Code that never ran is written once, to say so. */
static int HasWritten;

static int writeUnwritten(void) {
  char Path[PATH_MAX];
  int Error = __flowkeep_drain(__flowkeep_self.Units, &Unwritten, HasWritten);
  if (!Error && !Unwritten.Size)
    return 0;
  HasWritten = 1;
  int PathError = __flowkeep_output_path(&Output, Path);
  if (!Error)
    Error = PathError ? PathError : __flowkeep_add_to_file(Path, &Unwritten);
  if (Error == EILSEQ) {
    char Spare[sizeof Path + 16];
    (void)snprintf(Spare, sizeof Spare, "%s.%d", Path, (int)getpid());
    __flowkeep_complain(Path, "not a profile that can be added to; writing to ",
                        Spare);
    Error = __flowkeep_add_to_file(Spare, &Unwritten);
  }
  if (Error)
    __flowkeep_complain(Path, "cannot write the profile: ", strerror(Error));
  else
    __flowkeep_free(&Unwritten);
  return Error;
}

static int dumpOwn(void) {
  struct FlowKeepShelter Shelter;
  __flowkeep_take_shelter(&Shelter);
  pthread_mutex_lock(&Writing);
  int Error = writeUnwritten();
  pthread_mutex_unlock(&Writing);
  __flowkeep_leave_shelter(&Shelter);
  return Error;
}

static void resetOwn(void) {
  int SavedError = errno;
  pthread_mutex_lock(&Writing);
  __flowkeep_drain(__flowkeep_self.Units, NULL, 1);
  __flowkeep_free(&Unwritten);
  pthread_mutex_unlock(&Writing);
  errno = SavedError;
}

struct FlowKeepPeer __flowkeep_self = {NULL, dumpOwn, resetOwn, 0};

/* The parent will write what was counted before the fork. It may have been
   writing on another thread. */
static void startChild(void) {
  pthread_mutex_init(&Writing, NULL);
  HasWritten = 0;
  Unwritten = (struct FlowKeepBuffer){0};
  resetOwn();
}

void __flowkeep_register_v1(struct FlowKeepUnit *Unit) {
  if (!__flowkeep_self.Units) {
    __flowkeep_choose_output(&Output, "FLOWKEEP_PROFILE", ".fkprof");
    pthread_atfork(NULL, NULL, startChild);
  }
  Unit->Next = __flowkeep_self.Units;
  __flowkeep_self.Units = Unit;
}

/* Calls go both ways between two copies, and either may be unloaded first. */
static void exchangeTargets(const struct FlowKeepPeer *Peer, void *Own) {
  const struct FlowKeepPeer *Self = Own;
  __flowkeep_name_targets(Self->Units, Peer->Units);
  if (Peer != Self)
    __flowkeep_name_targets(Peer->Units, Self->Units);
}

static void dumpPeer(const struct FlowKeepPeer *Peer, void *Result) {
  /* A library that is still being loaded has none, and cannot yet be called. */
  if (!Peer->Units)
    return;
  __flowkeep_for_each_peer(exchangeTargets, (void *)Peer);
  int Error = Peer->Dump();
  if (Error)
    *(int *)Result = Error;
}

static void resetPeer(const struct FlowKeepPeer *Peer, void *Unused) {
  (void)Unused;
  if (Peer->Units)
    Peer->Reset();
}

int __flowkeep_dump(void) {
  int Error = 0;
  __flowkeep_for_each_peer(dumpPeer, &Error);
  return Error;
}

void __flowkeep_reset(void) { __flowkeep_for_each_peer(resetPeer, NULL); }

static void dumpIfFinished(const struct FlowKeepPeer *Peer, void *Result) {
  if (Peer->HasFinished)
    dumpPeer(Peer, Result);
}

/* Runs after the exit handlers, and this object's own destructors. Those may
   have called into an object that finished earlier. */
__attribute__((destructor(1))) static void finish(void) {
  int Ignored = 0;
  __flowkeep_self.HasFinished = 1;
  __flowkeep_for_each_peer(dumpIfFinished, &Ignored);
  /* In case a linker script has dropped the note. */
  if (!HasWritten)
    dumpPeer(&__flowkeep_self, &Ignored);
}
