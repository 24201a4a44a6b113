#include "Profile/Saving.h"
#include "Common/Output.h"
#include "Format/SideFiles.h"
#include "Format/System.h"
#include "Profile/Mapping.h"
#include "Profile/ProfileWriter.h"
#include "Profile/SideWriter.h"
#include "Profile/Targets.h"
#include "Profile/Threads.h"
#include <stdio.h>
#include <string.h>

typedef struct FlowKeepInstance Instance;
typedef struct FlowKeepSession Session;

enum { AllParts = FlowKeepMappedCounts | FlowKeepPathTables };

int __flowkeep_is_shared(const Instance *Own) {
  return Own->SideId && __atomic_load_n(&Own->State->NumRunning,
                                        __ATOMIC_ACQUIRE) > !Own->IsStopped;
}

void __flowkeep_report(Instance *Own, int Error) {
  if (Own->Complaint != Error)
    __flowkeep_complain(
        Own->Path, "cannot write the profile: ", __flowkeep_describe(Error));
  Own->Complaint = Error;
}

/* Reading gives the parts, the image and the targets. */
static int readCounts(Instance *Own, struct FlowKeepReading Reading,
                      int KeepsJournal) {
  Reading.PoolAddress = Own->State->PoolAddress;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  Reading.Pool = (char *)(uintptr_t)Reading.PoolAddress;
  Reading.PoolSize = Own->State->PoolSize;
  Reading.Journal = KeepsJournal ? &Own->Journal : NULL;
  for (const struct FlowKeepUnit *Unit = Own->Units; Unit; Unit = Unit->Next)
    __flowkeep_read_unit(&Reading, Unit);
  if (Reading.Parts & FlowKeepMappedCounts)
    __flowkeep_read_deposits(&Reading, &Own->State->Deposits);
  return Reading.Error == EILSEQ ? EFAULT : Reading.Error;
}

static void subtractJournal(Instance *Own) {
  const struct FlowKeepEntry *Read =
      (const struct FlowKeepEntry *)Own->Journal.Bytes;
  for (size_t I = 0; I != Own->Journal.Size / sizeof *Read;
       __atomic_store_n(&Own->State->JournalDone, ++I, __ATOMIC_RELEASE))
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __flowkeep_subtract((uint64_t *)(uintptr_t)Read[I].Key, Read[I].Count);
}

void __flowkeep_drop_counts(Instance *Own, unsigned Parts) {
  readCounts(Own, (struct FlowKeepReading){.Parts = Parts}, 1);
  subtractJournal(Own);
  __flowkeep_free(&Own->Journal);
}

static struct FlowKeepReading readingInto(const Session *S, unsigned Parts,
                                          struct FlowKeepBuffer *Image) {
  const struct FlowKeepBuffer *Targets = __flowkeep_list_targets(S);
  return (struct FlowKeepReading){
      .Parts = Parts,
      .Targets = (const struct FlowKeepEntry *)Targets->Bytes,
      .NumTargets = Targets->Size / sizeof(struct FlowKeepEntry),
      .Image = Image};
}

const Instance *__flowkeep_host_of(const Session *S, const Instance *Own) {
  const Instance *Host = S->Common->Executable;
  return Host && Host->SideId && !Host->IsSaved &&
                 strcmp(Host->Path, Own->Path) == 0
             ? Host
             : NULL;
}

int __flowkeep_cannot_open(const Session *S, const Instance *Own) {
  const Instance *Host = Own->SideId ? Own : __flowkeep_host_of(S, Own);
  return Host && __flowkeep_is_confined(Host);
}

/* Moves what is in no side file into a new one, or else the executable's. */
static int spill(const Session *S, Instance *Own) {
  struct FlowKeepBuffer Image = {0};
  int Error = readCounts(
      Own, readingInto(S, Own->SideId ? FlowKeepPathTables : AllParts, &Image),
      1);
  if (Own->State->IsInexact)
    __flowkeep_mark_inexact(&Image);
  if (!Error && Image.Size) {
    const Instance *Host = __flowkeep_host_of(S, Own);
    Error = __flowkeep_cannot_open(S, Own)
                ? EPERM
                : __flowkeep_write_side_records(Own->Path, &Image);
    if (Error && Host && !__flowkeep_deposit(Host, &Image))
      Error = 0;
  }
  if (!Error)
    subtractJournal(Own);
  __flowkeep_free(&Own->Journal);
  __flowkeep_free(&Image);
  return Error;
}

int __flowkeep_leave_counts(const Session *S, Instance *Own, int IsExact) {
  struct FlowKeepSideHeader *State = Own->State;
  if (Own->IsSaved)
    return 1;
  if (!IsExact)
    State->IsInexact = 1;
  __flowkeep_name_targets(S, Own);
  const int Error = spill(S, Own);
  if (!Own->IsStopped)
    __flowkeep_subtract(&State->NumRunning, 1);
  Own->IsStopped = 1;
  State->HasSavedPaths = !Error && !State->NumRunning;
  return Own->SideId || !Error;
}

void __flowkeep_resume_counts(Instance *Own) {
  if (!Own->IsStopped)
    return;
  __atomic_fetch_add(&Own->State->NumRunning, 1, __ATOMIC_RELEASE);
  Own->State->HasSavedPaths = 0;
  Own->IsStopped = 0;
}

/* The copies that have one profile, and what is to become of their counts. */
struct Group {
  const Session *Of;
  const Instance *Leader;
  enum FlowKeepSave How;
  int IsInHandler;
};

static Instance *nextMember(const struct Group *G, unsigned *Index) {
  Instance *Own = NULL;
  do
    Own = __flowkeep_next_instance(G->Of, Index);
  while (Own && Own->Leader != G->Leader);
  return Own;
}

static int allHaveSideFiles(const struct Group *G) {
  const Instance *Own = NULL;
  for (unsigned Index = 0; (Own = nextMember(G, &Index));)
    if (!Own->SideId)
      return 0;
  return 1;
}

static int addMembers(const struct Group *G, struct FlowKeepSum *Sum) {
  const struct FlowKeepThreads Before = __flowkeep_look_at_threads(1);
  struct FlowKeepBuffer Image = {0};
  int Error = 0;
  int IsInexact = G->IsInHandler;
  Instance *Own = NULL;
  for (unsigned Index = 0; !Error && (Own = nextMember(G, &Index));) {
    Error = readCounts(Own, readingInto(G->Of, AllParts, &Image),
                       G->How == FlowKeepDump);
    IsInexact |= Own->State->IsInexact != 0;
  }
  if (IsInexact || __flowkeep_threads_ran(Before))
    __flowkeep_mark_inexact(&Image);
  if (!Error)
    Error = __flowkeep_add_to_sum(Sum, Image.Bytes, Image.Size);
  __flowkeep_free(&Image);
  return Error;
}

static void claimMembers(const struct Group *G, uint64_t Id) {
  Instance *Own = NULL;
  for (unsigned Index = 0; (Own = nextMember(G, &Index));) {
    if (!Own->SideId)
      continue;
    if (G->How == FlowKeepEnd)
      Own->State->JournalSize = 0;
    else if (!Own->Journal.Size || __flowkeep_write_journal(Own))
      continue;
    __atomic_store_n(&Own->State->Claim, Id, __ATOMIC_RELEASE);
  }
}

static void releaseMembers(const struct Group *G, int AreWritten) {
  Instance *Own = NULL;
  for (unsigned Index = 0; (Own = nextMember(G, &Index));) {
    if (AreWritten)
      subtractJournal(Own);
    __flowkeep_free(&Own->Journal);
    Own->IsSaved = AreWritten && G->How == FlowKeepEnd;
    if (!Own->IsSaved)
      __atomic_store_n(&Own->State->Claim, 0, __ATOMIC_RELEASE);
    else if (Own->SideId)
      removeFile(AT_FDCWD, __flowkeep_side_path(Own->Path, Own->SideId));
  }
}

static int addToOpenProfile(const struct Group *G, struct FlowKeepWriter *W,
                            struct FlowKeepSideFiles *Files) {
  const int IsRegular = S_ISREG(W->Status.st_mode);
  int Error = !IsRegular     ? ESPIPE
              : W->HasNoLock ? ENOLCK
                             : __flowkeep_create_unfinished(W);
  const int IsSafe = !Error;
  /* Counts that are in side files are not worth any risk to the profile. */
  if (!IsSafe && IsRegular && allHaveSideFiles(G))
    return Error;
  Error = __flowkeep_read_profile(W);
  if (!Error && IsSafe)
    __flowkeep_hold_side_files(Files, &W->Sum, &Error);
  if (Error || (G->How == FlowKeepSweep && !Files->Held.Size))
    return Error;
  Error = addMembers(G, &W->Sum);
  if (!Error && IsSafe) {
    claimMembers(G, W->UnfinishedId);
    __flowkeep_claim_side_files(Files, W->UnfinishedId);
  }
  if (!Error)
    Error = __flowkeep_write_profile(W);
  if (!Error && !IsSafe)
    claimMembers(G, __flowkeep_new_id());
  releaseMembers(G, !Error);
  if (Error)
    __flowkeep_claim_side_files(Files, 0);
  else
    __flowkeep_remove_side_files(Files);
  return Error;
}

static int addToProfile(const struct Group *G, const char *Path,
                        struct FlowKeepWait *Wait) {
  static struct FlowKeepWriter Writer;
  static struct FlowKeepSideFiles Files;
  int Error = __flowkeep_open_profile(&Writer, &G->Of->Shelter, Wait, Path);
  if (Error)
    return Error;
  __flowkeep_list_side_files(&Files, Path);
  Error = addToOpenProfile(G, &Writer, &Files);
  __flowkeep_close_side_files(&Files);
  __flowkeep_close_profile(&Writer);
  return Error;
}

static int saveGroup(const struct Group *G, char *Path) {
  static char Spare[sizeof G->Leader->Path];
  if (G->How == FlowKeepSweep)
    return addToProfile(G, Path, NULL);
  __flowkeep_make_folders(Path);
  const int Error = addToProfile(G, Path, &G->Of->Common->Wait);
  if (Error == EBUSY)
    __flowkeep_complain(Path, "another process keeps it locked; ",
                        "the counts stay in side files");
  if (Error != EILSEQ || snprintf(Spare, sizeof Spare, "%s.%d", Path,
                                  (int)getpid()) >= (int)sizeof Spare)
    return Error;
  __flowkeep_complain(Path, "not a profile that can be added to; writing to ",
                      Spare);
  return addToProfile(G, Spare, NULL);
}

/* Gives a leader to each copy whose counts can go into its profile now. */
static void formGroups(const Session *S, enum FlowKeepSave How) {
  Instance *Own = NULL;
  Instance *Last = NULL;
  for (unsigned Index = 0; (Own = __flowkeep_next_instance(S, &Index));) {
    Own->Leader = NULL;
    if (How == FlowKeepSweep || Own->IsSaved || __flowkeep_is_shared(Own) ||
        __flowkeep_cannot_open(S, Own))
      continue;
    Last = Last && strcmp(Last->Path, Own->Path) == 0 ? Last : Own;
    Own->Leader = Last;
  }
}

int __flowkeep_save(const Session *S, enum FlowKeepSave How) {
  Instance *const Self = &__flowkeep_self;
  struct Group G = {S, Self, How, 0};
  formGroups(S, How);
  if (How == FlowKeepSweep)
    return __flowkeep_cannot_open(S, Self) ? 0 : saveGroup(&G, Self->Path);

  G.IsInHandler = __flowkeep_is_in_handler(&S->Shelter.Mask, 1);
  int Result = 0;
  int Error = 0;
  int IsAlone = -1;
  Instance *Own = NULL;
  for (unsigned Index = 0; (Own = __flowkeep_next_instance(S, &Index));) {
    if (Own->Leader == Own) {
      G.Leader = Own;
      Error = saveGroup(&G, Own->Path);
      if (Error == EINTR)
        return Error;
      Result = Error ? Error : Result;
    }
    if (Own->Leader && !Error)
      continue;
    if (How == FlowKeepEnd && IsAlone < 0)
      IsAlone =
          __flowkeep_look_at_threads(!__flowkeep_cannot_open(S, Own)).State ==
          FlowKeepNoOthers;
    const int IsKept =
        How == FlowKeepEnd
            ? __flowkeep_leave_counts(S, Own, IsAlone && !G.IsInHandler)
            : Own->SideId || (__flowkeep_host_of(S, Own) && !spill(S, Own));
    if (!IsKept && Own->Leader)
      __flowkeep_report(Own->Leader, Error);
  }
  return Result;
}
