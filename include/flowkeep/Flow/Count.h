/// \file
/// An execution count, and how far it can be trusted.

#ifndef FLOWKEEP_FLOW_COUNT_H
#define FLOWKEEP_FLOW_COUNT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <cassert>
#include <cstdint>
#include <optional>

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace flowkeep {

/// Ordered from weakest to strongest.
enum class Quality : uint8_t {
  Unknown,   ///< Not solved yet. It has no value, and is never read as zero.
  Estimated, ///< A best guess.
  Exact,     ///< Follows from the loaded profile, by proof.
};

llvm::StringRef qualityName(Quality Q);

/// A 64-bit count with a quality. Arithmetic keeps the weaker quality.
class Count {
public:
  constexpr Count() = default;
  static constexpr Count unknown() { return {}; }
  /// The truth is certain to be no less than \p Floor.
  static constexpr Count estimated(uint64_t N, uint64_t Floor = 0) {
    return {N < Floor ? Floor : N, Floor, Quality::Estimated};
  }
  static constexpr Count exact(uint64_t N) { return {N, N, Quality::Exact}; }
  static constexpr Count zero() { return exact(0); }

  Quality quality() const { return Q; }
  bool isKnown() const { return Q != Quality::Unknown; }
  bool isExact() const { return Q == Quality::Exact; }
  bool isExactZero() const { return isExact() && Value == 0; }

  uint64_t value() const {
    assert(isKnown() && "an unknown count has no value");
    return Value;
  }
  uint64_t valueOr(uint64_t Fallback) const {
    return isKnown() ? Value : Fallback;
  }

  /// How much of the count is certain. An estimate keeps this when it is made
  /// from exact parts, which keeps its bounds tight.
  uint64_t floor() const { return Floor; }

  /// The same value, with nothing certain about it.
  Count demoted() const { return isKnown() ? estimated(Value) : *this; }

  /// The sum, or nothing if it overflows.
  std::optional<Count> plus(Count Other) const;
  /// The difference, or nothing if it would be negative.
  std::optional<Count> minus(Count Other) const;

  /// How much of this count is owed to \p Part of the \p Whole executions that
  /// produced it. Exact only if the answer is forced: nothing, or everything.
  Count share(Count Part, Count Whole) const;

  /// Identity of value and quality, so two unknown counts compare equal.
  bool operator==(Count Other) const {
    return Value == Other.Value && Floor == Other.Floor && Q == Other.Q;
  }
  bool operator!=(Count Other) const { return !(*this == Other); }

  /// Reads what operator<< writes.
  static std::optional<Count> parse(llvm::StringRef Text);

private:
  constexpr Count(uint64_t Value, uint64_t Floor, Quality Q)
      : Value(Value), Floor(Floor), Q(Q) {}

  uint64_t Value = 0;
  uint64_t Floor = 0;
  Quality Q = Quality::Unknown;
};

/// Writes `12` if exact, `~12` or `~12>=5` if estimated, and `?` if unknown.
llvm::raw_ostream &operator<<(llvm::raw_ostream &OS, Count C);

/// The sum of \p Counts, or nothing if it overflows.
std::optional<Count> sum(llvm::ArrayRef<Count> Counts);

/// Some executions divided as \p BySuccessor. Returns how \p Part of them
/// divided: in proportion, adding up to \p Part, and exact only where that is
/// forced.
llvm::SmallVector<Count, 2> apportion(Count Part,
                                      llvm::ArrayRef<Count> BySuccessor);

/// The values that a count can take, both ends included.
struct Bounds {
  uint64_t Min = 0;
  std::optional<uint64_t> Max; ///< Absent if nothing limits the count.
};

} // namespace flowkeep

#endif
