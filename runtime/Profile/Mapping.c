#include "Profile/Mapping.h"
#include "Format/System.h"
#include "Profile/Pool.h"
#include "Profile/SideWriter.h"
#include <sys/auxv.h>
#include <sys/prctl.h>

typedef struct FlowKeepSideHeader Header;
typedef struct FlowKeepNode Node;

/* This is mapped over too, so unloading a library gives up its file's lock. */
_Alignas(FLOWKEEP_LARGEST_PAGE) union FlowKeepHeaderPage __flowkeep_header;

static struct FlowKeepInstance *const Self = &__flowkeep_self;

/* Memory that is to take the place of the data and the pool. */
struct Copy {
  char *Data;
  char *Pool;
};

static char *at(uint64_t Address) {
  return (char *)(uintptr_t)Address; // NOLINT(performance-no-int-to-ptr)
}

/* Sets where the data lies. Returns whether that is whole pages with nothing
   else on them, as it is unless a linker script scatters the section. */
static int findData(Header *H) {
  uintptr_t Low = UINTPTR_MAX;
  uintptr_t High = 0;
  uint64_t Size = 0;
  for (const struct FlowKeepUnit *Unit = Self->Units; Unit; Unit = Unit->Next) {
    const uintptr_t End = (uintptr_t)(Unit->Data + Unit->DataWords);
    Low = (uintptr_t)Unit->Data < Low ? (uintptr_t)Unit->Data : Low;
    High = End > High ? End : High;
    Size += 8 * Unit->DataWords;
  }
  H->DataAddress = Low;
  H->DataSize = Size;
  return Size == High - Low && (Low | High) % getauxval(AT_PAGESZ) == 0;
}

static int copyCounts(const Header *H, struct Copy To) {
  const uint64_t *Words = (const uint64_t *)at(H->DataAddress);
  /* Pages that stay zero are never written to the disk. */
  for (uint64_t I = 0; I != H->DataSize / 8; ++I)
    if (Words[I])
      ((uint64_t *)To.Data)[I] = Words[I];
  return __flowkeep_copy_pool(To.Pool);
}

/* Nodes are only added at the head of a list, so the parent can go on. */
static void copyHeads(const Header *H, struct Copy To, int AreRootsDone) {
  for (const struct FlowKeepUnit *Unit = Self->Units; Unit; Unit = Unit->Next)
    for (uint64_t I = 0; I != Unit->NumSources; ++I) {
      if (Unit->Sources[I].Storage != FlowKeepNodes)
        continue;
      const Node *Root =
          (const Node *)(Unit->Data + Unit->Sources[I].DataOffset);
      Node *NewRoot = (Node *)(To.Data + ((uintptr_t)Root - H->DataAddress));
      if (!__atomic_load_n(&Root->Root, __ATOMIC_ACQUIRE))
        continue;
      if (!AreRootsDone)
        *NewRoot =
            (Node){.Root = Root->Root,
                   .Next = __atomic_load_n(&Root->Next, __ATOMIC_ACQUIRE),
                   .Key = Root->Key};
      for (const Node *Own = NewRoot->Next; Own && AreRootsDone;
           Own = Own->Next)
        *(Node *)(To.Pool + ((uintptr_t)Own - H->PoolAddress)) = *Own;
    }
}

/* Functions that were running at the fork go on counting in their nodes, so the
   child keeps every node, though without its counts. */
static int copyNodes(const Header *H, struct Copy To) {
  copyHeads(H, To, /*AreRootsDone=*/0);
  if (!__flowkeep_copy_pool_use(To.Pool))
    return 0;
  copyHeads(H, To, /*AreRootsDone=*/1);
  return 1;
}

static int move(char *From, uint64_t To, size_t Size) {
  return Size ? outcome(FLOWKEEP_CALL(mremap, From, Size, Size,
                                      (long)(MREMAP_MAYMOVE | MREMAP_FIXED),
                                      at(To)))
              : 0;
}

/* Bytes has room for the data and the pool. It is unmapped in any case. */
static int switchTo(const Header *H, char *Bytes,
                    int (*Fill)(const Header *, struct Copy)) {
  if (!Bytes)
    return errno;
  const struct Copy To = {Bytes, Bytes + H->DataSize};
  int Error = Fill(H, To) ? move(To.Pool, H->PoolAddress, H->PoolSize) : ENOSPC;
  if (Error)
    unmap(To.Pool, H->PoolSize);
  else
    Error = move(To.Data, H->DataAddress, H->DataSize);
  if (Error)
    unmap(To.Data, H->DataSize);
  return Error;
}

/* The data gets its room on the disk now, and the pool as it is used. */
static int makeRoom(int Descriptor, const Header *H) {
  /* Zeros that are written wait in memory, and a short run ends before they
     reach the disk. Blocks that are allocated take milliseconds to free. */
  enum { MaxWritten = 4 << 20 };
  char *Zeros = H->DataSize <= MaxWritten ? mapZeros(H->DataSize) : NULL;
  const int Error = Zeros
                        ? writeAt(Descriptor, Zeros, H->DataSize, H->DataOffset)
                        : posix_fallocate(Descriptor, (off_t)H->DataOffset,
                                          (off_t)H->DataSize);
  unmap(Zeros, H->DataSize);
  return Error ? Error
               : outcome(FLOWKEEP_CALL(
                     ftruncate, Descriptor,
                     (off_t)(H->DataOffset + H->DataSize + H->PoolSize)));
}

static uint64_t viewOfFiles(int Sandbox) {
  struct stat Root = {0};
  statusOf(AT_FDCWD, "/", &Root);
  return flowkeepHash((uint64_t[]){Root.st_dev, Root.st_ino}, 2, 0) << 2 |
         (uint64_t)Sandbox;
}

static int sandboxMode(void) {
  return (int)FLOWKEEP_CALL(prctl, PR_GET_SECCOMP, 0L, 0L, 0L, 0L) & 3;
}

int __flowkeep_is_confined(const struct FlowKeepInstance *Instance) {
  const int Sandbox = (int)(Instance->View & 3);
  return Instance->SideId &&
         (sandboxMode() != Sandbox || viewOfFiles(Sandbox) != Instance->View);
}

static Header freshHeader(void) {
  return (Header){.PoolSize = Self->State->PoolSize,
                  .PoolAddress = Self->State->PoolAddress,
                  .NumRunning = 1};
}

static int mapSideFile(int (*Fill)(const Header *, struct Copy)) {
  Header H = freshHeader();
  struct FlowKeepNewSideFile File;
  int Error =
      findData(&H) ? __flowkeep_create_side_file(Self->Path, &File) : ENOEXEC;
  if (Error)
    return Error;
  H.HasNoLock = (uint64_t)File.HasNoLock;
  Error = __flowkeep_write_layout(File.Descriptor, &H, Self->Units);
  if (!Error)
    Error = makeRoom(File.Descriptor, &H);
  const size_t Page = getauxval(AT_PAGESZ);
  char *First = Error ? NULL : mapFile(File.Descriptor, 0, Page, MAP_SHARED);
  if (!Error)
    Error = First ? switchTo(&H,
                             mapSparseFile(File.Descriptor, H.DataOffset,
                                           H.DataSize + H.PoolSize, MAP_SHARED),
                             Fill)
                  : errno;
  if (!Error)
    Error = move(First, (uintptr_t)Self->State, Page);
  __flowkeep_complete_side_file(Self->Path, &File, Error);
  if (Error) {
    unmap(First, Page);
    return Error;
  }
  Self->SideId = File.Id;
  Self->View = viewOfFiles(sandboxMode());
  return 0;
}

int __flowkeep_map_counters(void) { return mapSideFile(copyCounts); }

int __flowkeep_map_for_child(void) {
  if (!mapSideFile(copyNodes))
    return 1;
  Header H = freshHeader();
  const size_t Page = getauxval(AT_PAGESZ);
  if (!Self->SideId || !findData(&H) ||
      switchTo(&H, mapZeros(H.DataSize + H.PoolSize), copyNodes) ||
      move(mapZeros(Page), (uintptr_t)Self->State, Page))
    return 0;
  *Self->State = H;
  Self->SideId = 0;
  return 1;
}

int __flowkeep_can_map_again(void) {
  struct FlowKeepNewSideFile File;
  if (__flowkeep_is_confined(Self) ||
      __flowkeep_create_side_file(Self->Path, &File))
    return 0;
  const Header *H = Self->State;
  const int Error = outcome(
      FLOWKEEP_CALL(ftruncate, File.Descriptor,
                    (off_t)(H->DataOffset + H->DataSize + H->PoolSize)));
  __flowkeep_complete_side_file(Self->Path, &File, ECANCELED);
  return !Error;
}
