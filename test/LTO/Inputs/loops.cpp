// Each function is compiled differently under some flag of clang's.

#include <cmath>

struct Counter {
  virtual ~Counter() = default;
  virtual int next(int N) = 0;
};

struct Odd final : Counter {
  int next(int N) override { return N + 2; }
};

int Numbers[1000], Grid[64][64];
double Angles[1000];

[[gnu::noinline]] void addIndices(int Size) {
  for (int I = 0; I < Size; ++I)
    Numbers[I] += I;
}

[[gnu::noinline]] void addFour(int *__restrict To, const int *From) {
  To[0] += From[0];
  To[1] += From[1];
  To[2] += From[2];
  To[3] += From[3];
}

[[gnu::noinline]] void takeSines(int Size) {
  for (int I = 0; I < Size; ++I)
    Angles[I] = std::sin(Angles[I]);
}

[[gnu::noinline]] int advance(Counter &C) { return C.next(1); }

int main(int Count, char **) {
  Odd C;
  addIndices(900 + Count);
  addFour(Grid[Count], Numbers);
  takeSines(900 + Count);
  return advance(C) != 3;
}
