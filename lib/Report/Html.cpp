#include "Report/Html.h"
#include "Report/Dot.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

constexpr StringRef Style = R"(
body { font: 14px/1.45 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 1100px; margin: 1.5em auto; padding: 0 1em; }
h1 { font-size: 1.5em; overflow-wrap: anywhere; }
h2 { font-size: 1.15em; margin-top: 1.6em; }
.scroll { max-height: 24em; overflow: auto; border: 1px solid #ddd; }
table { border-collapse: collapse; width: 100%; }
th { position: sticky; top: 0; background: #f2f2f2; cursor: pointer; }
th[aria-sort=ascending]::after { content: " \25b4"; }
th[aria-sort=descending]::after { content: " \25be"; }
th, td { padding: .15em .7em; text-align: left; white-space: nowrap; }
td { max-width: 24em; overflow: hidden; text-overflow: ellipsis; }
tr:nth-child(even) td { background: #fafafa; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
details { border-top: 1px solid #ddd; padding: .4em 0; overflow-wrap: anywhere; }
summary { cursor: pointer; }
svg { max-width: 100%; height: auto; }
.chart text { font-size: 12px; fill: #444; }
)";

constexpr StringRef Script = R"(
for (const head of document.querySelectorAll("th")) {
  const sort = () => {
    const body = head.closest("table").tBodies[0];
    const down = head.ariaSort ? head.ariaSort == "ascending"
                               : head.classList.contains("number");
    for (const other of head.parentNode.cells) other.ariaSort = null;
    head.ariaSort = down ? "descending" : "ascending";
    const key = row => {
      const cell = row.cells[head.cellIndex];
      return "value" in cell.dataset ? +cell.dataset.value : cell.textContent;
    };
    const rows = [...body.rows].map(row => [key(row), row]);
    rows.sort(([a], [b]) => ((a > b) - (a < b)) * (down ? -1 : 1));
    body.replaceChildren();
    for (const [, row] of rows) body.append(row);
  };
  head.onclick = sort;
  head.onkeydown = event => event.key == "Enter" && sort();
}
const unfold = () => {
  const target = document.getElementById(location.hash.slice(1));
  if (target) target.open = true;
};
addEventListener("hashchange", unfold);
unfold();
)";

static std::string escapeHTML(const Twine &Text) {
  std::string Result;
  raw_string_ostream OS(Result);
  printHTMLEscaped(Text.str(), OS);
  return Result;
}

Cell Cell::count(double Value) { return {grouped(Value), Value}; }
Cell Cell::percent(double Value) { return {formatv("{0:f3}%", Value), Value}; }

Page::Page(const Twine &Title) {
  Text =
      formatv("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
              "<meta name=\"viewport\" content=\"width=device-width\">\n"
              "<title>{0}</title>\n<style>{1}</style>\n<h1>{0}</h1>\n",
              escapeHTML(Title), Style);
}

void Page::heading(const Twine &Words) {
  Text += "<h2>" + escapeHTML(Words) + "</h2>\n";
}

void Page::paragraph(const Twine &Words) {
  Text += "<p>" + escapeHTML(Words) + "</p>\n";
}

void Page::table(StringRef Id, ArrayRef<StringRef> Columns,
                 ArrayRef<std::vector<Cell>> Rows) {
  constexpr size_t MaxUncut = 50;
  if (Rows.empty()) {
    paragraph("None.");
    return;
  }
  raw_string_ostream OS(Text);
  OS << R"(<div class="scroll"><table id=")" << Id << "\"><thead><tr>";
  for (auto [Name, First] : zip(Columns, Rows.front()))
    OS << "<th tabindex=\"0\"" << (First.Value ? " class=\"number\">" : ">")
       << escapeHTML(Name);
  OS << "<tbody>\n";
  for (const std::vector<Cell> &Row : Rows) {
    OS << "<tr>";
    for (const Cell &C : Row) {
      std::string Shown = escapeHTML(C.Text);
      OS << "<td";
      if (C.Value)
        OS << formatv(R"( class="number" data-value="{0:e9}")", *C.Value);
      if (C.Text.size() > MaxUncut)
        OS << " title=\"" << Shown << '"';
      if (!C.Target.empty())
        Shown = formatv("<a href=\"#{0}\">{1}</a>", C.Target, Shown);
      OS << '>' << Shown << "</td>";
    }
    OS << "</tr>\n";
  }
  OS << "</table></div>\n";
}

void Page::chart(ArrayRef<std::pair<StringRef, double>> Steps) {
  constexpr double Left = 60, Width = 1030, Top = 25, Height = 200;
  constexpr unsigned NumLabels = 6, NumLines = 4;
  double Highest = 1e-3;
  for (double Value : make_second_range(Steps))
    Highest = std::max(Highest, Value);
  auto X = [&](size_t Index) {
    return Left + (Width * double(Index) / double(Steps.size()));
  };
  auto Y = [&](double Value) {
    return Top + (Height * (1 - (Value / Highest)));
  };
  auto Rise = [&](size_t Index) {
    return Steps[Index].second - (Index ? Steps[Index - 1].second : 0);
  };

  raw_string_ostream OS(Text);
  OS << R"(<svg class="chart" role="img" viewBox="0 0 1100 240">)";
  for (unsigned Line = 0; Line <= NumLines; ++Line)
    OS << formatv(
        R"(<path stroke="#ddd" d="M{0} {1:f1}h{2}"/><text x="{3}" y="{4:f1}" )"
        R"(text-anchor="end">{5:f2}%</text>)",
        Left, Y(Highest * Line / NumLines), Width, Left - 6,
        Y(Highest * Line / NumLines) + 4, Highest * Line / NumLines);
  OS << R"(<path fill="none" stroke="#c4162a" stroke-width="2" d=")"
     << formatv("M{0} {1:f1}", Left, Y(0));
  for (auto [Index, Step] : enumerate(Steps))
    OS << formatv("V{0:f1}H{1:f1}", Y(Step.second), X(Index + 1));
  OS << "\"/>\n";
  for (auto [Index, Step] : enumerate(Steps))
    OS << formatv(R"(<rect x="{0:f1}" y="{1}" width="{2:f1}" height="{3}" )"
                  R"(fill="transparent"><title>{4}: {5:f3}%</title></rect>)",
                  X(Index), Top, X(1) - Left, Height, escapeHTML(Step.first),
                  Step.second);

  auto Steepest = to_vector(seq(Steps.size()));
  stable_sort(Steepest, [&](size_t A, size_t B) { return Rise(A) > Rise(B); });
  for (size_t Index : ArrayRef(Steepest).take_front(NumLabels))
    if (Rise(Index) > Highest / 25) {
      bool HasRoom = X(Index) > Left + 100;
      OS << formatv(
          R"(<text x="{0:f1}" y="{1:f1}" text-anchor="{2}">{3}</text>)",
          X(Index) + (HasRoom ? -4 : 4),
          Y(Steps[Index].second) - (HasRoom ? -4 : 4),
          HasRoom ? "end" : "start", escapeHTML(Steps[Index].first));
    }
  OS << "</svg>\n";
}

void Page::figure(const Twine &Id, const Twine &Title, const Twine &Caption,
                  StringRef SVG, bool IsOpen) {
  Text +=
      formatv("<details id=\"{0}\"{1}><summary>{2}</summary>\n<p>{3}</p>\n{4}"
              "</details>\n",
              escapeHTML(Id), IsOpen ? " open" : "", escapeHTML(Title),
              escapeHTML(Caption), SVG);
}

std::string Page::finish() {
  return (Text + "<script>" + Script + "</script>\n</html>\n").str();
}

} // namespace flowkeep
