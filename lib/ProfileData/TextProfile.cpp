#include "ProfileData/TextProfile.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace flowkeep {

using Word = TextProfile::Word;
using Kind = TextProfile::Kind;

char TextError::ID;

void TextError::log(raw_ostream &OS) const {
  OS << Line << ':' << Column << ": " << Cause;
}

static std::string quote(const Word &W) {
  constexpr size_t MaxShown = 40;
  return "'" + W.Text.substr(0, MaxShown) +
         (W.Text.size() > MaxShown ? "...'" : "'");
}

/// Reads a name in quotes, with the `\\XX` escapes that IR uses.
static Error readQuoted(StringRef &Rest, Word &W) {
  size_t End = Rest.find('"');
  if (End == StringRef::npos)
    return W.error("this quote is never closed");
  for (StringRef Body = Rest.take_front(End); !Body.empty();) {
    uint8_t Byte = 0;
    bool IsEscape = Body.size() >= 3 && Body[0] == '\\' &&
                    tryGetHexFromNibbles(Body[1], Body[2], Byte);
    W.Text += IsEscape ? char(Byte) : Body[0];
    if (IsEscape)
      Body = Body.drop_front(3);
    else if (!Body.consume_front("\\\\"))
      Body = Body.drop_front();
  }
  Rest = Rest.drop_front(End + 1);
  return Error::success();
}

/// The last word is an empty one that marks the end of the line.
static Expected<SmallVector<Word>> splitWords(StringRef Line, unsigned Number) {
  constexpr StringRef NoBreakSpace = "\xC2\xA0", Arrow = "->";
  // One more than any statement has is enough to say what is wrong.
  constexpr size_t MaxWords = 5;
  SmallVector<Word> Words;
  for (StringRef Rest = Line;;) {
    // Files that were joined bring their byte order marks along.
    do
      Rest = Rest.ltrim();
    while (Rest.consume_front(NoBreakSpace) || Rest.consume_front(Arrow) ||
           Rest.consume_front(ByteOrderMark));
    Word &W = Words.emplace_back();
    W.Line = Number;
    W.Column = Line.size() - Rest.size() + 1;
    if (Rest.empty() || Rest[0] == '#' || Rest[0] == ';' ||
        Words.size() > MaxWords)
      return Words;
    if (Rest[0] == '@' || Rest[0] == '%')
      Rest = Rest.drop_front();
    if (Rest.consume_front("\"")) {
      if (Error E = readQuoted(Rest, W))
        return E;
      continue;
    }
    StringRef Text = Rest.take_front(Rest.find_first_of(" \t\v\f#;"));
    Text = Text.take_front(Text.find(NoBreakSpace));
    W.Text = Text.take_front(Text.find(Arrow));
    Rest = Rest.drop_front(W.Text.size());
  }
}

static Expected<Count> parseCount(const Word &W) {
  static const Regex Number(
      "^~?([0-9]+|[1-9][0-9]?[0-9]?([,_'][0-9][0-9][0-9])+)$");
  if (!Number.match(W.Text))
    return W.error("expected a count (a whole number, with '~' before an "
                   "estimate), found " +
                   quote(W));
  std::string Digits = W.Text;
  erase_if(Digits, [](char C) { return C != '~' && !isDigit(C); });
  if (std::optional<Count> Value = Count::parse(Digits))
    return *Value;
  return W.error("the count " + quote(W) + " does not fit in 64 bits");
}

/// Checks that \p Words, after the keyword, has one word for each of \p Usage.
static Error checkArity(ArrayRef<Word> Words, size_t Wanted, StringRef Usage) {
  size_t Given = Words.size() - 2;
  if (Given == Wanted)
    return Error::success();
  const Word &At = Words[std::min(Given, Wanted) + 1];
  return At.error(
      (Given < Wanted ? "the line ends early" : "unexpected " + quote(At)) +
      "; write '" + Usage + "'");
}

namespace {

struct Form {
  StringRef Usage;
  Kind What;
  size_t NumNames;
  size_t NumCounts;
};

} // namespace

constexpr std::array<Form, 7> Forms{{
    {"entry COUNT", Kind::Entry, 0, 1},
    {"block BLOCK COUNT", Kind::Block, 1, 1},
    {"edge FROM -> TO COUNT", Kind::Edge, 2, 1},
    {"successor BLOCK INDEX COUNT", Kind::Successor, 2, 1},
    {"leak BLOCK COUNT", Kind::Leak, 1, 1},
    {"gain BLOCK COUNT", Kind::Gain, 1, 1},
    {"select NAME TRUE FALSE", Kind::Select, 1, 2},
}};

static const Form *findForm(StringRef Keyword) {
  const auto *Found = find_if(Forms, [&](const Form &F) {
    return F.Usage.split(' ').first.equals_insensitive(Keyword);
  });
  return Found == Forms.end() ? nullptr : Found;
}

bool TextProfile::startsWithKeyword(StringRef Line) {
  auto Words = expectedToOptional(splitWords(Line, 1));
  StringRef First = Words ? StringRef(Words->front().Text) : "";
  // A .proftext has lines that hold only the name of a function.
  return Words && Words->size() > 2 &&
         (First.equals_insensitive("version") ||
          First.equals_insensitive("function") || findForm(First));
}

static Expected<TextProfile::Statement> parseStatement(ArrayRef<Word> Words) {
  const Word &Keyword = Words.front();
  const Form *Found = findForm(Keyword.Text);
  if (!Found)
    return Keyword.error("unknown keyword " + quote(Keyword) +
                         "; expected function, entry, block, edge, successor, "
                         "leak, gain or select");
  if (Error E =
          checkArity(Words, Found->NumNames + Found->NumCounts, Found->Usage))
    return E;

  TextProfile::Statement S{Found->What, Keyword, {}, {}};
  append_range(S.Names, Words.slice(1, Found->NumNames));
  for (const Word &W : Words.slice(1 + Found->NumNames, Found->NumCounts)) {
    Expected<Count> Value = parseCount(W);
    if (!Value)
      return Value.takeError();
    S.Counts.push_back(*Value);
  }
  return S;
}

static Error checkVersion(ArrayRef<Word> Words) {
  if (Error E = checkArity(Words, 1, "version 1"))
    return E;
  unsigned Version = 0;
  if (!to_integer(Words[1].Text, Version, 10) || Version == 0)
    return Words[1].error("expected a version number, found " +
                          quote(Words[1]));
  if (Version > TextProfile::Version)
    return Words[1].error("text profile version " + Twine(Version) +
                          " is newer than this FlowKeep reads (" +
                          Twine(TextProfile::Version) + "); upgrade FlowKeep");
  return Error::success();
}

Expected<TextProfile> TextProfile::parse(StringRef Text) {
  TextProfile Profile;
  StringMap<size_t> Seen;
  Function *Current = nullptr;
  auto ParseLine = [&](ArrayRef<Word> Words) -> Error {
    StringRef Keyword = Words.front().Text;
    if (Keyword.equals_insensitive("version"))
      return checkVersion(Words);
    if (Keyword.equals_insensitive("function")) {
      if (Error E = checkArity(Words, 1, "function NAME"))
        return E;
      auto [Entry, IsNew] =
          Seen.try_emplace(Words[1].Text, Profile.Functions.size());
      if (IsNew)
        Profile.Functions.push_back({Words[1], {}});
      Current = &Profile.Functions[Entry->second];
      return Error::success();
    }
    if (Keyword.equals_insensitive("code") && Current) {
      if (Error E = checkArity(Words, 1, "code TEXT"))
        return E;
      // Two files may each have a local function of this name.
      if (Word Name = Current->Name; !Current->Code.Text.empty())
        Current = &Profile.Functions.emplace_back(Function{Name, {}});
      Current->Code = Words[1];
      return Error::success();
    }
    Expected<Statement> S = parseStatement(Words);
    if (!S)
      return S.takeError();
    if (!Current)
      return S->Keyword.error(
          "a 'function NAME' line must come before any count");
    Current->Statements.push_back(std::move(*S));
    return Error::success();
  };

  for (unsigned Number = 1; !Text.empty(); ++Number) {
    StringRef Line = Text.take_front(Text.find_first_of("\r\n"));
    Text = Text.drop_front(Line.size());
    Text.consume_front("\r");
    Text.consume_front("\n");
    Expected<SmallVector<Word>> Words = splitWords(Line, Number);
    if (!Words)
      return Words.takeError();
    if (Words->size() > 1)
      if (Error E = ParseLine(*Words))
        return E;
  }
  if (Profile.Functions.empty())
    return createStringError("empty profile: it names no function");
  return Profile;
}

} // namespace flowkeep
