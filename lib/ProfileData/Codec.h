/// \file
/// The numbers and strings that descriptors are made of.

#ifndef FLOWKEEP_LIB_PROFILEDATA_CODEC_H
#define FLOWKEEP_LIB_PROFILEDATA_CODEC_H

#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/LEB128.h"

namespace flowkeep {

inline llvm::Error corrupt(const llvm::Twine &Cause) {
  return llvm::createStringError("corrupt profile: " + Cause);
}

class Encoder {
public:
  void number(uint64_t N) {
    llvm::raw_string_ostream OS(Bytes);
    llvm::encodeULEB128(N, OS);
  }
  void text(llvm::StringRef Text) {
    number(Text.size());
    Bytes += Text;
  }
  /// Padded to whole words.
  std::string finish() {
    Bytes.resize(llvm::alignTo(Bytes.size(), 8));
    return std::move(Bytes);
  }

private:
  std::string Bytes;
};

/// After a fault every read gives zero, so callers check once, at the end.
class Decoder {
public:
  explicit Decoder(llvm::StringRef Bytes)
      : Data(Bytes, /*IsLittleEndian=*/true, 8) {}

  uint64_t number(uint64_t Max = UINT64_MAX) {
    uint64_t N = Data.getULEB128(At);
    require(N <= Max);
    return Faulty ? 0 : N;
  }
  /// Every item takes a byte, which limits what a bad length can allocate.
  uint64_t remaining() const { return Data.size() - At.tell(); }
  std::string text() { return Data.getBytes(At, number(remaining())).str(); }
  void require(bool Holds) { Faulty |= !Holds; }
  bool isSound() { return At && !Faulty; }

  template <typename T> llvm::Expected<T> finish(T Result) {
    if (llvm::errorToBool(At.takeError()) || Faulty)
      return corrupt("a descriptor is malformed");
    return Result;
  }

private:
  llvm::DataExtractor Data;
  llvm::DataExtractor::Cursor At{0};
  bool Faulty = false;
};

} // namespace flowkeep

#endif
