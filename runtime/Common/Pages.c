#include "Common/Pages.h"
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

void *__flowkeep_map(size_t Size) {
  int SavedError = errno;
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
