/// \file
/// Random JSON text, some of it damaged.

#ifndef FLOWKEEP_BENCH_CORPUS_DOCUMENTS_H
#define FLOWKEEP_BENCH_CORPUS_DOCUMENTS_H

#include "Workload.h"
#include <array>
#include <string>

inline std::string randomString() {
  static const std::array Pieces{"flow", "edge ",   "count",    "_",   "block",
                                 "\\n",  "\\u00e9", "\xc3\xbc", "\\\""};
  std::string Text = "\"";
  for (unsigned Left = 1 + randomBelow(4); Left; --Left)
    Text += Pieces[randomBelow(randomBelow(4) ? 5 : Pieces.size())];
  return Text + '"';
}

/// \p Numbers in ten of the leaves are numbers.
inline std::string randomValue(unsigned Depth, unsigned Numbers) {
  if (Depth && randomBelow(4)) {
    bool IsObject = randomBelow(2);
    std::string Text = IsObject ? "{" : "[";
    for (unsigned Left = randomBelow(7); Left; --Left)
      Text += (IsObject ? randomString() + ": " : "") +
              randomValue(Depth - 1, Numbers) + (Left > 1 ? ", " : "\n");
    return Text + (IsObject ? "}" : "]");
  }
  if (randomBelow(10) < Numbers) {
    std::string Text = std::to_string(int(randomBelow(200000)) - 20000);
    if (randomBelow(3) == 0)
      Text += "." + std::to_string(randomBelow(100000));
    return randomBelow(12) ? Text
                           : Text + "e-" + std::to_string(randomBelow(30));
  }
  static const std::array Words{"true", "false", "null"};
  return randomBelow(3) ? randomString() : Words[randomBelow(3)];
}

inline std::string randomDocument(bool Training) {
  std::string Text =
      "{\"items\": " + randomValue(Training ? 4 : 5, Training ? 4 : 7) +
      ", \"id\": " + randomValue(0, 8) + "}";
  if (randomBelow(8) == 0)
    Text[randomBelow(Text.size())] = "}:x\"\\"[randomBelow(5)];
  return Text;
}

#endif
