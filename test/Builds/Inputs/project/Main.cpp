#include "Sample.h"
#include <cstdio>
#include <stdexcept>

int main() {
  size_t Letters = 0;
  for (int Size = -3; Size != 1000; ++Size)
    try {
      Letters += spell(makeShape(Size)->area()).size();
    } catch (const std::range_error &) {
      ++Letters;
    }
  std::printf("%zu\n", Letters);
}
