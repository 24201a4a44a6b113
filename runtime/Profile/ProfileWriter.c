#include "Profile/ProfileWriter.h"
#include "Common/Output.h"
#include "Format/Index.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Only the holder of the lock writes the temporary file, so it needs no name of
   its own, and one that a kill left behind is replaced. */
static int replaceFile(const struct FlowKeepShelter *Shelter, const char *Path,
                       const struct FlowKeepBuffer *File, mode_t Mode) {
  static char Resolved[PATH_MAX];
  static char Temporary[PATH_MAX + 16];
  /* realpath() takes several kilobytes of stack, so only a link gets it. */
  struct stat Named;
  const char *Target = !lstat(Path, &Named) && !S_ISLNK(Named.st_mode)
                           ? Path
                           : realpath(Path, Resolved);
  if (!Target)
    return errno;
  (void)snprintf(Temporary, sizeof Temporary, "%s.unfinished", Target);
  unlink(Temporary);
  int Descriptor =
      open(Temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (Descriptor < 0)
    return errno;
  (void)fchmod(Descriptor, Mode & 0777);
  int Error = __flowkeep_write(Shelter, Descriptor, File->Bytes, File->Size);
  if (close(Descriptor) != 0 && !Error)
    Error = errno;
  if (!Error && rename(Temporary, Target) != 0)
    Error = errno;
  if (Error)
    unlink(Temporary);
  return Error;
}

static int lock(const struct FlowKeepShelter *Shelter,
                struct FlowKeepWait *Wait, int Descriptor) {
  struct stat Status;
  if (fstat(Descriptor, &Status) != 0)
    return errno;
  const uint64_t Version[] = {Status.st_ino, (uint64_t)Status.st_mtim.tv_sec,
                              (uint64_t)Status.st_mtim.tv_nsec};
  const uint64_t Progress = flowkeepHash(Version, 3, 0);
  if (Wait->Progress != Progress)
    *Wait = (struct FlowKeepWait){.Progress = Progress};
  while (flock(Descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (__flowkeep_wait(Shelter, Wait, -1))
      return EBUSY;
    if (Wait->HoldsUpHandler)
      return EINTR;
  }
  return 0;
}

/* A writer replaces the file that it locked, so whoever waited for that lock
   holds a stale file and has to start again. */
static int openLocked(const struct FlowKeepShelter *Shelter,
                      struct FlowKeepWait *Wait, const char *Path,
                      struct stat *Status) {
  for (;;) {
    int Descriptor =
        open(Path, O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
    if (Descriptor < 0)
      return -1;
    int Error = lock(Shelter, Wait, Descriptor);
    if (!Error && fstat(Descriptor, Status) != 0)
      Error = errno;
    struct stat Named;
    if (!Error && stat(Path, &Named) == 0 && Named.st_ino == Status->st_ino &&
        Named.st_dev == Status->st_dev)
      return Descriptor;
    /* A child that another thread forked meanwhile shares the lock. */
    flock(Descriptor, LOCK_UN);
    close(Descriptor);
    if (Error) {
      errno = Error;
      return -1;
    }
  }
}

static int readOld(int Descriptor, size_t Size, struct FlowKeepBuffer *File) {
  if (!Size)
    return 0;
  if (!__flowkeep_grow(File, Size))
    return ENOMEM;
  for (size_t Done = 0; Done != Size;) {
    ssize_t Step = read(Descriptor, File->Bytes + Done, Size - Done);
    if (Step > 0)
      Done += (size_t)Step;
    else if (Step == 0 || errno != EINTR)
      return Step == 0 ? EIO : errno;
  }
  return __flowkeep_is_sound(File->Bytes, Size) ? 0 : EILSEQ;
}

int __flowkeep_add_to_file(const struct FlowKeepShelter *Shelter,
                           struct FlowKeepWait *Wait, const char *Path,
                           const struct FlowKeepBuffer *Counts) {
  struct stat Status;
  int Descriptor = openLocked(Shelter, Wait, Path, &Status);
  if (Descriptor < 0)
    return errno;
  int IsRegular = S_ISREG(Status.st_mode);
  struct FlowKeepBuffer File = {0};
  int Error =
      readOld(Descriptor, IsRegular ? (size_t)Status.st_size : 0, &File);
  if (!Error)
    Error = __flowkeep_combine(&File, Counts->Bytes, Counts->Size, 1);
  if (!Error)
    Error = __flowkeep_add_index(&File);
  if (!Error)
    Error = IsRegular
                ? replaceFile(Shelter, Path, &File, Status.st_mode)
                : __flowkeep_write(Shelter, Descriptor, File.Bytes, File.Size);
  if (Error && IsRegular && Status.st_size == 0)
    unlink(Path);
  __flowkeep_free(&File);
  /* A child that another thread forked meanwhile shares the lock. */
  flock(Descriptor, LOCK_UN);
  close(Descriptor);
  return Error;
}
