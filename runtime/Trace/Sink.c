#include "Trace/Sink.h"
#include "Format/Buffer.h"
#include "Trace/Catalog.h"
#include "Trace/File.h"
#include "Trace/Pack.h"
#include <stdlib.h>
#include <string.h>

#pragma weak flowkeep_trace_handler

static int IsOn;

/* For a handler, the index of the first site of the group that starts here.
   For the file, the group's last words, which run on into its other places. */
struct Place {
  uint64_t FirstSite;
  uint64_t More;
};

static struct Stream {
  /* Of the tables in use. */
  struct FlowKeepBuffer Places;
  uint32_t NumSites;
  uint64_t LastPlace;
  struct FlowKeepTraceEnd End;
  int IsClosed;
} Stream;

/* One for each word of a buffer, and for steps that overshoot. */
enum { MaxChanges = (FlowKeepBufferBytes / 8) + (2 * FlowKeepMaxWords) };
static uint64_t Changes[MaxChanges];
static size_t NumChanges;

void __flowkeep_open_sink(void) {
  const char *Start = secure_getenv("FLOWKEEP_TRACE_STOPPED");
  IsOn = !Start || strcmp(Start, "1") != 0;
  if (!flowkeep_trace_handler)
    __flowkeep_open_trace();
}

void __flowkeep_fork_sink(void) {
  if (flowkeep_trace_handler)
    return;
  /* Another thread may have been growing the places, so they are left. */
  Stream = (struct Stream){0};
  NumChanges = 0;
  for (uint64_t I = 0; I <= __flowkeep_catalog.Mask; ++I)
    __flowkeep_catalog.Slots[I].IsUsed = 0;
  __flowkeep_fork_trace();
}

void __flowkeep_close_sink(void) {
  Stream.IsClosed = 1;
  __flowkeep_close_trace(Stream.End);
}

void __flowkeep_switch_sink(int On) { IsOn = On; }
void __flowkeep_count_lost(uint64_t Groups) { Stream.End.LostGroups += Groups; }

/* Zero if there is no finished group at At. */
static uint64_t headerAt(const uint64_t *At, const uint64_t *End) {
  const uint64_t Header = At < End ? __atomic_load_n(At, __ATOMIC_ACQUIRE) : 0;
  return Header >> 63 ? Header : 0;
}

/* Numbers the places and sites of a table that is met for the first time. */
static int use(struct FlowKeepListing *Listing) {
  const struct FlowKeepSiteTable *Table = Listing->Table;
  const size_t FirstPlace = Stream.Places.Size / sizeof(struct Place);
  struct Place *Places =
      Table ? __flowkeep_grow(&Stream.Places, sizeof *Places * Table->NumPlaces)
            : NULL;
  if (!Places) {
    ++Stream.End.LostGroups;
    return 0;
  }
  for (uint32_t I = Table->NumSites; flowkeep_trace_handler && I--;)
    Places[flowkeepSitesOf(Table)[I].Place].FirstSite = I;
  Listing->FirstPlace = (uint32_t)FirstPlace;
  Listing->FirstSite = Stream.NumSites;
  Listing->IsUsed = 1;
  Stream.NumSites += Table->NumSites;
  return 1;
}

static int callHandler(const struct FlowKeepAccess *Access, const void *None) {
  (void)None;
  flowkeep_trace_handler(Access);
  return IsOn;
}

static const uint64_t *handOver(const uint64_t *At, const uint64_t *End,
                                uint32_t Thread) {
  for (uint64_t Header = 0; IsOn && (Header = headerAt(At, End));
       At += 1 + flowkeepCountOf(Header)) {
    struct FlowKeepListing *Listing =
        flowkeepListing(&__flowkeep_catalog, Header >> FlowKeepKeyShift);
    if (!Listing->IsUsed && !use(Listing))
      continue;
    const struct Place *Places = (const struct Place *)Stream.Places.Bytes;
    const struct FlowKeepGroup Group = {
        Listing->Table, Listing->FirstSite,
        (uint32_t)Places[Listing->FirstPlace + flowkeepPlaceOf(Header)]
            .FirstSite,
        Thread, At};
    flowkeepExpand(&Group, callHandler, NULL);
  }
  return At;
}

/* Notes how each word differs from the last time, until a group needs a table
   that is not in the file. Words go four at a time, so that most groups take no
   branch of their own. */
static const uint64_t *findChanges(const uint64_t *At, const uint64_t *End) {
  typedef uint64_t Step __attribute__((vector_size(32), aligned(8), may_alias));
  const struct FlowKeepCatalog Catalog = __flowkeep_catalog;
  struct Place *const Places = (struct Place *)Stream.Places.Bytes;
  uint64_t *To = Changes + NumChanges;
  uint64_t LastPlace = Stream.LastPlace;
  for (uint64_t Header = 0; (Header = headerAt(At, End));) {
    const struct FlowKeepListing *Listing =
        flowkeepListing(&Catalog, Header >> FlowKeepKeyShift);
    if (!Listing->IsUsed)
      break;
    const uint64_t Place = Listing->FirstPlace + flowkeepPlaceOf(Header);
    const size_t Count = flowkeepCountOf(Header);
    *To = Place - LastPlace;
    LastPlace = Place;
    for (size_t I = 0; I < Count; I += 4) {
      Step *Last = (Step *)((uint64_t *)&Places[Place] + I);
      const Step Now = *(const Step *)(At + 1 + I);
      *(Step *)(To + 1 + I) = Now - *Last;
      *Last = Now;
    }
    At += 1 + Count;
    To += 1 + Count;
  }
  NumChanges = (size_t)(To - Changes);
  Stream.LastPlace = LastPlace;
  return At;
}

static void writeChanges(uint32_t Thread) {
  static char Chunk[FLOWKEEP_PACKED_BYTES(MaxChanges)];
  if (NumChanges)
    __flowkeep_write_chunk(FlowKeepGroupChunk, Thread, Chunk,
                           __flowkeep_pack(Changes, NumChanges, Chunk));
  NumChanges = 0;
}

static const uint64_t *writeOut(const uint64_t *At, const uint64_t *End,
                                uint32_t Thread) {
  for (uint64_t Header = 0; !Stream.IsClosed && (Header = headerAt(At, End));) {
    struct FlowKeepListing *Listing =
        flowkeepListing(&__flowkeep_catalog, Header >> FlowKeepKeyShift);
    const uint64_t Room = __flowkeep_trace_room();
    const uint64_t Promised =
        FLOWKEEP_PACKED_BYTES(NumChanges + FlowKeepMaxWords) +
        (Listing->Table && !Listing->IsUsed
             ? sizeof(struct FlowKeepChunk) + Listing->Table->Bytes
             : 0);
    /* These many more words are sure to fit. */
    const uint64_t Fit = Room > Promised ? (Room - Promised) / 9 : 0;
    if (!Fit && NumChanges) {
      writeChanges(Thread);
    } else if (!Fit) {
      Stream.End.ReachedLimit = 1;
      __flowkeep_close_sink();
    } else if (Listing->IsUsed) {
      At = findChanges(At, Fit < (uint64_t)(End - At) ? At + Fit : End);
    } else if (use(Listing)) {
      __flowkeep_write_chunk(FlowKeepTableChunk, 0, Listing->Table,
                             Listing->Table->Bytes);
    } else {
      At += 1 + flowkeepCountOf(Header);
    }
  }
  writeChanges(Thread);
  return At;
}

const uint64_t *__flowkeep_sink(const uint64_t *Start, const uint64_t *End,
                                uint32_t Thread) {
  const uint64_t *At = Start;
  if (IsOn && !Stream.IsClosed)
    At = (flowkeep_trace_handler ? handOver : writeOut)(At, End, Thread);
  /* What was not taken is dropped. */
  if (!IsOn || Stream.IsClosed)
    for (uint64_t Header = 0; (Header = headerAt(At, End));)
      At += 1 + flowkeepCountOf(Header);
  return At;
}
