#include "Trace/Data/SiteTables.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace flowkeep {

static_assert(sizeof(FlowKeepSiteTable) == 24 && sizeof(FlowKeepSite) == 40);

constexpr unsigned MaxPlaces = 1U << FlowKeepPlaceBits;

static void addTable(StringRef Function, ArrayRef<TraceGroup> Groups,
                     SiteTables &All) {
  FlowKeepSiteTable Table = {};
  for (const TraceGroup &Group : Groups)
    Table.NumSites += Group.Sites.size();
  std::string Bytes(sizeof Table + (Table.NumSites * sizeof(FlowKeepSite)), 0);
  StringMap<uint32_t> Strings;
  auto String = [&](StringRef Text) {
    auto [Entry, IsNew] = Strings.try_emplace(Text, Bytes.size());
    if (IsNew)
      (Bytes += Text) += '\0';
    return Entry->second;
  };
  Table.Function = String(Function);

  size_t At = sizeof Table, FirstHeader = All.Headers.size();
  for (const TraceGroup &Group : Groups) {
    for (const TraceSite &Site : Group.Sites) {
      FlowKeepSite Fields = Site.Fields;
      Fields.Instruction = String(Site.Instruction);
      Fields.File = String(Site.File);
      Fields.Place = Table.NumPlaces;
      Fields.NumWords = Group.NumWords;
      memcpy(&Bytes[std::exchange(At, At + sizeof Fields)], &Fields,
             sizeof Fields);
    }
    All.Headers.push_back(Table.NumPlaces << FlowKeepCountBits |
                          Group.NumWords);
    Table.NumPlaces += 1 + Group.NumWords;
  }
  Bytes.resize(alignTo(Bytes.size(), 8));
  Table.Bytes = Bytes.size();
  Table.Key = (xxh3_64bits(Bytes) | uint64_t(1) << 63) >> FlowKeepKeyShift;
  memcpy(Bytes.data(), &Table, sizeof Table);
  for (uint64_t &Header : drop_begin(All.Headers, FirstHeader))
    Header |= Table.Key << FlowKeepKeyShift;
  All.Bytes += Bytes;
}

SiteTables encodeSiteTables(StringRef Function, ArrayRef<TraceGroup> Groups) {
  // With the largest groups, this many just fit.
  constexpr size_t GroupsPerTable = MaxPlaces / (1 + FlowKeepMaxWords);
  SiteTables All;
  for (size_t At = 0; At < Groups.size(); At += GroupsPerTable)
    addTable(Function, Groups.drop_front(At).take_front(GroupsPerTable), All);
  return All;
}

bool isSoundTable(ArrayRef<uint64_t> Words) {
  const auto *Table = reinterpret_cast<const FlowKeepSiteTable *>(Words.data());
  size_t Bytes = 8 * Words.size();
  if (Bytes <= sizeof *Table || Table->Bytes != Bytes || Words.back() >> 56 ||
      Table->Function >= Bytes || Table->NumPlaces > MaxPlaces ||
      Table->NumSites > (Bytes - sizeof *Table) / sizeof(FlowKeepSite))
    return false;
  unsigned NextPlace = 0;
  const FlowKeepSite *First = nullptr;
  for (const FlowKeepSite &S :
       ArrayRef(flowkeepSitesOf(Table), Table->NumSites)) {
    if (S.Place == NextPlace) {
      First = &S;
      NextPlace += 1 + S.NumWords;
    }
    if (!First || S.Place != First->Place || S.NumWords != First->NumWords ||
        S.NumWords > FlowKeepMaxWords || S.Instruction >= Bytes ||
        S.File >= Bytes || S.ConditionBit >= 64 ||
        std::max({S.Base, S.Length, S.Condition}) > S.NumWords ||
        (S.Value && (S.Length || S.Value + divideCeil(uint64_t(S.Size), 8) >
                                     1U + S.NumWords)) ||
        (First->Kind == FlowKeepString && (!S.Length || S.Condition)))
      return false;
  }
  return NextPlace == Table->NumPlaces;
}

} // namespace flowkeep
