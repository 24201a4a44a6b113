#include "Trace/File.h"
#include "Common/Output.h"
#include "Trace/Writer.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXTENSION ".fktrace"

const struct FlowKeepShelter *__flowkeep_trace_shelter;

static struct FlowKeepOutput Output;
static uint64_t Limit = UINT64_MAX;

static struct {
  enum { Unopened, Open, Closed } State;
  int Descriptor;
  struct stat Identity;
  uint64_t Size;
  int IsChild;
  char Path[PATH_MAX];
} File;

static void fail(int Error) {
  __flowkeep_complain(File.Path,
                      "cannot write the trace: ", __flowkeep_describe(Error));
  File.State = Closed;
}

/* A named pipe cannot be opened until it has a reader. */
static int openWhenRead(int Flags) {
  struct FlowKeepWait Wait = {0};
  for (;;) {
    struct stat Found;
    int Descriptor =
        open(File.Path, O_WRONLY | O_NONBLOCK | O_CLOEXEC | Flags, 0666);
    if (Descriptor >= 0 || errno != ENXIO || stat(File.Path, &Found) ||
        !S_ISFIFO(Found.st_mode))
      return Descriptor;
    errno = __flowkeep_wait(__flowkeep_trace_shelter, &Wait, -1);
    if (errno)
      return -1;
  }
}

/* A high number, so that the program gets the descriptors that it would have.
 */
static int openAside(int Flags) {
  enum { Aside = 900 };
  int Low = openWhenRead(Flags);
  int High = Low < 0 ? Low : fcntl(Low, F_DUPFD_CLOEXEC, Aside);
  if (High < 0)
    return Low;
  close(Low);
  return High;
}

static int isOwn(int Descriptor) {
  struct stat Now;
  return !fstat(Descriptor, &Now) && Now.st_dev == File.Identity.st_dev &&
         Now.st_ino == File.Identity.st_ino;
}

static void append(const char *Bytes, size_t Size) {
  if (File.State != Open)
    return;
  File.Size += Size;
  int Error =
      __flowkeep_write(__flowkeep_trace_shelter, File.Descriptor, Bytes, Size);
  if (Error)
    fail(Error);
}

/* app.fktrace becomes app.1234.fktrace. */
static void addProcessId(void) {
  size_t Stem = strlen(File.Path);
  const int HasExtension =
      Stem >= strlen(EXTENSION) &&
      strcmp(File.Path + Stem - strlen(EXTENSION), EXTENSION) == 0;
  Stem -= HasExtension ? strlen(EXTENSION) : 0;
  (void)snprintf(File.Path + Stem, PATH_MAX - Stem, ".%d%s", (int)getpid(),
                 HasExtension ? EXTENSION : "");
}

/* Another process may still be writing there, or this one has before an exec.
 */
static int isInUse(void) {
  struct stat Found;
  if (fstat(File.Descriptor, &Found) || S_ISCHR(Found.st_mode))
    return 0;
  return (flock(File.Descriptor, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) ||
         (S_ISREG(Found.st_mode) && __flowkeep_has_live_writer(File.Path));
}

static struct FlowKeepChunk chunkFor(unsigned Kind, uint32_t Thread,
                                     const void *Contents, size_t Bytes,
                                     uint64_t Offset) {
  struct FlowKeepChunk Chunk = {(uint16_t)Kind,
                                0,
                                Thread,
                                (uint32_t)Bytes,
                                (uint32_t)flowkeepWideHash(Contents, Bytes / 8),
                                0};
  Chunk.OwnChecksum = flowkeepHash(&Chunk, 2, Offset);
  return Chunk;
}

static void clearWriter(void) {
  const off_t Offset = sizeof(struct FlowKeepTraceHeader);
  struct {
    struct FlowKeepChunk Chunk;
    struct FlowKeepTraceWriter Writer;
  } None = {0};
  None.Chunk = chunkFor(FlowKeepWriterChunk, 0, &None.Writer,
                        sizeof None.Writer, Offset);
  if (S_ISREG(File.Identity.st_mode) &&
      pwrite(File.Descriptor, &None, sizeof None, Offset) < 0)
    fail(errno);
}

/* Values may be secrets. */
static void restrictIfValues(const struct FlowKeepSiteTable *Table) {
  for (uint32_t I = 0; I != Table->NumSites && S_ISREG(File.Identity.st_mode) &&
                       (File.Identity.st_mode & (S_IRWXG | S_IRWXO));
       ++I) {
    if (!flowkeepSitesOf(Table)[I].Value)
      continue;
    File.Identity.st_mode &= ~(mode_t)(S_IRWXG | S_IRWXO);
    if (fchmod(File.Descriptor, File.Identity.st_mode & S_IRWXU))
      fail(errno);
  }
}

static void create(void) {
  enum { MaxTries = 16 };
  int Error = __flowkeep_output_path(&Output, File.Path);
  if (Error) {
    fail(Error);
    return;
  }
  struct stat Found;
  if (File.IsChild && !stat(File.Path, &Found) && S_ISCHR(Found.st_mode)) {
    File.State = Closed;
    return;
  }
  if (File.IsChild && !strstr(Output.Pattern, "%p"))
    addProcessId();
  for (int Tries = 0; (File.Descriptor = openAside(O_CREAT)) >= 0 &&
                      Tries != MaxTries && isInUse();
       ++Tries) {
    close(File.Descriptor);
    addProcessId();
  }
  if (File.Descriptor < 0 || fstat(File.Descriptor, &File.Identity) ||
      (S_ISREG(File.Identity.st_mode) && ftruncate(File.Descriptor, 0))) {
    fail(errno);
    return;
  }
  File.State = Open;
  struct FlowKeepTraceHeader Header = {{0}, FlowKeepTraceVersion};
  memcpy(Header.Magic, FLOWKEEP_TRACE_MAGIC, sizeof Header.Magic);
  append((const char *)&Header, sizeof Header);
  const struct FlowKeepTraceWriter Writer =
      __flowkeep_identify((uint64_t)getpid());
  if (S_ISREG(File.Identity.st_mode))
    __flowkeep_write_chunk(FlowKeepWriterChunk, 0, &Writer, sizeof Writer);
}

static void readLimit(void) {
  static const char Units[] = "KMGTkmgt";
  const char *Text = secure_getenv("FLOWKEEP_TRACE_LIMIT");
  if (!Text || !*Text)
    return;
  char *End = NULL;
  uint64_t Number = strtoull(Text, &End, 10);
  const char *Unit = *End ? strchr(Units, *End) : NULL;
  const int Shift = Unit ? 10 * (int)(1 + ((Unit - Units) % 4)) : 0;
  End += Unit != NULL;
  End += *End == 'B';
  if (*Text < '0' || *Text > '9' || *End)
    __flowkeep_complain("FLOWKEEP_TRACE_LIMIT",
                        "ignored, since it is no size such as 500M: ", Text);
  else if (Number <= UINT64_MAX >> Shift)
    Limit = Number << Shift;
}

void __flowkeep_open_trace(void) {
  __flowkeep_choose_output(&Output, "FLOWKEEP_TRACE", EXTENSION);
  readLimit();
  create();
}

void __flowkeep_release_trace(void) {
  if (File.State != Unopened && isOwn(File.Descriptor))
    flock(File.Descriptor, LOCK_UN);
}

void __flowkeep_fork_trace(void) {
  if (File.State != Unopened && isOwn(File.Descriptor))
    close(File.Descriptor);
  File.State = Unopened;
  File.Size = 0;
  File.IsChild = 1;
}

uint64_t __flowkeep_trace_room(void) {
  if (File.State == Unopened)
    create();
  const uint64_t Taken = File.Size + (2 * sizeof(struct FlowKeepChunk)) +
                         sizeof(struct FlowKeepTraceEnd);
  return File.State == Open && Limit > Taken ? Limit - Taken : 0;
}

void __flowkeep_write_chunk(unsigned Kind, uint32_t Thread,
                            const void *Contents, size_t Bytes) {
  if (File.State != Open)
    return;
  /* The program may have closed the descriptor, and even reused its number. */
  if (!isOwn(File.Descriptor)) {
    File.Descriptor = openAside(0);
    if (!isOwn(File.Descriptor)) {
      fail(File.Descriptor < 0 ? errno : ESTALE);
      return;
    }
    flock(File.Descriptor, LOCK_EX | LOCK_NB);
    lseek(File.Descriptor, 0, SEEK_END);
  }
  if (Kind == FlowKeepTableChunk)
    restrictIfValues(Contents);
  const struct FlowKeepChunk Chunk =
      chunkFor(Kind, Thread, Contents, Bytes, File.Size);
  append((const char *)&Chunk, sizeof Chunk);
  append(Contents, Bytes);
}

void __flowkeep_close_trace(struct FlowKeepTraceEnd End) {
  __flowkeep_write_chunk(FlowKeepEndChunk, 0, &End, sizeof End);
  if (File.State == Open)
    clearWriter();
  if (File.State == Open && End.ReachedLimit)
    __flowkeep_complain(File.Path, "the trace ends here, at ",
                        "FLOWKEEP_TRACE_LIMIT");
  File.State = Closed;
}
