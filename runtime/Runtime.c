/* Keeps the list of instrumented modules, and writes their counters at exit.
   Every executable and shared library gets a hidden copy of its own, so a
   library's counters are written before dlclose unmaps them. */

#include "ProfileWriter.h"
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* glibc clears this when the process starts a thread. */
extern char __libc_single_threaded __attribute__((weak, visibility("default")));

static struct FlowKeepUnit *Units;
static char StartDirectory[PATH_MAX];
static char Pattern[PATH_MAX];

/* The parent will write what was counted before the fork. */
static void resetCounters(void) {
  for (struct FlowKeepUnit *Unit = Units; Unit; Unit = Unit->Next)
    memset(Unit->Counters, 0, 8 * (size_t)Unit->Header.NumCounters);
}

/* The program may change its directory and environment before it ends. */
static void initialise(void) {
  int SavedError = errno;
  const char *Chosen = getenv("FLOWKEEP_PROFILE");
  if (Chosen && *Chosen)
    (void)snprintf(Pattern, sizeof Pattern, "%s", Chosen);
  else
    (void)snprintf(Pattern, sizeof Pattern, "%s.fkprof",
                   program_invocation_short_name);
  if (Pattern[0] == '/' || !getcwd(StartDirectory, sizeof StartDirectory))
    StartDirectory[0] = '\0';
  pthread_atfork(NULL, NULL, resetCounters);
  errno = SavedError;
}

/* A module sets FlowKeepMayHaveRaced unless its counters are atomic. */
void __flowkeep_register_v1(struct FlowKeepUnit *Unit) {
  if (!Units)
    initialise();
  Unit->Next = Units;
  Units = Unit;
}

/* Runs after the program's own exit handlers and destructors. */
__attribute__((destructor(1))) static void writeProfile(void) {
  if (!Units)
    return;
  if (!&__libc_single_threaded || __libc_single_threaded)
    for (struct FlowKeepUnit *Unit = Units; Unit; Unit = Unit->Next)
      Unit->Header.Flags &= ~(uint32_t)FlowKeepMayHaveRaced;

  char Path[(2 * PATH_MAX) + 1];
  (void)snprintf(Path, sizeof Path, "%s%s%s", StartDirectory,
                 *StartDirectory ? "/" : "", Pattern);
  int Error = __flowkeep_add_to_file(Path, Units);
  if (Error == EILSEQ) {
    char Spare[sizeof Path + 16];
    (void)snprintf(Spare, sizeof Spare, "%s.%d", Path, (int)getpid());
    dprintf(STDERR_FILENO,
            "flowkeep: %s: not a profile that can be added to; writing %s "
            "instead\n",
            Path, Spare);
    Error = __flowkeep_add_to_file(Spare, Units);
  }
  if (Error)
    dprintf(STDERR_FILENO, "flowkeep: %s: cannot write the profile: %s\n", Path,
            strerror(Error));
}
