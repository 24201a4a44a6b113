#include "Format/SideFile.h"
#include "Format/Counters.h"
#include "Format/Records.h"
#include <errno.h>

typedef struct FlowKeepSideHeader Header;

static const char Digits[] = "0123456789abcdef";

void __flowkeep_side_name(char *Name, const char *Profile, uint64_t Id,
                          const char *Suffix) {
  while (*Profile)
    *Name++ = *Profile++;
  *Name++ = '.';
  for (int Digit = FlowKeepIdDigits; Digit--;)
    *Name++ = Digits[(Id >> (4 * Digit)) & 15];
  memcpy(Name, Suffix, strlen(Suffix) + 1);
}

size_t __flowkeep_parse_side_name(const char *Name, const char *Suffix,
                                  uint64_t *Id) {
  const size_t Added = 1 + FlowKeepIdDigits + strlen(Suffix);
  if (strlen(Name) <= Added)
    return 0;
  const char *Dot = Name + strlen(Name) - Added;
  if (*Dot != '.' || strcmp(Dot + 1 + FlowKeepIdDigits, Suffix) != 0)
    return 0;
  *Id = 0;
  for (int I = 1; I <= FlowKeepIdDigits; ++I) {
    const char *Digit = strchr(Digits, Dot[I]);
    if (!Digit)
      return 0;
    *Id = *Id << 4 | (uint64_t)(Digit - Digits);
  }
  return (size_t)(Dot - Name);
}

uint64_t __flowkeep_side_checksum(const Header *H) {
  const size_t Fixed =
      offsetof(Header, NumRunning) - offsetof(Header, NumUnits);
  return flowkeepHash(&H->NumUnits, Fixed / 8,
                      flowkeepWideHash(H + 1, H->LayoutSize / 8));
}

int __flowkeep_check_side_file(const char *Bytes, size_t Size) {
  const Header *H = (const Header *)Bytes;
  if (Size < sizeof *H ||
      memcmp(H->Magic, FLOWKEEP_SIDE_MAGIC, sizeof H->Magic) != 0)
    return EILSEQ;
  if (H->Version > FlowKeepSideVersion)
    return ENOTSUP;
  return H->LayoutSize > Size - sizeof *H || H->DataOffset > Size ||
                 H->DataOffset < sizeof *H + H->LayoutSize ||
                 H->DataSize > Size - H->DataOffset ||
                 H->PoolSize > Size - H->DataOffset - H->DataSize ||
                 (H->LayoutSize | H->DataOffset | H->DataSize | H->PoolSize) %
                     8 ||
                 H->Checksum != __flowkeep_side_checksum(H)
             ? EILSEQ
             : 0;
}

void __flowkeep_apply_journal(char *Bytes, size_t Size) {
  Header *H = (Header *)Bytes;
  char *Data = Bytes + H->DataOffset;
  char *Pool = Data + H->DataSize;
  const Entry *Journal = (const Entry *)(Pool + H->PoolSize);
  const size_t Room =
      (size_t)(Bytes + Size - (const char *)Journal) / sizeof *Journal;
  for (uint64_t I = H->JournalDone; I < H->JournalSize && I < Room;
       __atomic_store_n(&H->JournalDone, ++I, __ATOMIC_RELEASE)) {
    const uint64_t Address = Journal[I].Key;
    if (Address - H->DataAddress < H->DataSize)
      __flowkeep_subtract((uint64_t *)Data + ((Address - H->DataAddress) / 8),
                          Journal[I].Count);
    else if (Address - H->PoolAddress < H->PoolSize)
      __flowkeep_subtract((uint64_t *)Pool + ((Address - H->PoolAddress) / 8),
                          Journal[I].Count);
  }
}

struct Span {
  const char *At;
  size_t Left;
};

struct Layout {
  struct Span Units;
  struct Span Descriptors;
  /* Of the last unit. */
  uint64_t DescriptorChecksum;
};

static struct Layout layoutOf(const Header *H) {
  const char *Start = (const char *)(H + 1);
  return (struct Layout){
      {Start, H->LayoutSize},
      {Start + H->LayoutSize, H->DataOffset - sizeof *H - H->LayoutSize},
      0};
}

/* Returns null if they are not there, and so does every later call. */
static const void *takeItems(struct Span *S, uint64_t Number, size_t Size) {
  const char *Start = S->At;
  if (!Start || Number > S->Left / Size)
    return S->At = NULL;
  S->At += Number * Size;
  S->Left -= Number * Size;
  return Start;
}

/* Returns its targets, or null if it is malformed. */
static const Entry *takeUnit(struct Layout *L, Header *H,
                             struct FlowKeepUnit *Unit) {
  const struct FlowKeepSideUnit *Own = takeItems(&L->Units, 1, sizeof *Own);
  const uint64_t Offset = Own ? Own->DataAddress - H->DataAddress : 0;
  if (!Own || Offset % 8 || Offset > H->DataSize ||
      Own->DataWords > (H->DataSize - Offset) / 8)
    return NULL;
  *Unit = (struct FlowKeepUnit){
      .NumSources = Own->NumSources,
      .NumTargets = Own->NumTargets,
      .DescriptorWords = Own->DescriptorWords,
      .DataWords = Own->DataWords,
      .Data = (uint64_t *)((char *)H + H->DataOffset + Offset)};
  L->DescriptorChecksum = Own->DescriptorChecksum;
  Unit->Descriptors = takeItems(&L->Descriptors, Own->DescriptorWords, 8);
  Unit->Sources = takeItems(&L->Units, Own->NumSources, sizeof *Unit->Sources);
  return Unit->Descriptors
             ? takeItems(&L->Units, Own->NumTargets, sizeof(Entry))
             : NULL;
}

static int listTargets(Header *H, struct FlowKeepBuffer *All) {
  struct Layout L = layoutOf(H);
  for (uint64_t Left = H->NumUnits; Left; --Left) {
    struct FlowKeepUnit Unit;
    const Entry *Targets = takeUnit(&L, H, &Unit);
    if (!Targets ||
        L.DescriptorChecksum !=
            flowkeepWideHash(Unit.Descriptors, Unit.DescriptorWords))
      return EILSEQ;
    if (!__flowkeep_append(All, Targets, Unit.NumTargets * sizeof *Targets))
      return ENOMEM;
  }
  return sortBuffer(All, byKey) ? 0 : ENOMEM;
}

static int readUnits(Header *H, struct FlowKeepBuffer *Image) {
  struct FlowKeepBuffer Targets = {0};
  struct FlowKeepReading Reading = {
      .Parts =
          FlowKeepMappedCounts | (H->HasSavedPaths ? 0 : FlowKeepPathTables),
      .Pool = (char *)H + H->DataOffset + H->DataSize,
      .PoolAddress = H->PoolAddress,
      .PoolSize = H->PoolSize,
      .Image = Image,
      .Error = listTargets(H, &Targets)};
  Reading.Targets = (const Entry *)Targets.Bytes;
  Reading.NumTargets = Targets.Size / sizeof(Entry);
  /* A process that stops while it is being read was still cut off. */
  const int WasRunning = __atomic_load_n(&H->NumRunning, __ATOMIC_ACQUIRE) != 0;
  struct Layout L = layoutOf(H);
  struct FlowKeepUnit Unit;
  for (uint64_t Left = H->NumUnits;
       Left && !Reading.Error && takeUnit(&L, H, &Unit); --Left)
    __flowkeep_read_unit(&Reading, &Unit);
  if (WasRunning || __atomic_load_n(&H->NumRunning, __ATOMIC_ACQUIRE) ||
      H->IsInexact)
    __flowkeep_mark_inexact(Image);
  __flowkeep_read_deposits(&Reading, &H->Deposits);
  __flowkeep_free(&Targets);
  return Reading.Error;
}

int __flowkeep_read_side_file(char *Bytes, struct FlowKeepSum *Sum) {
  Header *H = (Header *)Bytes;
  if (!H->NumUnits)
    return __flowkeep_is_sound(Bytes + sizeof *H, H->LayoutSize)
               ? __flowkeep_add_to_sum(Sum, Bytes + sizeof *H, H->LayoutSize)
               : EILSEQ;
  struct FlowKeepBuffer Image = {0};
  int Error = readUnits(H, &Image);
  if (!Error)
    Error = __flowkeep_add_to_sum(Sum, Image.Bytes, Image.Size);
  __flowkeep_free(&Image);
  return Error;
}
