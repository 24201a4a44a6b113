/// \file
/// Writes one self-contained page. All text that it is given stays text.

#ifndef FLOWKEEP_LIB_REPORT_HTML_H
#define FLOWKEEP_LIB_REPORT_HTML_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Twine.h"
#include <optional>
#include <string>
#include <vector>

namespace flowkeep {

struct Cell {
  static Cell count(double Value);
  static Cell percent(double Value);

  std::string Text;
  /// What it sorts by, if that is not its text.
  std::optional<double> Value = std::nullopt;
  /// An id on the page.
  std::string Target = {};
};

class Page {
public:
  explicit Page(const llvm::Twine &Title);

  void heading(const llvm::Twine &Text);
  void paragraph(const llvm::Twine &Text);
  /// A click on a column's name sorts by it.
  void table(llvm::StringRef Id, llvm::ArrayRef<llvm::StringRef> Columns,
             llvm::ArrayRef<std::vector<Cell>> Rows);
  /// A value that changes in steps. The largest rises are labelled.
  void chart(llvm::ArrayRef<std::pair<llvm::StringRef, double>> Steps);
  /// A drawing that is folded away under \p Title unless \p IsOpen.
  void figure(const llvm::Twine &Id, const llvm::Twine &Title,
              const llvm::Twine &Caption, llvm::StringRef SVG, bool IsOpen);

  std::string finish();

private:
  std::string Text;
};

} // namespace flowkeep

#endif
