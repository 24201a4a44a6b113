// One file keeps an inline function, whose calls the other has inlined.
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s main.cpp && sed 's/ifdef OTHER/if 1/' %s > other.cpp
// RUN: flowkeep c++ --generate -O2 main.cpp other.cpp -o app && ./app
// RUN: flowkeep c++ --use=app.fkprof -O2 -emit-llvm -c main.cpp -o - | flowkeep show - | FileCheck %s
// CHECK: function _Z4stepi: ~100 calls

// The kept copy has inlined a function that the other file's copy still calls.
// RUN: rm app.fkprof && flowkeep c++ --generate -O2 -DHELPED main.cpp other.cpp -o app && ./app
// RUN: flowkeep c++ --use=app.fkprof -O2 -DHELPED -mllvm -inline-enable-cost-benefit-analysis=false \
// RUN:   -emit-llvm -c main.cpp -o - | flowkeep show - \
// RUN:   | FileCheck %s --check-prefix=HELPED
// HELPED: function _Z4helpi: ~0 calls

extern volatile int Sink;
void work();
void help(int N);

// Too long to be inlined before it is counted.
#define FOUR(X) X X X X
inline void step(int N) {
  FOUR(FOUR(FOUR(Sink = Sink + N;)))
#ifdef HELPED
  help(N);
#endif
}

#ifdef OTHER
void work() {
  for (int N = 0; N != 100; ++N)
    step(N);
}
#else
volatile int Sink;
void (*volatile Kept)(int) = step;

void help(int N) { FOUR(FOUR(FOUR(Sink = Sink ^ N;))) }

int main() { work(); }
#endif
