/// \file
/// What the drivers of text formats share.

#ifndef FLOWKEEP_BENCH_HELD_OUT_TEXT_H
#define FLOWKEEP_BENCH_HELD_OUT_TEXT_H

#include "../corpus/Workload.h"
#include <initializer_list>
#include <string>
#include <string_view>

inline void digest(std::string_view Text) { digest(Text.data(), Text.size()); }

/// Unlike the operands of `+`, the pieces are evaluated in order.
inline std::string join(std::initializer_list<std::string_view> Pieces) {
  std::string Text;
  for (std::string_view Piece : Pieces)
    Text += Piece;
  return Text;
}

inline const char *pick(std::initializer_list<const char *> Choices) {
  return Choices.begin()[randomBelow(Choices.size())];
}

inline std::string number(unsigned Least, unsigned Most) {
  return std::to_string(Least + randomBelow(Most - Least + 1));
}

#endif
