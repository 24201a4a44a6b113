#include "Run/Compile/ClangOptions.h"

using namespace clang::options;
using namespace llvm;
using namespace llvm::opt;

// The table is compiled in, since loading clang's library would slow down every
// command.
#define OPTTABLE_STR_TABLE_CODE
#define OPTTABLE_VALUES_CODE
#define OPTTABLE_PREFIXES_TABLE_CODE
#define OPTTABLE_PREFIXES_UNION_CODE
#include "clang/Options/Options.inc"
#undef OPTTABLE_STR_TABLE_CODE
#undef OPTTABLE_VALUES_CODE
#undef OPTTABLE_PREFIXES_TABLE_CODE
#undef OPTTABLE_PREFIXES_UNION_CODE

namespace flowkeep {

static constexpr OptTable::Info Rows[] = {
#define OPTION(...) LLVM_CONSTRUCT_OPT_INFO(__VA_ARGS__),
#include "clang/Options/Options.inc"
#undef OPTION
};

static const OptTable &table() {
  struct Table : PrecomputedOptTable {
    Table()
        : PrecomputedOptTable(OptionStrTable, OptionPrefixesTable, Rows,
                              OptionPrefixesUnion) {}
  };
  static const Table Only;
  return Only;
}

InputArgList parseClangArguments(ArrayRef<const char *> Words) {
  unsigned Missing = 0, NumMissing = 0;
  return table().ParseArgs(Words, Missing, NumMissing, Visibility(ClangOption));
}

unsigned sizeOfFirstArgument(ArrayRef<const char *> Words) {
  // No option takes more, but for `--`, which takes all.
  constexpr size_t MaxWords = 8;
  if (StringRef(Words.front()) == "--")
    return Words.size();
  Words = Words.take_front(MaxWords);
  InputArgList List(Words.begin(), Words.end());
  unsigned Next = 0;
  table().ParseOneArg(List, Next, Visibility(ClangOption));
  return std::clamp<unsigned>(Next, 1, Words.size());
}

} // namespace flowkeep
