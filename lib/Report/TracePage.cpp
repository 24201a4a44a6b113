/// \file
/// A trace as a page: its addresses over time, and its summary.

#include "Report/Html.h"
#include "Report/Pages.h"
#include "Report/TraceSummary.h"
#include "Run/Console.h"
#include "Verify/Print.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

namespace {

/// Counts accesses in a grid, whose cells double whenever it would grow too
/// large. It has rows only for the addresses that were touched.
class AddressGrid {
public:
  void add(const FlowKeepAccess &Access) {
    if (Time >> TimeShift == MaxColumns)
      coarsen(0, 1);
    uint64_t Last = SaturatingAdd(Access.Address, Access.Size - !!Access.Size);
    while ((Last >> AddressShift) - (Access.Address >> AddressShift) >= MaxRows)
      coarsen(1, 0);
    for (uint64_t Row :
         seq_inclusive(Access.Address >> AddressShift, Last >> AddressShift))
      ++Rows[Row][Time >> TimeShift][Access.IsWrite != 0];
    ++Time;
    while (Rows.size() > MaxRows)
      coarsen(1, 0);
  }

  std::string caption() const {
    return formatv(
        "Time runs to the right, {0} accesses to a column. Each row is {1} "
        "bytes, and a grey line stands for addresses that were never touched. "
        "Blue is mostly reads, and red mostly writes; darker is more.",
        grouped(double(uint64_t(1) << TimeShift)),
        grouped(double(uint64_t(1) << AddressShift)));
  }

  std::string draw() const {
    constexpr double Left = 120, Width = 970, Top = 10, Height = 560,
                     LabelHeight = 14;
    double CellWidth =
        Width / double(std::max<uint64_t>(
                    divideCeil(Time, uint64_t(1) << TimeShift), 1));
    double CellHeight = Height / double(std::max<size_t>(Rows.size(), 1));
    uint64_t Most = 1;
    for (const Row &Cells : Rows.values())
      for (Tally C : Cells)
        Most = std::max(Most, C[0] + C[1]);

    // One path for each colour keeps the page small.
    std::array<std::array<std::string, NumShades>, 2> Paths;
    std::string Marks;
    auto Numbers = to_vector(Rows.keys());
    sort(Numbers, std::greater<>());
    double LastLabel = -LabelHeight;
    for (auto [Index, Number] : enumerate(Numbers)) {
      double Y = Top + (double(Index) * CellHeight);
      bool FollowsGap = Index && Numbers[Index - 1] != Number + 1;
      if (FollowsGap)
        Marks += formatv(
            R"(<path stroke="#bbb" stroke-width=".5" d="M{0} {1:f1}h{2}"/>)",
            Left, Y, Width);
      if (Y - LastLabel >= (FollowsGap || !Index ? 1 : 4) * LabelHeight)
        Marks += formatv(
            R"(<text x="{0}" y="{1:f1}" text-anchor="end">{2:x}</text>)",
            Left - 6, (LastLabel = Y) + 10, Number << AddressShift);
      for (auto [Column, C] : enumerate(Rows.at(Number)))
        if (uint64_t Total = C[0] + C[1])
          Paths[C[1] > C[0]][size_t((NumShades - 1) * std::log1p(Total) /
                                    std::log1p(Most))] +=
              formatv("M{0:f1} {1:f1}h{2:f1}v{3:f1}h-{2:f1}",
                      Left + (double(Column) * CellWidth), Y, CellWidth,
                      CellHeight);
    }

    std::string SVG =
        R"(<svg class="chart" role="img" viewBox="0 0 1100 580">)";
    for (auto [Colour, Shades] : zip(std::array{"#1f5fbf", "#c4162a"}, Paths))
      for (auto [Shade, Path] : enumerate(Shades))
        if (!Path.empty())
          SVG += formatv(
              "<path fill=\"{0}\" fill-opacity=\"{1:f2}\" d=\"{2}\"/>\n",
              Colour, double(Shade + 2) / (NumShades + 1), Path);
    return SVG + Marks + "</svg>\n";
  }

private:
  static constexpr unsigned MaxRows = 256, MaxColumns = 256, NumShades = 8;
  /// Reads and writes.
  using Tally = std::array<uint64_t, 2>;
  using Row = std::array<Tally, MaxColumns>;

  void coarsen(unsigned AddressBits, unsigned TimeBits) {
    DenseMap<uint64_t, Row> Coarser;
    for (auto &[Number, Cells] : Rows) {
      Row &Into = Coarser[Number >> AddressBits];
      for (unsigned Column : seq(MaxColumns))
        for (unsigned Way : {0, 1})
          Into[Column >> TimeBits][Way] += Cells[Column][Way];
    }
    Rows = std::move(Coarser);
    AddressShift += AddressBits;
    TimeShift += TimeBits;
  }

  DenseMap<uint64_t, Row> Rows;
  uint64_t Time = 0;
  unsigned AddressShift = 3;
  unsigned TimeShift = 0;
};

} // namespace

static void addTables(Page &Out, const TraceSummary &Totals) {
  constexpr size_t MaxSites = 200;
  auto Share = [&](const Traffic &Own) {
    return Cell::percent(100 * double(Own.Accesses) /
                         double(Totals.accesses()));
  };
  std::vector<std::vector<Cell>> Rows;
  for (auto [Kind, Own] : enumerate(Totals.Kinds))
    if (Own.Accesses && Kind != FlowKeepUnrecorded)
      Rows.push_back({{accessKindName(Kind).str()},
                      Cell::count(double(Own.Accesses)),
                      Share(Own),
                      Cell::count(double(Own.Bytes))});
  Out.heading("Kinds of access");
  Out.table("kinds", {"kind", "accesses", "share", "bytes"}, Rows);

  Rows.clear();
  std::vector<const SiteSummary *> Hot = Totals.ranked(/*Unrecorded=*/false);
  for (const SiteSummary *Site : ArrayRef(Hot).take_front(MaxSites))
    Rows.push_back({{Site->place()},
                    {asText(Site->Instruction)},
                    {(Site->IsWrite ? "write, " : "read, ") +
                     accessKindName(Site->Kind).str()},
                    Cell::count(double(Site->Accesses)),
                    Share(*Site),
                    {itostr(Site->usualStride().first),
                     double(Site->usualStride().first)}});
  Out.heading("Hot sites");
  Out.table(
      "sites",
      {"place", "instruction", "access", "accesses", "share", "usual stride"},
      Rows);
}

Expected<std::string> writeTracePage(StringRef Path) {
  TraceSummary Totals;
  AddressGrid Grid;
  Expected<TraceEnding> Ending =
      readTrace(Path, [&](const FlowKeepAccess &Access) {
        Totals.add(Access);
        if (Access.Kind != FlowKeepUnrecorded)
          Grid.add(Access);
        return true;
      });
  if (!Ending)
    return Ending.takeError();

  Page Out("Memory accesses in " + asText(Path));
  Out.paragraph(formatv(
      "{0} accesses touched {1}{2} bytes of cache lines. Instructions whose "
      "accesses are not recorded ran {3} times.",
      grouped(double(Totals.accesses())),
      Totals.Touched.isExact() ? "" : "about ",
      grouped(double(Totals.Touched.lines() * Footprint::LineBytes)),
      grouped(double(Totals.Kinds[FlowKeepUnrecorded].Accesses))));
  std::vector<std::string> Warnings = traceWarnings(Path, *Ending);
  printWarnings(Warnings);
  for (const std::string &Warning : Warnings)
    Out.paragraph(asText(Warning));
  Out.figure("addresses", "Addresses over time", Grid.caption(), Grid.draw(),
             /*IsOpen=*/true);
  addTables(Out, Totals);
  return Out.finish();
}

} // namespace flowkeep
