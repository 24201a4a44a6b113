#include "Profile/Pool.h"
#include "Format/System.h"
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { DefaultMegabytes = 64, ValueMegabytes = 64 };
/* Pages are populated this many bytes at a time. No page is larger. */
enum { Step = 1 << 16 };

/* The start of the pool. */
struct Use {
  size_t Taken;
  size_t Populated;
  size_t OfNodes;
  size_t OfValues;
};

/* An ifunc resolver runs before libc can be called, so the first values go
   here, and move when the pool is opened. */
static struct {
  struct Use Use;
  char Bytes[8192];
} Early;

static struct FlowKeepPool Pool;
static size_t MaxNodeBytes;
/* Otherwise it is only for deposits, which are rare, and is left untouched. */
static int IsNeeded;

int __flowkeep_populate(char *Start, size_t Size) {
  const int SavedError = errno;
  const int Error =
      outcome(FLOWKEEP_CALL(madvise, Start, Size, MADV_POPULATE_WRITE));
  errno = SavedError;
  /* Others mean that the system does not know the request, or forbids it. */
  return Error != EFAULT && Error != ENOMEM;
}

static size_t roundUp(size_t Size) { return (Size + Step - 1) / Step * Step; }

void *__flowkeep_allocate_in(struct FlowKeepPool From, size_t Size) {
  struct Use *Use = (struct Use *)From.Start;
  const size_t End =
      sizeof *Use + __atomic_add_fetch(&Use->Taken, Size, __ATOMIC_RELAXED);
  const size_t Populated = __atomic_load_n(&Use->Populated, __ATOMIC_RELAXED);
  if (End > From.Size)
    return NULL;
  if (End > Populated) {
    if (!__flowkeep_populate(From.Start + Populated, roundUp(End) - Populated))
      return NULL;
    __atomic_store_n(&Use->Populated, roundUp(End), __ATOMIC_RELAXED);
  }
  return From.Start + End - Size;
}

static void *allocate(size_t *Spent, size_t Budget, size_t Size, int IsUrgent) {
  if (__atomic_load_n(Spent, __ATOMIC_RELAXED) + Size >
      (IsUrgent ? Budget : Budget / 4 * 3))
    return NULL;
  __atomic_fetch_add(Spent, Size, __ATOMIC_RELAXED);
  return __flowkeep_allocate_in(Pool, Size);
}

void *__flowkeep_allocate_node(size_t Size, int IsUrgent) {
  return Pool.Start ? allocate(&((struct Use *)Pool.Start)->OfNodes,
                               MaxNodeBytes, Size, IsUrgent)
                    : NULL;
}

void *__flowkeep_allocate_values(size_t Size, int IsUrgent) {
  if (Pool.Start)
    return allocate(&((struct Use *)Pool.Start)->OfValues,
                    Pool.Size - MaxNodeBytes, Size, IsUrgent);
  if (Pool.Size || Early.Use.Taken + Size > sizeof Early.Bytes)
    return NULL;
  Early.Use.Taken += Size;
  return Early.Bytes + Early.Use.Taken - Size;
}

static int hasValues(const struct FlowKeepSource *Source) {
  return Source->Storage == FlowKeepValueTable ||
         Source->Storage == FlowKeepAddressTable;
}

static int needsPool(const struct FlowKeepUnit *Units) {
  for (const struct FlowKeepUnit *Unit = Units; Unit; Unit = Unit->Next)
    for (uint64_t I = 0; I != Unit->NumSources; ++I)
      if (hasValues(&Unit->Sources[I]) || Unit->Sources[I].NumSlots)
        return 1;
  return 0;
}

static void moveTable(struct FlowKeepTable *Table) {
  if (!Pool.Start)
    Table->Newest = NULL;
  for (struct FlowKeepSegment **Link = &Table->Newest; *Link;
       Link = &(*Link)->Older)
    *Link = (struct FlowKeepSegment *)(Pool.Start +
                                       ((char *)*Link - (char *)&Early));
}

static void moveEarlyValues(const struct FlowKeepUnit *Units) {
  if (Pool.Start)
    memcpy(Pool.Start, &Early, sizeof Early);
  for (const struct FlowKeepUnit *Unit = Units; Unit; Unit = Unit->Next)
    for (uint64_t I = 0; I != Unit->NumSources; ++I)
      if (hasValues(&Unit->Sources[I]))
        moveTable(
            (struct FlowKeepTable *)(Unit->Data + Unit->Sources[I].DataOffset));
}

static size_t wantedNodeBytes(void) {
  const size_t MaxMegabytes = sizeof(size_t) == 8 ? 1 << 20 : 1 << 9;
  const char *Text = secure_getenv("FLOWKEEP_CONTEXT_MEGABYTES");
  size_t Megabytes = 0;
  const char *At = Text;
  for (; At && *At >= '0' && *At <= '9' && Megabytes < MaxMegabytes; ++At)
    Megabytes = (10 * Megabytes) + (size_t)(*At - '0');
  return (At == Text                 ? DefaultMegabytes
          : Megabytes < MaxMegabytes ? Megabytes
                                     : MaxMegabytes)
         << 20;
}

/* A program that has little address space or may write only small files must
   not run out of either for the pool's sake. */
static size_t largestSize(void) {
  enum { ShareOfSpace = 64, ShareOfFile = 2 };
  struct rlimit Space = {RLIM_INFINITY, 0};
  struct rlimit File = Space;
  getrlimit(RLIMIT_AS, &Space);
  getrlimit(RLIMIT_FSIZE, &File);
  const rlim_t Least =
      Space.rlim_cur / ShareOfSpace < File.rlim_cur / ShareOfFile
          ? Space.rlim_cur / ShareOfSpace
          : File.rlim_cur / ShareOfFile;
  return Least < SIZE_MAX / 2 ? roundUp((size_t)Least + 1) : SIZE_MAX;
}

struct FlowKeepPool __flowkeep_open_pool(const struct FlowKeepUnit *Units,
                                         char *LibraryMemory,
                                         int TakesDeposits) {
  IsNeeded = needsPool(Units);
  if (!IsNeeded && !TakesDeposits)
    return Pool;
  const size_t Wanted = IsNeeded ? wantedNodeBytes() : 0;
  size_t Size = Wanted + ((size_t)ValueMegabytes << 20);
  const size_t Limit = LibraryMemory ? FlowKeepLibraryPoolSize : largestSize();
  Size = Size < Limit ? Size : Limit;
  MaxNodeBytes = Size < Limit || Wanted < Size / 4 * 3 ? Wanted : Size / 4 * 3;
  Pool = (struct FlowKeepPool){LibraryMemory ? LibraryMemory : mapZeros(Size),
                               Size};
  if (Early.Use.Taken)
    moveEarlyValues(Units);
  return Pool.Start ? Pool : (struct FlowKeepPool){0};
}

static size_t bytesInUse(void) {
  const struct Use *Use = (const struct Use *)Pool.Start;
  const size_t End =
      sizeof *Use + __atomic_load_n(&Use->Taken, __ATOMIC_RELAXED);
  return End < Pool.Size ? End : Pool.Size;
}

int __flowkeep_copy_pool_use(char *Copy) {
  if (!Pool.Start || !IsNeeded)
    return 1;
  struct Use Use = *(const struct Use *)Pool.Start;
  Use.Taken = bytesInUse() - sizeof Use;
  Use.Populated = roundUp(sizeof Use + Use.Taken);
  if (!__flowkeep_populate(Copy, Use.Populated))
    return 0;
  *(struct Use *)Copy = Use;
  return 1;
}

int __flowkeep_copy_pool(char *Copy) {
  if (!__flowkeep_copy_pool_use(Copy))
    return 0;
  if (Pool.Start && IsNeeded)
    memcpy(Copy + sizeof(struct Use), Pool.Start + sizeof(struct Use),
           bytesInUse() - sizeof(struct Use));
  return 1;
}
