#include "Report/TraceSummary.h"
#include "Report/Dot.h"
#include "Verify/Print.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

bool Footprint::isSampled(uint64_t Page) const {
  return !SampleBits || !(Page * 0x9e3779b97f4a7c15U >> (64 - SampleBits));
}

void Footprint::add(uint64_t Address, uint64_t Size) {
  constexpr size_t MaxPages = 1 << 20;
  // More than any one access can have touched.
  constexpr uint64_t MaxSize = uint64_t(1) << 38;
  constexpr uint64_t LinesPerPage = PageBytes / LineBytes;
  if (!Size)
    return;
  uint64_t Last =
      SaturatingAdd(Address, std::min(Size, MaxSize) - 1) / LineBytes;
  for (uint64_t Line = Address / LineBytes, Count = 0; Line <= Last;
       Line += Count) {
    Count = std::min(Last - Line + 1, LinesPerPage - (Line % LinesPerPage));
    if (isSampled(Line / LinesPerPage))
      Lines[Line / LinesPerPage] |= maskTrailingOnes<uint64_t>(Count)
                                    << Line % LinesPerPage;
    if (Lines.size() > MaxPages) {
      ++SampleBits;
      for (auto &Page : make_early_inc_range(Lines))
        if (!isSampled(Page.first))
          Lines.erase(Page.first);
    }
  }
}

uint64_t Footprint::lines() const {
  uint64_t Total = 0;
  for (uint64_t Bits : Lines.values())
    Total += popcount(Bits);
  return Total << SampleBits;
}

std::string SiteSummary::place() const {
  return asText(demangle(Function) + ", " + File +
                (Line ? ":" + utostr(Line) : ""));
}

std::pair<int64_t, uint64_t> SiteSummary::usualStride() const {
  return Strides.front();
}

static TraceSummary::StrideKind addStride(SiteSummary &Site, int64_t Stride,
                                          uint64_t Size) {
  auto *Slot = std::find_if(Site.Strides.begin(), Site.Strides.end() - 1,
                            [&](auto Seen) { return Seen.first == Stride; });
  if (Slot->first != Stride)
    *Slot = {Stride, 0};
  ++Slot->second;
  for (; Slot != Site.Strides.begin() && Slot->second > Slot[-1].second; --Slot)
    std::swap(*Slot, Slot[-1]);

  bool IsRepeated = std::exchange(Site.LastStride, Stride) == Stride;
  if (!Stride)
    return TraceSummary::Same;
  if (uint64_t(Stride) == Size || uint64_t(Stride) == -Size)
    return TraceSummary::Next;
  return IsRepeated ? TraceSummary::Constant : TraceSummary::Irregular;
}

void TraceSummary::add(const FlowKeepAccess &Access) {
  if (Access.Site >= Sites.size())
    Sites.resize(Access.Site + 1);
  SiteSummary &Site = Sites[Access.Site];
  if (!Site.Accesses) {
    Site.Number = Access.Site;
    Site.Function = Access.Function;
    Site.Instruction = Access.Instruction;
    Site.File = Access.File;
    Site.Position = Access.Position;
    Site.Line = Access.Line;
    Site.Kind = Access.Kind;
    Site.IsWrite = Access.IsWrite;
  }
  Site.add(Access);
  Kinds[Access.Kind].add(Access);
  Threads = std::max(Threads, Access.Thread);
  if (Access.Kind == FlowKeepUnrecorded)
    return;
  (Access.IsWrite ? Writes : Reads).add(Access);
  Touched.add(Access.Address, Access.Size);
  auto Stride =
      int64_t(Access.Address - std::exchange(Site.LastAddress, Access.Address));
  if (std::exchange(Site.LastThread, Access.Thread) == Access.Thread)
    ++Strides[addStride(Site, Stride, Access.Size)];
}

static double shareOf(uint64_t Part, uint64_t Whole) {
  return Whole ? double(Part) / double(Whole) : 0;
}

double TraceSummary::spillShare() const {
  return shareOf(Kinds[FlowKeepSpill].Accesses + Kinds[FlowKeepReload].Accesses,
                 accesses());
}

std::vector<const SiteSummary *> TraceSummary::ranked(bool Unrecorded) const {
  std::vector<const SiteSummary *> Found;
  for (const SiteSummary &Site : Sites)
    if (Site.Accesses && (Site.Kind == FlowKeepUnrecorded) == Unrecorded)
      Found.push_back(&Site);
  stable_sort(Found, [](const SiteSummary *A, const SiteSummary *B) {
    return A->Accesses > B->Accesses;
  });
  return Found;
}

void TraceSummary::print(raw_ostream &OS, size_t MaxSites) const {
  auto Whole = [](uint64_t Number) { return grouped(double(Number)); };
  auto Row = [&](StringRef Name, Traffic Own) {
    OS << formatv("  {0,-13}{1,15}{2,9:p}{3,17} bytes\n", Name,
                  Whole(Own.Accesses), shareOf(Own.Accesses, accesses()),
                  Whole(Own.Bytes));
  };
  OS << formatv("{0} accesses, by {1} thread{2}\n", Whole(accesses()), Threads,
                Threads == 1 ? "" : "s");
  Row("reads", Reads);
  Row("writes", Writes);
  OS << "\nby kind\n";
  for (auto [Kind, Own] : enumerate(Kinds))
    if (Own.Accesses && Kind != FlowKeepUnrecorded)
      Row(accessKindName(Kind), Own);
  OS << formatv("\nspills and reloads  {0:p}\n", spillShare())
     << formatv("footprint           {0}{1} bytes in 64-byte lines, on {0}{2} "
                "pages\n",
                Touched.isExact() ? "" : "~",
                Whole(Touched.lines() * Footprint::LineBytes),
                Whole(Touched.pages()))
     << "strides            ";
  ListSeparator Comma(",");
  for (auto [Name, Count] : zip(StrideNames, Strides))
    OS << Comma << formatv(" {0} {1:p}", Name, shareOf(Count, sum_of(Strides)));

  OS << "\n\nhot sites\n"
     << formatv("{0,15}{1,9}  {2,-20}{3,18}  {4}\n", "accesses", "share",
                "access", "stride (at least)", "instruction");
  std::vector<const SiteSummary *> Hot = ranked(false);
  for (const SiteSummary *Site : ArrayRef(Hot).take_front(MaxSites)) {
    auto [Stride, Times] = Site->usualStride();
    OS << formatv("{0,15}{1,9:p}  {2,-20}{3,18}  {4} #{5} in {6}\n",
                  Whole(Site->Accesses), shareOf(Site->Accesses, accesses()),
                  formatv("{0} {1} {2}", Site->IsWrite ? 'W' : 'R',
                          Site->Bytes / Site->Accesses,
                          accessKindName(Site->Kind)),
                  Times ? formatv("{0} ({1:p0})", Stride,
                                  shareOf(Times, Site->Accesses - 1))
                              .str()
                        : "",
                  asText(Site->Instruction), Site->Position, Site->place());
  }
  std::vector<const SiteSummary *> Missed = ranked(true);
  if (!Missed.empty())
    OS << "\nnot recorded: " << Whole(Kinds[FlowKeepUnrecorded].Accesses)
       << " runs of these instructions\n";
  for (const SiteSummary *Site : ArrayRef(Missed).take_front(MaxSites))
    OS << formatv("{0,15}  {1} #{2} in {3}\n", Whole(Site->Accesses),
                  asText(Site->Instruction), Site->Position, Site->place());
}

static void addTraffic(json::OStream &JSON, Traffic Own) {
  JSON.attribute("accesses", Own.Accesses);
  JSON.attribute("bytes", Own.Bytes);
}

static void addSite(json::OStream &JSON, const SiteSummary &Site) {
  JSON.attribute("site", Site.Number);
  JSON.attribute("function", asText(Site.Function));
  JSON.attribute("instruction", asText(Site.Instruction));
  JSON.attribute("position", Site.Position);
  JSON.attribute("file", asText(Site.File));
  JSON.attribute("line", Site.Line);
  addTraffic(JSON, Site);
  if (Site.Kind == FlowKeepUnrecorded)
    return;
  JSON.attribute("kind", accessKindName(Site.Kind));
  JSON.attribute("direction", Site.IsWrite ? "write" : "read");
  if (auto [Stride, Times] = Site.usualStride(); Times) {
    JSON.attribute("stride", Stride);
    JSON.attribute("stride_count", Times);
  }
}

void TraceSummary::print(json::OStream &JSON, size_t MaxSites) const {
  JSON.attribute("accesses", accesses());
  JSON.attribute("threads", Threads);
  JSON.attributeObject("reads", [&] { addTraffic(JSON, Reads); });
  JSON.attributeObject("writes", [&] { addTraffic(JSON, Writes); });
  JSON.attributeObject("kinds", [&] {
    for (unsigned Kind : seq<unsigned>(FlowKeepUnrecorded))
      JSON.attributeObject(accessKindName(Kind),
                           [&] { addTraffic(JSON, Kinds[Kind]); });
  });
  JSON.attribute("spill_share", spillShare());
  JSON.attributeObject("footprint", [&] {
    JSON.attribute("bytes", Touched.lines() * Footprint::LineBytes);
    JSON.attribute("lines", Touched.lines());
    JSON.attribute("pages", Touched.pages());
    JSON.attribute("quality", Touched.isExact() ? "exact" : "estimated");
  });
  JSON.attributeObject("strides", [&] {
    for (auto [Name, Count] : zip(StrideNames, Strides))
      JSON.attribute(Name, Count);
  });
  JSON.attribute("unrecorded", Kinds[FlowKeepUnrecorded].Accesses);
  for (bool Unrecorded : {false, true})
    JSON.attributeArray(Unrecorded ? "unrecorded_sites" : "sites", [&] {
      std::vector<const SiteSummary *> Ranked = ranked(Unrecorded);
      for (const SiteSummary *Site : ArrayRef(Ranked).take_front(MaxSites))
        JSON.object([&] { addSite(JSON, *Site); });
    });
}

std::vector<std::string> traceWarnings(StringRef Path, TraceEnding Ending) {
  std::vector<std::string> Found;
  if (Ending.Reason == TraceEnding::ReachedLimit)
    Found.push_back(
        (Path + ": the trace reached its size limit, and the program ran on")
            .str());
  if (Ending.Reason == TraceEnding::CutShort)
    Found.push_back((Path +
                     ": the trace was cut short, as when a program is killed, "
                     "calls exec, or "
                     "a disk is full; it is read up to its last whole chunk")
                        .str());
  if (Ending.LostGroups)
    Found.push_back(
        formatv("{0}: at least {1} groups of accesses were lost, as when a "
                "signal handler does not return",
                Path, Ending.LostGroups));
  return Found;
}

} // namespace flowkeep
