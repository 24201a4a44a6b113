// One file keeps an inline function, whose calls the other has inlined.
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s main.cpp && sed 's/ifdef OTHER/if 1/' %s > other.cpp
// RUN: flowkeep c++ --generate -O2 main.cpp other.cpp -o app && ./app
// RUN: flowkeep c++ --use=app.fkprof -O2 -emit-llvm -c main.cpp -o - | flowkeep show - | FileCheck %s
// CHECK: function _Z4stepi: ~100 calls

extern volatile int Sink;
void work();

inline void step(int N) {
#pragma clang loop unroll(full)
  for (int I = 0; I != 40; ++I)
    Sink = Sink + (N * I);
}

#ifdef OTHER
void work() {
  for (int N = 0; N != 100; ++N)
    step(N);
}
#else
volatile int Sink;
void (*volatile Kept)(int) = step;

int main() { work(); }
#endif
