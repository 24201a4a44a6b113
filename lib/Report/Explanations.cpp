#include "Report/Explanations.h"
#include "Verify/Print.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

/// The number of an unnamed block would be taken for a count.
static std::string marked(StringRef Block) {
  return ((all_of(Block, isDigit) ? "%" : "") + Block).str();
}

void printExplanations(raw_ostream &OS, ArrayRef<Explanation> All,
                       unsigned MaxReasons) {
  for (const Explanation &E : All) {
    OS << marked(E.Block) << (E.Successor ? " -> " + marked(*E.Successor) : "")
       << ": " << E.Value.demoted().value() << ", "
       << qualityName(E.Value.quality());
    if (!E.Value.isExact())
      OS << ", within [" << E.Range.Min << ", "
         << (E.Range.Max ? std::to_string(*E.Range.Max) : "inf") << ']';
    OS << (E.Pass.empty() ? ", as in the input" : ", since " + E.Pass) << '\n';
    for (const Explanation::Reason &R :
         ArrayRef(E.Reasons).take_front(MaxReasons))
      OS << formatv("  {0,-10}{1}  [{2}, from {3}]\n", R.Kind, R.Text, R.Model,
                    R.Pass.empty() ? "the input" : R.Pass);
    if (E.Reasons.size() > MaxReasons)
      OS << "  and " << E.Reasons.size() - MaxReasons << " more\n";
    if (E.Reasons.empty() && E.Value.isExactZero())
      OS << "  no flow can get there\n";
  }
}

static json::Value passOf(StringRef Name) {
  return Name.empty() ? json::Value(nullptr) : asText(Name);
}

static void printExplanation(json::OStream &JSON, const Explanation &E) {
  JSON.attribute("block", asText(E.Block));
  if (E.Successor)
    JSON.attribute("to", asText(*E.Successor));
  JSON.attribute("count", E.Value.value());
  JSON.attribute("quality", qualityName(E.Value.quality()));
  JSON.attribute("min", E.Range.Min);
  JSON.attribute("max", E.Range.Max);
  JSON.attribute("pass", passOf(E.Pass));
  JSON.attributeArray("reasons", [&] {
    for (const Explanation::Reason &R : E.Reasons)
      JSON.object([&] {
        JSON.attribute("kind", R.Kind);
        JSON.attribute("text", asText(R.Text));
        JSON.attribute("model", asText(R.Model));
        JSON.attribute("pass", passOf(R.Pass));
      });
  });
}

void printExplanations(json::OStream &JSON, ArrayRef<Explanation> All) {
  JSON.attributeArray("counts", [&] {
    for (const Explanation &E : All)
      JSON.object([&] { printExplanation(JSON, E); });
  });
}

} // namespace flowkeep
