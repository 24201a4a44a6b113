/* The new file is built in anonymous memory, because the program may have
   replaced malloc with instrumented code, and then renamed into place. */

#include "ProfileWriter.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the FlowKeep runtime needs a little-endian target"
#endif

/* A whole file. */
struct Image {
  char *Bytes;
  size_t Size;
};

static size_t recordSize(const struct FlowKeepRecordHeader *Record) {
  return sizeof *Record +
         (8 * ((size_t)Record->DescriptorWords + Record->NumCounters));
}

static struct FlowKeepRecordHeader *recordAt(struct Image File, size_t Offset) {
  return (struct FlowKeepRecordHeader *)(File.Bytes + Offset);
}

static struct FlowKeepFileHeader headerFor(struct Image File) {
  struct FlowKeepFileHeader Header = {
      {0}, FlowKeepProfileVersion, File.Size, 0};
  memcpy(Header.Magic, FLOWKEEP_PROFILE_MAGIC, sizeof Header.Magic);
  Header.Checksum = flowkeepChecksum(File.Bytes + sizeof Header,
                                     (File.Size - sizeof Header) / 8);
  return Header;
}

static int isSound(struct Image File) {
  size_t Offset = sizeof(struct FlowKeepFileHeader);
  if (File.Size < Offset)
    return 0;
  struct FlowKeepFileHeader Expected = headerFor(File);
  if (memcmp(File.Bytes, &Expected, sizeof Expected) != 0)
    return 0;
  while (Offset + sizeof(struct FlowKeepRecordHeader) <= File.Size)
    Offset += recordSize(recordAt(File, Offset));
  return Offset == File.Size;
}

/* Finds the record of the same module, or appends one with zero counts. */
static struct FlowKeepRecordHeader *recordFor(struct Image *File,
                                              const struct FlowKeepUnit *Unit) {
  size_t DescriptorSize = 8 * (size_t)Unit->Header.DescriptorWords;
  for (size_t Offset = sizeof(struct FlowKeepFileHeader);
       Offset != File->Size;) {
    struct FlowKeepRecordHeader *Record = recordAt(*File, Offset);
    if (Record->Kind == Unit->Header.Kind &&
        Record->DescriptorWords == Unit->Header.DescriptorWords &&
        Record->NumCounters == Unit->Header.NumCounters &&
        memcmp(Record + 1, Unit->Descriptor, DescriptorSize) == 0)
      return Record;
    Offset += recordSize(Record);
  }
  struct FlowKeepRecordHeader *Record = recordAt(*File, File->Size);
  *Record = Unit->Header;
  memcpy(Record + 1, Unit->Descriptor, DescriptorSize);
  File->Size += recordSize(Record);
  return Record;
}

static int addUnit(struct Image *File, const struct FlowKeepUnit *Unit) {
  struct FlowKeepRecordHeader *Record = recordFor(File, Unit);
  uint64_t *Totals = (uint64_t *)(Record + 1) + Record->DescriptorWords;
  Record->Flags |= Unit->Header.Flags;
  for (uint32_t I = 0; I != Record->NumCounters; ++I)
    if (__builtin_add_overflow(Totals[I], Unit->Counters[I], &Totals[I]))
      return EOVERFLOW;
  return 0;
}

static int transfer(int Descriptor, struct Image File, int Writing) {
  for (size_t Done = 0; Done != File.Size;) {
    ssize_t Step = Writing
                       ? write(Descriptor, File.Bytes + Done, File.Size - Done)
                       : read(Descriptor, File.Bytes + Done, File.Size - Done);
    if (Step > 0)
      Done += (size_t)Step;
    else if (Step == 0 || errno != EINTR)
      return Step == 0 ? EIO : errno;
  }
  return 0;
}

static int replaceFile(const char *Path, struct Image File, mode_t Mode) {
  char Target[PATH_MAX];
  char Temporary[PATH_MAX + 16];
  if (!realpath(Path, Target))
    return errno;
  (void)snprintf(Temporary, sizeof Temporary, "%s.XXXXXX", Target);
  int Descriptor = mkostemp(Temporary, O_CLOEXEC);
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

/* File has room for the old contents and for every unit. */
static int update(const char *Path, int Descriptor, const struct stat *Status,
                  struct Image File, const struct FlowKeepUnit *Units) {
  int Error = transfer(Descriptor, File, 0);
  if (Error)
    return Error;
  if (File.Size == 0)
    File.Size = sizeof(struct FlowKeepFileHeader);
  else if (!isSound(File))
    return EILSEQ;
  for (const struct FlowKeepUnit *Unit = Units; Unit && !Error;
       Unit = Unit->Next)
    Error = addUnit(&File, Unit);
  if (Error)
    return Error;
  *(struct FlowKeepFileHeader *)File.Bytes = headerFor(File);
  return S_ISREG(Status->st_mode) ? replaceFile(Path, File, Status->st_mode)
                                  : transfer(Descriptor, File, 1);
}

int __flowkeep_add_to_file(const char *Path, const struct FlowKeepUnit *Units) {
  struct stat Status;
  int Descriptor = openLocked(Path, &Status);
  if (Descriptor < 0)
    return errno;

  struct Image File = {NULL,
                       S_ISREG(Status.st_mode) ? (size_t)Status.st_size : 0};
  size_t Capacity = File.Size + sizeof(struct FlowKeepFileHeader);
  for (const struct FlowKeepUnit *Unit = Units; Unit; Unit = Unit->Next)
    Capacity += recordSize(&Unit->Header);
  File.Bytes = mmap(NULL, Capacity, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  int Error = errno;
  if (File.Bytes != MAP_FAILED) {
    Error = update(Path, Descriptor, &Status, File, Units);
    munmap(File.Bytes, Capacity);
  }
  close(Descriptor);
  return Error;
}
