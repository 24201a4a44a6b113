/// \file
/// What a profile records about the code that it measured.

#ifndef FLOWKEEP_LIB_PROFILEDATA_SHAPE_H
#define FLOWKEEP_LIB_PROFILEDATA_SHAPE_H

#include "Flow/SpanningTree.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/Support/Error.h"
#include <string>

namespace flowkeep {

class Decoder;
class Encoder;

/// A function's CFG, with blocks in IR order.
struct Shape {
  struct Block {
    llvm::SmallVector<unsigned, 2> Successors;
    bool Exits = false; ///< It ends in `ret` or `resume`.

    bool operator==(const Block &Other) const {
      return Successors == Other.Successors && Exits == Other.Exits;
    }
  };

  /// What people, and the matching of an edited function, know a block by.
  struct Signature {
    std::string Name;
    uint32_t Line = 0;
    /// Hashes of all its instructions, and of the test that ends it.
    uint32_t Contents = 0;
    uint32_t Test = 0;
    uint32_t NumSelects = 0;
  };

  void encode(Encoder &Out) const;
  static Shape decode(Decoder &In);
  /// Its name, or else `#` and its position.
  std::string nameOf(unsigned Block) const;
  /// A hash of what operator== compares, which leaves the signatures out.
  /// It leaves out the operand order too, which version 1 does not have.
  uint64_t digest() const;

  bool operator==(const Shape &Other) const {
    return Checksum == Other.Checksum && NumSelects == Other.NumSelects &&
           Blocks == Other.Blocks &&
           (!OperandOrder || !Other.OperandOrder ||
            OperandOrder == Other.OperandOrder);
  }

  std::vector<Block> Blocks;
  unsigned NumSelects = 0;
  /// Of the tests that the branches make.
  uint64_t Checksum = 0;
  /// A hash of which way round the tests have their operands, or zero if that
  /// was not recorded.
  uint32_t OperandOrder = 0;
  /// By block. A shape that is only compared need not have them.
  std::vector<Signature> Signatures;
  /// Where the signatures' lines are.
  std::string File;
};

/// Tells apart two builds of a function, even if they have one CFG.
struct CodeHash {
  /// \p CFG must have signatures.
  explicit CodeHash(const Shape &CFG);

  bool agreesWith(const CodeHash &Other) const {
    return Code == Other.Code && (!OperandOrder || !Other.OperandOrder ||
                                  OperandOrder == Other.OperandOrder);
  }
  bool operator<(const CodeHash &Other) const {
    return std::tie(Code, OperandOrder) <
           std::tie(Other.Code, Other.OperandOrder);
  }

  uint64_t Code;
  uint32_t OperandOrder;
};

/// One of the ways that flow moves in a function.
struct CounterEdge {
  enum KindT : uint8_t { Entry, Edge, Exit, Leak };
  KindT Kind;
  unsigned Block;
  unsigned Successor = 0;
};

/// How one function was instrumented. Its counters are those of the counted
/// counter edges, in order, and then two for each select: false, true. If no
/// counter edge is counted, they follow from its paths.
struct CounterPlan {
  void encode(Encoder &Out) const;
  static CounterPlan decode(Decoder &In);
  /// The entry, and then each block's edges, exit and leak.
  std::vector<CounterEdge> counterEdges() const;
  /// \p P as an arc in which node 0 is the outside and node N + 1 is block N.
  TreeArc arcOf(CounterEdge P, Wide Value) const;
  size_t numCounters() const {
    return Counted.count() + (2 * size_t(CFG.NumSelects));
  }

  std::string Name;
  bool IsLocal = false;
  Shape CFG;
  llvm::BitVector MayLeak; ///< By block.
  llvm::BitVector Counted; ///< By counter edge. A leak cannot be counted.
};

/// Tells apart the modules that hold local functions of one name.
struct UnitName {
  /// How surely the two are one module; zero if nothing suggests it. The same
  /// exports count for more than any number of shared path components.
  unsigned likeness(const UnitName &Other) const;
  bool operator==(const UnitName &Other) const {
    return Fingerprint == Other.Fingerprint && SourcePath == Other.SourcePath;
  }

  std::string SourcePath;
  /// Of the symbols that the module exports. It survives moving the source.
  uint64_t Fingerprint = 0;
};

struct FunctionName {
  void encode(Encoder &Out) const;
  static FunctionName decode(Decoder &In);
  /// How surely the two are one function; zero if they are not.
  unsigned likeness(const FunctionName &Other) const;

  std::string Name;
  /// Set for a local function.
  std::optional<UnitName> Unit;
};

/// The fixed part of a module's edge record in a .fkprof.
struct Descriptor {
  /// Padded to whole words.
  std::string encode() const;
  static llvm::Expected<Descriptor> decode(llvm::StringRef Bytes);

  UnitName Unit;
  std::vector<CounterPlan> Functions;
};

} // namespace flowkeep

#endif
