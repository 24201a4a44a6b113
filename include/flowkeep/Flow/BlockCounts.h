/// \file
/// The flow through one block and one select.

#ifndef FLOWKEEP_FLOW_BLOCKCOUNTS_H
#define FLOWKEEP_FLOW_BLOCKCOUNTS_H

#include "flowkeep/Flow/Count.h"

namespace flowkeep {

/// In a balanced profile the edges into a block add up to `Executions`, and
///
///     Executions + Gained == sum(Edges) + Exits + Leaked.
///
/// For the entry block, `Executions` is the virtual edge that carries the
/// calls. `Leaked` and `Gained` are net amounts: no measurement can tell them
/// apart within a block.
struct BlockCounts {
  /// How often the block's first instruction ran.
  Count Executions;
  /// By successor index.
  llvm::SmallVector<Count, 2> Edges;
  /// The virtual edge that leaves a `ret` or `resume`.
  Count Exits = Count::zero();
  /// Flow that ends inside the block: a call exits, throws or longjmps.
  Count Leaked = Count::zero();
  /// Flow that starts inside the block: `setjmp` or `fork` returns again.
  Count Gained = Count::zero();

  /// Calls \p Fn on every count.
  template <typename FnT> void forEach(FnT Fn) {
    for (Count *C : {&Executions, &Exits, &Leaked, &Gained})
      Fn(*C);
    for (Count &C : Edges)
      Fn(C);
  }

  /// How often the terminator handed control on. Unknown if that overflows.
  Count outflow() const {
    return sum(Edges)
        .value_or(Count::unknown())
        .plus(Exits)
        .value_or(Count::unknown());
  }

  /// Whether it is certain that what enters the block leaves by its terminator.
  bool isSealed() const { return Leaked.isExactZero() && Gained.isExactZero(); }
};

/// How often a select chose each operand.
struct SelectCounts {
  Count True;
  Count False;
};

} // namespace flowkeep

#endif
