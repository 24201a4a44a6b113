#include "ProfileData/ProfileKind.h"
#include "Format/ProfileFormat.h"
#include "ProfileData/TextProfile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ProfileData/InstrProfReader.h"
#include "llvm/ProfileData/SampleProfReader.h"
#include "llvm/Support/ConvertUTF.h"

using namespace llvm;
using namespace llvm::sampleprof;

namespace flowkeep {

StringRef asUTF8(StringRef Text, std::string &Converted) {
  ArrayRef<char> Bytes(Text.begin(), Text.end());
  if (hasUTF16ByteOrderMark(Bytes) &&
      convertUTF16ToUTF8String(Bytes, Converted))
    Text = Converted;
  Text.consume_front(ByteOrderMark);
  return Text;
}

/// Takes the next line of \p Text that is neither blank nor a comment.
static StringRef takeStatement(StringRef &Text) {
  while (!Text.empty()) {
    StringRef Line = Text.take_front(Text.find_first_of("\r\n"));
    Text = Text.substr(Line.size() + 1);
    Line.consume_front(ByteOrderMark);
    Line = Line.trim();
    if (!Line.empty() && !is_contained({'#', ';'}, Line.front()))
      return Line;
  }
  return {};
}

/// A comment can look like anything, so only the first statements count.
static ProfileKind identifyText(StringRef Text) {
  StringRef First = takeStatement(Text), Second = takeStatement(Text);
  if (TextProfile::startsWithKeyword(First))
    return ProfileKind::Text;
  // A .proftext starts with its flags, or else with a name and a hash.
  if (First.starts_with(":") || (!Second.empty() && all_of(Second, isDigit)))
    return ProfileKind::Unindexed;
  return SampleProfileReaderText::hasFormat(
             *MemoryBuffer::getMemBufferCopy(First))
             ? ProfileKind::Sampled
             : ProfileKind::Unknown;
}

ProfileKind identifyProfile(const MemoryBuffer &File) {
  constexpr size_t MaxStart = size_t(1) << 20;
  StringRef Bytes = File.getBuffer();
  if (Bytes.empty())
    return ProfileKind::Unknown;
  if (StringRef(FLOWKEEP_PROFILE_MAGIC)
          .starts_with(Bytes.take_front(FlowKeepMagicSize)))
    return ProfileKind::Measured;
  if (IndexedInstrProfReader::hasFormat(File))
    return ProfileKind::Indexed;
  if (RawInstrProfReader64::hasFormat(File) ||
      RawInstrProfReader32::hasFormat(File))
    return ProfileKind::Unindexed;

  // These tests read up to a terminator, which a copy has.
  auto Start = MemoryBuffer::getMemBufferCopy(Bytes.take_front(MaxStart));
  if (SampleProfileReaderExtBinary::hasFormat(*Start) ||
      SampleProfileReaderRawBinary::hasFormat(*Start))
    return ProfileKind::Sampled;
  std::string Converted;
  StringRef Text = asUTF8(Start->getBuffer(), Converted);
  return Text.contains('\0') ? ProfileKind::Unknown : identifyText(Text);
}

} // namespace flowkeep
