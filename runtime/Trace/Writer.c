#include "Trace/Writer.h"
#include "Format/System.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long readStart(const char *Path, void *Bytes, size_t Size) {
  const int File = openFile(AT_FDCWD, Path, O_RDONLY, 0);
  if (File < 0)
    return 0;
  const long Read = FLOWKEEP_CALL(pread64, File, Bytes, Size, (size_t)0);
  closeFile(File);
  return Read;
}

/* proc(5) describes the line that this reads. */
struct FlowKeepTraceWriter __flowkeep_identify(uint64_t Process) {
  enum { FieldsBeforeStart = 19 };
  char Line[512] = "";
  char Path[32];
  (void)snprintf(Path, sizeof Path, "/proc/%u/stat", (unsigned)Process);
  readStart(Path, Line, sizeof Line - 1);
  const char *NameEnd = strrchr(Line, ')');
  const char *Start = NameEnd;
  for (int Field = 0; Start && Field <= FieldsBeforeStart; ++Field)
    Start = strchr(Start + 1, ' ');
  return Start && NameEnd[2] != 'Z'
             ? (struct FlowKeepTraceWriter){Process, strtoull(Start, NULL, 10)}
             : (struct FlowKeepTraceWriter){0};
}

int __flowkeep_has_live_writer(const char *Path) {
  struct {
    struct FlowKeepTraceHeader Header;
    struct FlowKeepChunk Chunk;
    struct FlowKeepTraceWriter Writer;
  } Old;
  if (readStart(Path, &Old, sizeof Old) != sizeof Old ||
      Old.Chunk.Kind != FlowKeepWriterChunk || !Old.Writer.Process)
    return 0;
  const struct FlowKeepTraceWriter Now =
      __flowkeep_identify(Old.Writer.Process);
  return Now.Process && Now.Start == Old.Writer.Start;
}
