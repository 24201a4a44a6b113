#include "Arena.h"
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ChunkSize = 1 << 20, HeaderSize = 16 };

static void *map(size_t Size) {
  int SavedError = errno;
  /* The program's own mmap() may be counted, and so come back here. */
#ifdef __LP64__
  const long Address =
      syscall(SYS_mmap, NULL, Size, (long)(PROT_READ | PROT_WRITE),
              (long)(MAP_PRIVATE | MAP_ANONYMOUS), -1L, 0L);
  void *Bytes = (void *)Address; // NOLINT(performance-no-int-to-ptr)
#else
  void *Bytes = mmap(NULL, Size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
#endif
  errno = SavedError;
  return Bytes == MAP_FAILED ? NULL : Bytes;
}

/* Small pieces share a chunk, whose first word says how much is taken. */
void *__flowkeep_allocate(size_t Size) {
  static size_t *Current;
  if (Size > ChunkSize / 8)
    return map(Size);
  for (;;) {
    size_t *Chunk = __atomic_load_n(&Current, __ATOMIC_ACQUIRE);
    size_t Taken =
        Chunk ? __atomic_fetch_add(Chunk, Size, __ATOMIC_RELAXED) : ChunkSize;
    if (Taken + Size <= ChunkSize)
      return (char *)Chunk + Taken;
    Chunk = map(ChunkSize);
    if (!Chunk)
      return NULL;
    *Chunk = HeaderSize;
    __atomic_store_n(&Current, Chunk, __ATOMIC_RELEASE);
  }
}
