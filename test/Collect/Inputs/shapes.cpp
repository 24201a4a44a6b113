#include <cstdio>
#include <cstring>
#include <stdexcept>

namespace geometry {
struct Shape {
  virtual ~Shape() = default;
  virtual int area(int Size) const = 0;
};
} // namespace geometry

namespace {
struct Square : geometry::Shape {
  int area(int Size) const override { return Size * Size; }
};
struct Line : geometry::Shape {
  int area(int Size) const override {
    if (Size % 100 == 0)
      throw std::range_error("no area");
    return 0;
  }
};
} // namespace

namespace geometry {
__attribute__((noinline)) int measure(const Shape &S, int Size) {
  try {
    return S.area(Size) + 1;
  } catch (const std::range_error &) {
    return -1;
  }
}

__attribute__((noinline)) void copy(char *To, const char *From, size_t Size) {
  std::memcpy(To, From, Size);
}

__attribute__((noinline)) int grade(int Mark) {
  switch (Mark) {
  case -1:
    return std::puts("none");
  case 3:
    return std::printf("%d\n", Mark);
  case 4:
    return std::putchar('4');
  default:
    return 0;
  }
}
} // namespace geometry

int main() {
  Square Common;
  Line Rare;
  static char From[64], To[64];
  int Sum = 0;
  for (int N = 0; N != 20000; ++N) {
    const geometry::Shape *S = &Common;
    if (N % 10 == 0)
      S = &Rare;
    Sum += geometry::measure(*S, N % 1000);
    geometry::copy(To, From, N % 8 ? 8 : 33);
    // Thousands of rare marks come before the one that is frequent.
    geometry::grade(N < 10000 ? N + 5 : -7);
  }
  std::printf("%d\n", Sum);
}
