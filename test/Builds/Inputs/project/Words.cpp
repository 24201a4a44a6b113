#include "Sample.h"

std::string spell(int Number) {
  std::string Word;
  for (; Number; Number /= 26)
    Word += char('a' + (Number % 26));
  return Word;
}
