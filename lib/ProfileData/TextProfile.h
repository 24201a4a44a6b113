/// \file
/// The text form, in which a person gives some counts and leaves the rest out.
/// docs/formats.md has its grammar.

#ifndef FLOWKEEP_LIB_PROFILEDATA_TEXTPROFILE_H
#define FLOWKEEP_LIB_PROFILEDATA_TEXTPROFILE_H

#include "flowkeep/Flow/Count.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace flowkeep {

constexpr llvm::StringRef ByteOrderMark = "\xEF\xBB\xBF";

/// A fault at a place in a text profile. It prints as `LINE:COLUMN: cause`.
class TextError : public llvm::ErrorInfo<TextError> {
public:
  TextError(unsigned Line, unsigned Column, std::string Cause)
      : Line(Line), Column(Column), Cause(std::move(Cause)) {}
  void log(llvm::raw_ostream &OS) const override;
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  static char ID;

private:
  unsigned Line;
  unsigned Column;
  std::string Cause;
};

struct TextProfile {
  static constexpr unsigned Version = 2;
  static constexpr size_t MaxSize = size_t(64) << 20;

  /// A word of the file, without its quotes and its `@` or `%`.
  struct Word {
    llvm::Error error(const llvm::Twine &Cause) const {
      return llvm::make_error<TextError>(Line, Column, Cause.str());
    }

    std::string Text;
    unsigned Line = 0;
    unsigned Column = 0;
  };

  enum class Kind : uint8_t {
    Entry,
    Block,
    Edge,
    Successor,
    Leak,
    Gain,
    Select
  };

  struct Statement {
    Kind What;
    Word Keyword;
    llvm::SmallVector<Word, 2> Names;
    llvm::SmallVector<Count, 2> Counts;
  };

  struct Function {
    Word Name;
    std::vector<Statement> Statements;
    /// Empty unless the profile stands without a module.
    Word Code = {};
  };

  /// Whether the first word of \p Line starts a statement of the text form.
  static bool startsWithKeyword(llvm::StringRef Line);

  /// \p Text is UTF-8. Each function is listed once, or once for each `code`.
  static llvm::Expected<TextProfile> parse(llvm::StringRef Text);

  std::vector<Function> Functions;
};

} // namespace flowkeep

#endif
