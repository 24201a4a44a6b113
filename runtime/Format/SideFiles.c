#include "Format/SideFiles.h"
#include "Format/System.h"
#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>

typedef struct FlowKeepSideFiles Files;
typedef struct FlowKeepSideHeader Header;

/* The mapping keeps the file's lock. */
struct Mapped {
  uint64_t Id;
  Header *Start;
  size_t Size;
};

/* Each takes one of the process's mappings. */
enum { MaxHeld = 8192 };

static void noteName(Files *All, const char *Name, const char *Suffix,
                     struct FlowKeepBuffer *Ids) {
  uint64_t Id = 0;
  const size_t Length = __flowkeep_parse_side_name(Name, Suffix, &Id);
  if (Length == strlen(All->Profile) && !memcmp(Name, All->Profile, Length) &&
      !__flowkeep_append(Ids, &Id, sizeof Id))
    All->HasOtherClaims = 1;
}

void __flowkeep_list_side_files(Files *All, const char *Path) {
  enum { ListSize = 1 << 15 };
  const char *Slash = strrchr(Path, '/');
  *All = (Files){.Folder = -1, .Profile = Slash ? Slash + 1 : Path};
  struct FlowKeepBuffer Text = {0};
  if (*All->Profile && strlen(All->Profile) < FlowKeepNameSize &&
      __flowkeep_append(&Text, Path, (size_t)(All->Profile - Path)) &&
      __flowkeep_append(&Text, ".", 2) && __flowkeep_grow(&Text, ListSize))
    All->Folder = openFile(AT_FDCWD, Text.Bytes, O_RDONLY | O_DIRECTORY, 0);
  for (long Size = 0;
       All->Folder >= 0 &&
       (Size = syscall(SYS_getdents64, All->Folder, Text.Bytes, ListSize)) > 0;)
    for (long At = 0; At < Size;) {
      const struct dirent64 *Next = (const struct dirent64 *)(Text.Bytes + At);
      noteName(All, Next->d_name, FLOWKEEP_SIDE_SUFFIX, &All->Ids);
      noteName(All, Next->d_name, FLOWKEEP_UNFINISHED_SUFFIX,
               &All->UnfinishedIds);
      At += Next->d_reclen;
    }
  __flowkeep_free(&Text);
}

static struct Mapped *heldEnd(const Files *All) {
  return (struct Mapped *)(All->Held.Size ? All->Held.Bytes + All->Held.Size
                                          : All->Held.Bytes);
}

void __flowkeep_close_side_files(Files *All) {
  for (struct Mapped *Own = (struct Mapped *)All->Held.Bytes;
       Own != heldEnd(All); ++Own)
    unmap(Own->Start, Own->Size);
  if (All->Folder >= 0)
    closeFile(All->Folder);
  __flowkeep_free(&All->Ids);
  __flowkeep_free(&All->UnfinishedIds);
  __flowkeep_free(&All->Held);
}

static uint64_t idAt(const struct FlowKeepBuffer *Ids, size_t Offset) {
  return *(const uint64_t *)(Ids->Bytes + Offset);
}

static const char *nameOf(Files *All, uint64_t Id, const char *Suffix) {
  __flowkeep_side_name(All->Name, All->Profile, Id, Suffix);
  return All->Name;
}

/* Returns 0, or ENODATA if the file was never completed, or another errno
   value. Unless IsHeld, changes stay in this process. */
static int mapSideFile(int Descriptor, int IsHeld, struct Mapped *Own) {
  static const char Blank[FlowKeepMagicSize];
  /* The magic comes last, so it must be read before the size. */
  char Magic[FlowKeepMagicSize] = {0};
  struct stat Status;
  int Error = outcome(
      FLOWKEEP_CALL(pread64, Descriptor, Magic, sizeof Magic, (size_t)0));
  if (!Error)
    Error = memcmp(Magic, Blank, sizeof Blank) == 0
                ? ENODATA
                : statusOf(Descriptor, "", &Status);
  if (Error)
    return Error;
  Own->Size = (size_t)Status.st_size;
  Own->Start = mapSparseFile(Descriptor, 0, Own->Size,
                             IsHeld ? MAP_SHARED : MAP_PRIVATE);
  return Own->Start ? __flowkeep_check_side_file((char *)Own->Start, Own->Size)
                    : errno;
}

/* Deals with a claim that a killed writer left. Returns whether the file still
   has counts that the profile does not. */
static int settleClaim(Files *All, const struct Mapped *Own) {
  Header *H = Own->Start;
  if (!H->Claim)
    return 1;
  struct stat Status;
  const int IsMet =
      statusOf(All->Folder, nameOf(All, H->Claim, FLOWKEEP_UNFINISHED_SUFFIX),
               &Status) != 0;
  nameOf(All, Own->Id, FLOWKEEP_SIDE_SUFFIX);
  if (IsMet && !H->JournalSize)
    return 0;
  if (IsMet)
    __flowkeep_apply_journal((char *)H, Own->Size);
  __atomic_store_n(&H->Claim, 0, __ATOMIC_RELEASE);
  return 1;
}

int __flowkeep_read_side_files(Files *All, struct FlowKeepSum *Sum) {
  int Error = 0;
  for (size_t At = 0; At != All->Ids.Size && !Error; At += sizeof(uint64_t)) {
    struct Mapped Own = {.Id = idAt(&All->Ids, At)};
    const int Descriptor = openFile(
        All->Folder, nameOf(All, Own.Id, FLOWKEEP_SIDE_SUFFIX), O_RDONLY, 0);
    Error = Descriptor < 0 ? errno : mapSideFile(Descriptor, 0, &Own);
    if (Descriptor >= 0)
      closeFile(Descriptor);
    if (!Error && Own.Start && settleClaim(All, &Own))
      Error = __flowkeep_read_side_file((char *)Own.Start, Sum);
    unmap(Own.Start, Own.Size);
    if (Error == ENOENT || Error == ENODATA)
      Error = 0;
  }
  return Error;
}

/* Returns 0 or an errno value, which is EWOULDBLOCK if the file is in use. */
static int holdSideFile(Files *All, struct Mapped *Own) {
  const int Descriptor =
      openFile(All->Folder, nameOf(All, Own->Id, FLOWKEEP_SIDE_SUFFIX),
               O_RDWR | O_NOFOLLOW, 0);
  if (Descriptor < 0) {
    All->HasOtherClaims = 1;
    return errno;
  }
  int Error = tryLock(Descriptor, LOCK_EX);
  if (Error) {
    uint64_t Claim = 0;
    FLOWKEEP_CALL(pread64, Descriptor, &Claim, sizeof Claim,
                  offsetof(Header, Claim));
    All->HasOtherClaims |= Claim != 0;
  } else {
    Error = mapSideFile(Descriptor, 1, Own);
    All->HasOtherClaims |= Error && Error != ENODATA;
    if (!Error && Own->Start->HasNoLock && Own->Start->NumRunning)
      Error = EWOULDBLOCK;
    if (!Error && !settleClaim(All, Own))
      Error = ENODATA;
  }
  if (Error == ENODATA)
    removeFile(All->Folder, All->Name);
  closeFile(Descriptor);
  return Error;
}

static void keepOnlyHeader(struct Mapped *Own) {
  const size_t Page = getauxval(AT_PAGESZ);
  if (Own->Size <= Page)
    return;
  unmap((char *)Own->Start + Page, Own->Size - Page);
  Own->Size = Page;
}

size_t __flowkeep_hold_side_files(Files *All, struct FlowKeepSum *Sum,
                                  int *Error) {
  size_t NumInUse = 0;
  size_t At = 0;
  for (; At != All->Ids.Size && !*Error &&
         All->Held.Size != MaxHeld * sizeof(struct Mapped);
       At += sizeof(uint64_t)) {
    struct Mapped Own = {.Id = idAt(&All->Ids, At)};
    int Problem = holdSideFile(All, &Own);
    NumInUse += Problem == EWOULDBLOCK;
    if (!Problem && Own.Start) {
      Own.Start->JournalSize = 0;
      Problem = Sum ? __flowkeep_read_side_file((char *)Own.Start, Sum) : 0;
      keepOnlyHeader(&Own);
      if (!Problem && !__flowkeep_append(&All->Held, &Own, sizeof Own))
        Problem = ENOMEM;
      *Error = Problem == EILSEQ ? 0 : Problem;
    }
    if (Problem)
      unmap(Own.Start, Own.Size);
  }
  /* An unfinished profile can go once no claim names it. */
  if (At == All->Ids.Size && !All->HasOtherClaims)
    for (At = 0; At != All->UnfinishedIds.Size; At += sizeof(uint64_t))
      removeFile(All->Folder, nameOf(All, idAt(&All->UnfinishedIds, At),
                                     FLOWKEEP_UNFINISHED_SUFFIX));
  return NumInUse;
}

void __flowkeep_claim_side_files(Files *All, uint64_t Id) {
  for (struct Mapped *Own = (struct Mapped *)All->Held.Bytes;
       Own != heldEnd(All); ++Own)
    __atomic_store_n(&Own->Start->Claim, Id, __ATOMIC_RELEASE);
}

void __flowkeep_remove_side_files(Files *All) {
  for (struct Mapped *Own = (struct Mapped *)All->Held.Bytes;
       Own != heldEnd(All); ++Own)
    removeFile(All->Folder, nameOf(All, Own->Id, FLOWKEEP_SIDE_SUFFIX));
}

size_t __flowkeep_rename_side_files(Files *All, const char *Profile) {
  char Name[sizeof All->Name];
  size_t Number = 0;
  for (struct Mapped *Own = (struct Mapped *)All->Held.Bytes;
       Own != heldEnd(All) && strlen(Profile) < FlowKeepNameSize; ++Own) {
    __flowkeep_side_name(Name, Profile, Own->Id, FLOWKEEP_SIDE_SUFFIX);
    Number += !renameat(All->Folder, nameOf(All, Own->Id, FLOWKEEP_SIDE_SUFFIX),
                        All->Folder, Name);
  }
  return Number;
}
