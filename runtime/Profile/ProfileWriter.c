#include "Profile/ProfileWriter.h"
#include "Common/Output.h"
#include "Format/Index.h"
#include "Format/SideFiles.h"
#include "Format/System.h"
#include "Format/Trim.h"
#include "Profile/SideWriter.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct FlowKeepWriter Writer;

static char OtherPath[PATH_MAX];
static int KeepsAll;

static int openOrCreate(const char *Path) {
  int Descriptor = openFile(AT_FDCWD, Path, O_RDWR, 0);
  if (Descriptor >= 0 || errno != ENOENT)
    return Descriptor;
  Descriptor = openFile(AT_FDCWD, Path, O_RDWR | O_CREAT, 0666);
  if (Descriptor >= 0)
    __flowkeep_grant_owner(Path, S_IRUSR | S_IWUSR);
  return Descriptor;
}

static int touch(const char *Path) {
  const int Descriptor = openOrCreate(Path);
  if (Descriptor < 0)
    return errno;
  /* A build system must see a run that leaves only a side file. */
  futimens(Descriptor, NULL);
  closeFile(Descriptor);
  return 0;
}

/* The profile was deleted or moved, but not the side files of runs that were
   killed. They must neither count for the new one nor be lost. */
static void setOrphansAside(const char *Path) {
  static struct FlowKeepSideFiles Files;
  struct stat Status;
  int Error = 0;
  __flowkeep_list_side_files(&Files, Path);
  __flowkeep_hold_side_files(&Files, NULL, &Error);
  (void)snprintf(OtherPath, sizeof OtherPath, "%s.orphaned", Path);
  if (statusOf(AT_FDCWD, Path, &Status) == ENOENT &&
      __flowkeep_rename_side_files(&Files, OtherPath + (Files.Profile - Path)))
    touch(OtherPath);
  __flowkeep_close_side_files(&Files);
}

int __flowkeep_prepare_profile(char *Path, size_t Room) {
  const char *Wish = secure_getenv("FLOWKEEP_KEEP_ALL");
  KeepsAll = Wish && *Wish && *Wish != '0';
  struct stat Status;
  int Error = statusOf(AT_FDCWD, Path, &Status);
  if (!Error && !S_ISREG(Status.st_mode))
    return 0;
  if (Error == ENOENT)
    setOrphansAside(Path);
  Error = touch(Path);
  /* realpath() takes several kilobytes of stack, so only a link gets it. */
  if (FLOWKEEP_CALL(readlinkat, AT_FDCWD, Path, OtherPath, (size_t)1) > 0 &&
      realpath(Path, OtherPath) && strlen(OtherPath) < Room)
    memcpy(Path, OtherPath, strlen(OtherPath) + 1);
  return Error;
}

static int lock(Writer *W, struct FlowKeepWait *Wait) {
  int Error = statusOf(W->Descriptor, "", &W->Status);
  if (Error)
    return Error;
  const uint64_t Version[] = {W->Status.st_ino, (uint64_t)W->Status.st_size};
  const uint64_t Progress =
      flowkeepHash(Version, 2, (uint64_t)W->Status.st_mtim.tv_nsec);
  if (Wait && Wait->Progress != Progress)
    *Wait = (struct FlowKeepWait){.Progress = Progress};
  while ((Error = tryLock(W->Descriptor, LOCK_EX)) == EWOULDBLOCK) {
    if (!Wait || __flowkeep_wait(W->Shelter, Wait, -1))
      return EBUSY;
    if (Wait->HoldsUpHandler)
      return EINTR;
  }
  W->HasNoLock = Error != 0;
  return statusOf(W->Descriptor, "", &W->Status);
}

/* A child that another thread forked meanwhile shares the lock. */
static void release(int Descriptor) {
  tryLock(Descriptor, LOCK_UN);
  closeFile(Descriptor);
}

/* A writer replaces the file that it locked, so whoever waited for that lock
   holds a stale file and has to start again. */
int __flowkeep_open_profile(Writer *W, const struct FlowKeepShelter *Shelter,
                            struct FlowKeepWait *Wait, const char *Path) {
  for (;;) {
    *W = (Writer){.Shelter = Shelter,
                  .Path = Path,
                  .Descriptor = openOrCreate(Path),
                  .Unfinished = -1};
    if (W->Descriptor < 0)
      return errno;
    const int Error = lock(W, Wait);
    struct stat Named;
    if (!Error && !statusOf(AT_FDCWD, Path, &Named) &&
        Named.st_ino == W->Status.st_ino && Named.st_dev == W->Status.st_dev)
      return 0;
    release(W->Descriptor);
    if (Error)
      return Error;
  }
}

static const char *unfinishedPath(const Writer *W) {
  __flowkeep_side_name(OtherPath, W->Path, W->UnfinishedId,
                       FLOWKEEP_UNFINISHED_SUFFIX);
  return OtherPath;
}

void __flowkeep_close_profile(Writer *W) {
  if (W->Unfinished >= 0) {
    removeFile(AT_FDCWD, unfinishedPath(W));
    release(W->Unfinished);
  }
  release(W->Descriptor);
  __flowkeep_free_sum(&W->Sum);
}

int __flowkeep_read_profile(Writer *W) {
  const size_t Size =
      S_ISREG(W->Status.st_mode) ? (size_t)W->Status.st_size : 0;
  struct FlowKeepBuffer *File = &W->Sum.Total;
  if (!Size)
    return 0;
  __flowkeep_expect(File, Size);
  if (!__flowkeep_grow(File, Size))
    return ENOMEM;
  for (size_t Done = 0; Done != Size;) {
    ssize_t Step = read(W->Descriptor, File->Bytes + Done, Size - Done);
    if (Step > 0)
      Done += (size_t)Step;
    else if (Step == 0 || errno != EINTR)
      return Step == 0 ? EIO : errno;
  }
  return __flowkeep_is_sound(File->Bytes, Size) ? 0 : EILSEQ;
}

int __flowkeep_create_unfinished(Writer *W) {
  W->UnfinishedId = __flowkeep_new_id();
  W->Unfinished = openFile(AT_FDCWD, unfinishedPath(W),
                           O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
  if (W->Unfinished < 0)
    return errno;
  /* Nobody may read the new profile before the side files are in step. */
  tryLock(W->Unfinished, LOCK_EX);
  __flowkeep_copy_rights(W->Unfinished, &W->Status);
  return 0;
}

/* The file grows first, so that only a kill can leave it half written. */
static int overwrite(const Writer *W, const struct FlowKeepBuffer *File) {
  const size_t Old = (size_t)W->Status.st_size;
  int Error = File->Size > Old ? writeAt(W->Descriptor, File->Bytes + Old,
                                         File->Size - Old, Old)
                               : 0;
  if (!Error)
    Error = writeAt(W->Descriptor, File->Bytes,
                    File->Size < Old ? File->Size : Old, 0);
  const int Failure =
      outcome(ftruncate(W->Descriptor, (off_t)(Error ? Old : File->Size)));
  if (!Error && !Failure && W->Unfinished >= 0)
    removeFile(AT_FDCWD, unfinishedPath(W));
  return Error ? Error : Failure;
}

/* Replacing a file that is another user's would take it from them. */
static int keepsOwner(const Writer *W) {
  struct stat Own;
  return !statusOf(W->Unfinished, "", &Own) && Own.st_uid == W->Status.st_uid;
}

int __flowkeep_write_profile(Writer *W) {
  const struct FlowKeepBuffer *File = &W->Sum.Total;
  int Error = __flowkeep_finish_sum(&W->Sum);
  if (!Error && !KeepsAll)
    Error = __flowkeep_trim_to_default(&W->Sum.Total);
  if (!Error)
    Error = __flowkeep_add_index(&W->Sum.Total);
  if (Error)
    return Error;
  if (!S_ISREG(W->Status.st_mode))
    return __flowkeep_write(W->Shelter, W->Descriptor, File->Bytes, File->Size);
  if (W->Unfinished < 0 || !keepsOwner(W))
    return overwrite(W, File);
  Error = writeAt(W->Unfinished, File->Bytes, File->Size, 0);
  /* Some file systems report a failure only when a descriptor is closed. */
  const int Twin = Error ? -1 : fcntl(W->Unfinished, F_DUPFD_CLOEXEC, 0);
  if (Twin >= 0)
    Error = outcome(close(Twin));
  if (Error || rename(unfinishedPath(W), W->Path) == 0)
    return Error;
  /* The profile may be a mount point, as a file given to a container is. */
  return overwrite(W, File);
}
