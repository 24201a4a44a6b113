#include "Profile/Instances.h"
#include "Format/System.h"
#include <errno.h>
#include <link.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NOTE_NAME "FlowKeep v3"

/* The note's four bytes are the distance from them to this copy's instance. */
__asm__(".pushsection .note.flowkeep,\"a\",%note\n"
        ".balign 4\n"
        ".long 12, 4, 1\n"
        ".asciz \"" NOTE_NAME "\"\n"
        ".long __flowkeep_self - .\n"
        ".popsection");

enum { MaxInstances = 16000 };

/* Entries never move, so the list is whole whenever another thread forks. */
struct FlowKeepRegistry {
  pthread_mutex_t Lock;
  pid_t Process;
  struct FlowKeepCommon Common;
  uint32_t LastStamp;
  unsigned Size;
  unsigned NumUnfinished;
  struct Entry {
    /* Null in a free entry. */
    struct FlowKeepInstance *Instance;
    uint32_t Stamp;
    int HasFinished;
  } Entries[MaxInstances];
};

static struct FlowKeepInstance *searchNotes(const char *At, const char *End,
                                            size_t Alignment) {
  const size_t Mask = Alignment - 1;
  while (End - At >= (ptrdiff_t)sizeof(ElfW(Nhdr))) {
    const ElfW(Nhdr) *Note = (const ElfW(Nhdr) *)At;
    const char *Contents =
        At + ((sizeof *Note + Note->n_namesz + Mask) & ~Mask);
    At = Contents + ((Note->n_descsz + Mask) & ~Mask);
    if (At <= End && Note->n_namesz == sizeof NOTE_NAME && Note->n_type == 1 &&
        memcmp(Note + 1, NOTE_NAME, sizeof NOTE_NAME) == 0) {
      struct FlowKeepInstance *Instance =
          (struct FlowKeepInstance *)(Contents + *(const int32_t *)Contents);
      return Instance->Registry && !Instance->HasFinished ? Instance : NULL;
    }
  }
  return NULL;
}

static int searchObject(struct dl_phdr_info *Object, size_t Size,
                        void *Result) {
  (void)Size;
  struct FlowKeepInstance **Found = (struct FlowKeepInstance **)Result;
  for (const ElfW(Phdr) *Segment = Object->dlpi_phdr;
       !*Found && Segment != Object->dlpi_phdr + Object->dlpi_phnum;
       ++Segment) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const char *Start = (const char *)(Object->dlpi_addr + Segment->p_vaddr);
    if (Segment->p_type == PT_NOTE)
      *Found = searchNotes(Start, Start + Segment->p_memsz,
                           Segment->p_align == 8 ? 8 : 4);
  }
  return *Found != NULL;
}

static void makeLock(struct FlowKeepRegistry *Registry) {
  /* The program's own write() may call exit(), and so come back for the lock.
   */
  pthread_mutexattr_t Checked;
  pthread_mutexattr_init(&Checked);
  pthread_mutexattr_settype(&Checked, PTHREAD_MUTEX_ERRORCHECK);
  pthread_mutex_init(&Registry->Lock, &Checked);
  pthread_mutexattr_destroy(&Checked);
  Registry->Process = getpid();
}

/* A destructor cannot tell exit() from dlclose(), so a finished copy may be
   gone. A futex has the kernel compare the stamp, which cannot fault. */
static int isMapped(const struct Entry *Entry) {
  static const struct timespec LongAgo = {0};
  return syscall(SYS_futex, &Entry->Instance->Stamp,
                 (long)FUTEX_WAIT_BITSET_PRIVATE, (long)Entry->Stamp, &LongAgo,
                 NULL, (long)FUTEX_BITSET_MATCH_ANY) == 0 ||
         errno == ETIMEDOUT;
}

static void forgetUnmapped(struct FlowKeepRegistry *Registry) {
  for (struct Entry *Entry = Registry->Entries;
       Entry != Registry->Entries + Registry->Size; ++Entry)
    if (Entry->Instance && Entry->HasFinished && !isMapped(Entry))
      Entry->Instance = NULL;
}

static int addSelf(struct FlowKeepRegistry *Registry) {
  forgetUnmapped(Registry);
  unsigned Index = 0;
  while (Index != Registry->Size && Registry->Entries[Index].Instance)
    ++Index;
  if (Index == MaxInstances)
    return ENOMEM;
  /* A stamp is odd and scattered, so other memory is unlikely to match it. */
  Registry->LastStamp += 2 * 0x4f1bbcddU;
  struct Entry *Entry = &Registry->Entries[Index];
  Entry->Stamp = __flowkeep_self.Stamp = Registry->LastStamp | 1;
  Entry->HasFinished = 0;
  __atomic_store_n(&Entry->Instance, &__flowkeep_self, __ATOMIC_RELEASE);
  Registry->Size += Index == Registry->Size;
  ++Registry->NumUnfinished;
  __flowkeep_self.Place = Index;
  return 0;
}

static int join(struct FlowKeepRegistry *Registry) {
  if (!Registry) {
    Registry = mapZeros(sizeof *Registry);
    if (!Registry)
      return ENOMEM;
    makeLock(Registry);
  }
  __flowkeep_self.Registry = Registry;
  struct FlowKeepSession Session;
  int Error = __flowkeep_begin_session(&Session);
  if (!Error) {
    Error = addSelf(Registry);
    __flowkeep_end_session(&Session);
  }
  if (Error)
    __flowkeep_self.Registry = NULL;
  return Error;
}

int __flowkeep_join_instances(void) {
  struct FlowKeepInstance *Instance = NULL;
  dl_iterate_phdr(searchObject, (void *)&Instance);
  if (!Instance)
    return join(NULL);
  /* Another thread may be in exit(), where that copy finishes. */
  __atomic_fetch_add(&Instance->NumUsers, 1, __ATOMIC_SEQ_CST);
  int Error = join(__atomic_load_n(&Instance->Registry, __ATOMIC_SEQ_CST));
  __atomic_fetch_sub(&Instance->NumUsers, 1, __ATOMIC_SEQ_CST);
  return Error;
}

void __flowkeep_fork_instances(void) {
  if (__flowkeep_self.Registry)
    makeLock(__flowkeep_self.Registry);
}

static void stepOut(const struct FlowKeepSession *Session) {
  __atomic_fetch_sub(&__flowkeep_self.NumUsers, 1, __ATOMIC_SEQ_CST);
  __flowkeep_leave_shelter(&Session->Shelter);
}

int __flowkeep_begin_session(struct FlowKeepSession *Session) {
  int Error = ETIMEDOUT;
  while (Error == ETIMEDOUT) {
    __flowkeep_take_shelter(&Session->Shelter);
    __atomic_fetch_add(&__flowkeep_self.NumUsers, 1, __ATOMIC_SEQ_CST);
    struct FlowKeepRegistry *Registry =
        __atomic_load_n(&__flowkeep_self.Registry, __ATOMIC_SEQ_CST);
    Error = Registry ? __flowkeep_try_lock(&Registry->Lock) : ESRCH;
    /* _Fork() and a bare clone() run no handler that would free the lock. */
    if (Error == ETIMEDOUT && Registry->Process != getpid())
      Error = EDEADLK;
    if (Error) {
      stepOut(Session);
    } else {
      Session->Registry = Registry;
      Session->Common = &Registry->Common;
      Session->IsLast = 0;
    }
  }
  return Error;
}

/* Takes the registry away from every copy. Returns whether no other thread can
   still reach it. */
static int withdraw(const struct FlowKeepSession *Session) {
  unsigned NumUsers = 0;
  struct FlowKeepInstance *Instance = NULL;
  for (unsigned Index = 0;
       (Instance = __flowkeep_next_instance(Session, &Index));) {
    __atomic_store_n(&Instance->Registry, NULL, __ATOMIC_SEQ_CST);
    NumUsers += __atomic_load_n(&Instance->NumUsers, __ATOMIC_SEQ_CST);
  }
  return NumUsers == 1;
}

void __flowkeep_end_session(struct FlowKeepSession *Session) {
  /* A program may load and unload its only counted library again and again. */
  const int IsUnused = Session->IsLast && withdraw(Session);
  if (Session->IsLast)
    __flowkeep_free(&Session->Common->Targets);
  pthread_mutex_unlock(&Session->Registry->Lock);
  if (IsUnused)
    unmap(Session->Registry, sizeof *Session->Registry);
  stepOut(Session);
}

void __flowkeep_finish_self(struct FlowKeepSession *Session) {
  struct FlowKeepRegistry *Registry = Session->Registry;
  if (!__flowkeep_self.HasFinished) {
    __flowkeep_self.HasFinished = 1;
    Registry->Entries[__flowkeep_self.Place].HasFinished = 1;
    --Registry->NumUnfinished;
    ++Registry->Common.NumJustFinished;
    ++Registry->Common.NumUnswept;
  }
  Session->IsLast = !Registry->NumUnfinished;
  if (Session->IsLast)
    forgetUnmapped(Registry);
}

struct FlowKeepInstance *
__flowkeep_next_instance(const struct FlowKeepSession *Session,
                         unsigned *Index) {
  while (*Index != Session->Registry->Size) {
    const struct Entry *Entry = &Session->Registry->Entries[(*Index)++];
    if (Entry->Instance && (!Entry->HasFinished || Session->IsLast ||
                            Entry->Instance == &__flowkeep_self))
      return Entry->Instance;
  }
  return NULL;
}
