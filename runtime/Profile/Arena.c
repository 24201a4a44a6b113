#include "Profile/Arena.h"
#include "Common/Pages.h"

enum { ChunkSize = 1 << 20, HeaderSize = 16 };

/* Small pieces share a chunk. */
struct Chunk {
  size_t Taken;
  _Alignas(HeaderSize) char Bytes[ChunkSize - HeaderSize];
};

/* An ifunc resolver runs before libc can be called, so until the constructors
   run there is only the first chunk. Were the flag not volatile, the compiler
   would run its constructor at build time. */
static struct Chunk First;
static volatile int CanMap;

__attribute__((constructor(0))) static void allowMapping(void) { CanMap = 1; }

void *__flowkeep_allocate(size_t Size) {
  static struct Chunk *Latest;
  if (Size > ChunkSize / 8 && CanMap)
    return __flowkeep_map(Size);
  for (;;) {
    struct Chunk *Chunk = __atomic_load_n(&Latest, __ATOMIC_ACQUIRE);
    if (!Chunk)
      Chunk = &First;
    size_t Taken = __atomic_fetch_add(&Chunk->Taken, Size, __ATOMIC_RELAXED);
    if (Taken + Size <= sizeof Chunk->Bytes)
      return Chunk->Bytes + Taken;
    Chunk = CanMap ? __flowkeep_map(sizeof *Chunk) : NULL;
    if (!Chunk)
      return NULL;
    __atomic_store_n(&Latest, Chunk, __ATOMIC_RELEASE);
  }
}
