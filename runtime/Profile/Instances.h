/* Every executable and shared library has a hidden copy of the runtime, so that
   a library's counts are written before dlclose unmaps them. The copies of a
   process share a registry, which holds their list and their one lock.

   A new copy finds the registry through ELF notes, which no linker flag hides.
   Only that takes the loader's lock, which at any later time another thread may
   hold for good, or have held when the process forked. */

#ifndef FLOWKEEP_RUNTIME_PROFILE_INSTANCES_H
#define FLOWKEEP_RUNTIME_PROFILE_INSTANCES_H

#include "Common/Output.h"
#include "Format/Counters.h"
#include "Format/SideFile.h"
#include <limits.h>
#include <sys/types.h>

/* Copies from other releases read this too. A change to it, or to the registry,
   needs a new name for the note. */
struct FlowKeepInstance {
  struct FlowKeepUnit *Units;
  /* Its own __flowkeep_expect_company(). */
  void (*ExpectCompany)(void);
  /* The header of its side file, or ordinary memory in its place. */
  struct FlowKeepSideHeader *State;
  /* Zero if it has no side file. */
  uint64_t SideId;
  /* Of the process's view of files when the side file was made. */
  uint64_t View;
  /* A child that ran no fork handler has another. */
  pid_t Process;
  /* It is not among the side file's running processes. */
  int IsStopped;
  /* The process is ending, and the profile has all its counts. */
  int IsSaved;
  /* The last errno value that the user was told of. */
  int Complaint;
  /* While counts are being saved: what was read, and the first of the copies
     that have the same profile. */
  struct FlowKeepBuffer Journal;
  struct FlowKeepInstance *Leader;
  /* Its entry in the registry. */
  unsigned Place;
  int HasFinished;
  /* This tells the copy from whatever is later mapped at its address. */
  uint32_t Stamp;
  struct FlowKeepRegistry *Registry;
  /* The number of threads that hold or want the lock through this copy. */
  unsigned NumUsers;
  /* The profile. It is empty if its name is too long. */
  char Path[PATH_MAX - FlowKeepSuffixSize];
};

extern struct FlowKeepInstance __flowkeep_self;

/* What the copies keep in the registry. */
struct FlowKeepCommon {
  /* As the first copy found it. The program may since have changed its folder,
     or cleared its environment. */
  struct FlowKeepOutput Output;
  /* Null if that is not counted. */
  const struct FlowKeepInstance *Executable;
  /* The wait for the profile's lock, so that a program with many libraries does
     not wait once for each. */
  struct FlowKeepWait Wait;
  /* Targets.h owns these. */
  struct FlowKeepBuffer Targets;
  int HasTargets;
  /* Copies that have finished since one last joined, and since side files were
     last swept up. */
  unsigned NumJustFinished;
  unsigned NumUnswept;
};

/* What a thread has while it holds the lock. */
struct FlowKeepSession {
  struct FlowKeepShelter Shelter;
  struct FlowKeepRegistry *Registry;
  struct FlowKeepCommon *Common;
  /* The caller is the last destructor. So the loader is unmapping nothing, and
     no copy will need the registry after this session. */
  int IsLast;
};

/* Adds this copy to the registry, from a constructor. Returns 0 or an errno
   value. */
int __flowkeep_join_instances(void);

/* Frees the lock in the child of a fork, where its holder does not exist. */
void __flowkeep_fork_instances(void);

/* Takes shelter and the lock. Returns 0, ESRCH if every copy has finished, or
   EDEADLK if the lock would never come. */
int __flowkeep_begin_session(struct FlowKeepSession *Session);
void __flowkeep_end_session(struct FlowKeepSession *Session);

/* Marks this copy as finished, from its destructor. */
void __flowkeep_finish_self(struct FlowKeepSession *Session);

/* Returns the next copy from *Index on, or null. Those that have finished are
   left out, unless the session is the last and they are still mapped. */
struct FlowKeepInstance *
__flowkeep_next_instance(const struct FlowKeepSession *Session,
                         unsigned *Index);

#endif
