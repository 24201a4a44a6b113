// The code that receives an exception counts for no line of its own.
// RUN: rm -rf %t && mkdir %t && cd %t && sed '/^ *\/\//s/.*//' %s > app.cpp
// RUN: flowkeep c++ --generate=all -g app.cpp -o app && ./app
// RUN: flowkeep annotate app.fkprof --function=main | FileCheck %s
// RUN: flowkeep annotate app.fkprof --function=risky | grep '10  *13 .*throw'
// RUN: flowkeep convert app.fkprof -o app.folded && flowkeep convert app.fkprof -o app.callgrind
// RUN: awk '{ sum += $NF } END { print "summary:", sum }' app.folded | grep -xFf - app.callgrind

static volatile int Sink;

template <typename T> static void risky(T N) {
  if (N % 10 == 0)
    throw 1;
}

// CHECK: {{ }}100 [[@LINE+9]] | risky
// CHECK-NEXT: call: 90.0% returned (90), 10.0% threw (10)
// CHECK-NEXT: {{ }}90 [[@LINE+8]] |
// CHECK-NEXT: {{ }}10 [[@LINE+8]] | } catch
// CHECK-NEXT: {{ }}10 [[@LINE+8]] | Sink
// CHECK: {{ }}1 [[@LINE+10]] | }
int main() { // NOLINT(bugprone-exception-escape)
  for (int N = 0; N != 100; ++N) {
    try {
      risky(N);
      Sink = 1;
    } catch (int) {
      Sink = 2;
    }
  }
}
