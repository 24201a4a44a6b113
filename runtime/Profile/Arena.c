#include "Profile/Arena.h"
#include "Format/Counters.h"
#include "Format/System.h"

enum { ChunkSize = 1 << 20, HeaderSize = 16 };

/* Small pieces share a chunk. */
struct Chunk {
  size_t Taken;
  _Alignas(HeaderSize) char Bytes[ChunkSize - HeaderSize];
};

/* An ifunc resolver runs before libc can be called, so at first there is only
   this chunk. */
static struct Chunk First;
static int CanMap;
static char *Spare;

void __flowkeep_open_arena(char *LibraryMemory) {
  Spare = LibraryMemory ? LibraryMemory + FlowKeepLibraryPoolSize : NULL;
  CanMap = 1;
}

static void *obtain(size_t Size) {
  static size_t SpareTaken;
  if (Spare && Size <= FlowKeepLibraryPathsSize) {
    size_t Taken = __atomic_fetch_add(&SpareTaken, Size, __ATOMIC_RELAXED);
    if (Taken + Size <= FlowKeepLibraryPathsSize)
      return Spare + Taken;
  }
  const int SavedError = errno;
  void *Bytes = mapZeros(Size);
  errno = SavedError;
  return Bytes;
}

void *__flowkeep_allocate(size_t Size) {
  static struct Chunk *Latest;
  if (Size > ChunkSize / 8 && CanMap)
    return obtain(Size);
  for (;;) {
    struct Chunk *Chunk = __atomic_load_n(&Latest, __ATOMIC_ACQUIRE);
    if (!Chunk)
      Chunk = &First;
    size_t Taken = __atomic_fetch_add(&Chunk->Taken, Size, __ATOMIC_RELAXED);
    if (Taken + Size <= sizeof Chunk->Bytes)
      return Chunk->Bytes + Taken;
    Chunk = CanMap ? obtain(sizeof *Chunk) : NULL;
    if (!Chunk)
      return NULL;
    __atomic_store_n(&Latest, Chunk, __ATOMIC_RELEASE);
  }
}
