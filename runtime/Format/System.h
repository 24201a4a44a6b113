/* System calls for where none of the program's code may run. The program may
   have its own open() or mmap(), which may be counted, or not yet be ready. */

#ifndef FLOWKEEP_RUNTIME_FORMAT_SYSTEM_H
#define FLOWKEEP_RUNTIME_FORMAT_SYSTEM_H

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Where words have 32 bits, the kernel's arguments are not those of libc. */
#ifdef __LP64__
#define FLOWKEEP_CALL(Name, ...) syscall(SYS_##Name, __VA_ARGS__)
#else
#define FLOWKEEP_CALL(Name, ...) ((long)Name(__VA_ARGS__))
#endif

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

static inline int openFile(int Folder, const char *Path, int Flags,
                           unsigned Mode) {
  return (int)FLOWKEEP_CALL(openat, Folder, Path,
                            Flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, Mode);
}

static inline void closeFile(int Descriptor) {
  FLOWKEEP_CALL(close, Descriptor);
}

/* Each of these returns 0 or an errno value. */
static inline int outcome(long Result) { return Result < 0 ? errno : 0; }

static inline int removeFile(int Folder, const char *Path) {
  return outcome(FLOWKEEP_CALL(unlinkat, Folder, Path, 0));
}

/* An empty Path stands for Folder itself, which may be any descriptor. */
static inline int statusOf(int Folder, const char *Path, struct stat *Status) {
#ifdef __LP64__
  return outcome(syscall(SYS_newfstatat, Folder, Path, Status, AT_EMPTY_PATH));
#else
  return outcome(fstatat(Folder, Path, Status, AT_EMPTY_PATH));
#endif
}

static inline int tryLock(int Descriptor, int Kind) {
  return outcome(FLOWKEEP_CALL(flock, Descriptor, Kind | LOCK_NB));
}

static inline int writeAt(int Descriptor, const void *Bytes, size_t Size,
                          size_t Offset) {
  for (size_t Done = 0; Done != Size;) {
    long Step = FLOWKEEP_CALL(pwrite64, Descriptor, (const char *)Bytes + Done,
                              Size - Done, Offset + Done);
    if (Step <= 0)
      return Step ? errno : EIO;
    Done += (size_t)Step;
  }
  return 0;
}

/* Each of these returns null if it fails. */
static inline void *mapping(long Result) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return Result == -1 ? NULL : (void *)Result;
}

static inline void *mapFile(int Descriptor, size_t Offset, size_t Size,
                            long Flags) {
  return mapping(FLOWKEEP_CALL(mmap, NULL, Size, (long)(PROT_READ | PROT_WRITE),
                               Flags | MAP_NORESERVE, (long)Descriptor,
                               Offset));
}

/* Reading ahead would fill megabytes of memory with the file's holes. */
static inline void *mapSparseFile(int Descriptor, size_t Offset, size_t Size,
                                  long Flags) {
  void *Bytes = mapFile(Descriptor, Offset, Size, Flags);
  if (Bytes)
    FLOWKEEP_CALL(madvise, Bytes, Size, MADV_RANDOM);
  return Bytes;
}

static inline void *mapZeros(size_t Size) {
  return mapFile(-1, 0, Size, MAP_PRIVATE | MAP_ANONYMOUS);
}

static inline void unmap(void *Bytes, size_t Size) {
  if (Bytes)
    FLOWKEEP_CALL(munmap, Bytes, Size);
}

#endif
