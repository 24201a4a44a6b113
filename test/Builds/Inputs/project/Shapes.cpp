#include "Sample.h"
#include <stdexcept>

namespace {

template <int Divisor> struct Part : Shape {
  explicit Part(int Size) : Size(Size) {}
  int area() const override { return Size * Size / Divisor; }
  int Size;
};

} // namespace

std::unique_ptr<Shape> makeShape(int Size) {
  if (Size < 0)
    throw std::range_error("negative");
  if (Size % 8)
    return std::make_unique<Part<1>>(Size);
  return std::make_unique<Part<2>>(Size);
}
