#include "ProfileWriter.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static int transfer(int Descriptor, const struct FlowKeepBuffer *File,
                    int Writing) {
  for (size_t Done = 0; Done != File->Size;) {
    ssize_t Step =
        Writing ? write(Descriptor, File->Bytes + Done, File->Size - Done)
                : read(Descriptor, File->Bytes + Done, File->Size - Done);
    if (Step > 0)
      Done += (size_t)Step;
    else if (Step == 0 || errno != EINTR)
      return Step == 0 ? EIO : errno;
  }
  return 0;
}

/* Only the holder of the lock writes the temporary file, so it needs no name of
   its own, and one that a kill left behind is replaced. */
static int replaceFile(const char *Path, const struct FlowKeepBuffer *File,
                       mode_t Mode) {
  char Target[PATH_MAX];
  char Temporary[PATH_MAX + 16];
  if (!realpath(Path, Target))
    return errno;
  (void)snprintf(Temporary, sizeof Temporary, "%s.unfinished", Target);
  unlink(Temporary);
  int Descriptor =
      open(Temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (Descriptor < 0)
    return errno;
  (void)fchmod(Descriptor, Mode & 0777);
  int Error = transfer(Descriptor, File, 1);
  if (close(Descriptor) != 0 && !Error)
    Error = errno;
  if (!Error && rename(Temporary, Target) != 0)
    Error = errno;
  if (Error)
    unlink(Temporary);
  return Error;
}

/* A writer replaces the file that it locked, so whoever waited for that lock
   holds a stale file and has to start again. */
static int openLocked(const char *Path, struct stat *Status) {
  for (;;) {
    int Descriptor = open(Path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (Descriptor < 0)
      return -1;
    while (flock(Descriptor, LOCK_EX) != 0 && errno == EINTR)
      ;
    struct stat Named;
    if (fstat(Descriptor, Status) != 0) {
      close(Descriptor);
      return -1;
    }
    if (stat(Path, &Named) == 0 && Named.st_ino == Status->st_ino &&
        Named.st_dev == Status->st_dev)
      return Descriptor;
    close(Descriptor);
  }
}

static int readOld(int Descriptor, size_t Size, struct FlowKeepBuffer *File) {
  if (!Size)
    return 0;
  if (!__flowkeep_grow(File, Size))
    return ENOMEM;
  int Error = transfer(Descriptor, File, 0);
  return Error || __flowkeep_is_sound(File->Bytes, Size) ? Error : EILSEQ;
}

int __flowkeep_add_to_file(const char *Path,
                           const struct FlowKeepBuffer *Counts) {
  struct stat Status;
  int Descriptor = openLocked(Path, &Status);
  if (Descriptor < 0)
    return errno;
  int IsRegular = S_ISREG(Status.st_mode);
  struct FlowKeepBuffer File = {0};
  int Error =
      readOld(Descriptor, IsRegular ? (size_t)Status.st_size : 0, &File);
  if (!Error)
    Error = __flowkeep_combine(&File, Counts->Bytes, Counts->Size, 1);
  if (!Error)
    Error = IsRegular ? replaceFile(Path, &File, Status.st_mode)
                      : transfer(Descriptor, &File, 1);
  if (Error && IsRegular && Status.st_size == 0)
    unlink(Path);
  __flowkeep_free(&File);
  /* A child that another thread forked meanwhile shares the lock. */
  flock(Descriptor, LOCK_UN);
  close(Descriptor);
  return Error;
}
