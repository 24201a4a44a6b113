// Threads and exceptions count exactly, in a library too, and the profile of
// either target serves the other. A thread of qemu's own may be running at the
// exit, which makes the counts estimates.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: flowkeep c++ --generate=all -O2 %s -o native && ./native > expected
// DEFINE: %{cc} = flowkeep c++ %aarch64 -O2 -Werror %s -o app
// DEFINE: %{run} = %qemu ./app | cmp - expected
// DEFINE: %{calls} = flowkeep show --function=risky app.fkprof | grep -E
// RUN: %{cc} --generate=all -static && %{run} && %{calls} '[ ~]40000  risky'
// RUN: flowkeep values app.fkprof | grep '40000  100.00%%  risky'
// RUN: %{cc} --generate=all -fPIC -shared -o libapp.so -Dmain=entry
// RUN: echo 'int entry(); int main() { return entry(); }' > main.cpp
// RUN: flowkeep c++ %aarch64 --generate main.cpp ./libapp.so -fuse-ld=bfd -o app
// RUN: %{run} && %{calls} '[ ~]80000(>=40000)?  risky'

// RUN: %{cc} --use=app.fkprof --generate=late -Wno-error && env FLOWKEEP_PROFILE=late.fkprof %{run}
// RUN: %{cc} --use=app.fkprof --use=late.fkprof -Wno-error -Rpass=block-placement 2>&1 | grep 'placed the machine blocks of'
// RUN: %{run}
// RUN: %{cc} --use=native.fkprof -flto=thin --trace=machine && %{run}
// RUN: flowkeep trace --function=risky app.fktrace | grep 'W .* 8 atomic' | count 40000
// RUN: flowkeep c++ --use=app.fkprof -O2 -emit-llvm -c %s -o used.bc
// RUN: flowkeep show used.bc | grep 'function risky: ~*80000 calls'

#include <atomic>
#include <cstdio>
#include <thread>

static volatile std::atomic<long> Last;

extern "C" __attribute__((noinline)) int risky(int N) {
  Last.store(N);
  if (N % 1000 == 999)
    throw N;
  return N % 3;
}
static int (*volatile Risky)(int) = risky;

static void work(long *Sum) {
  for (int N = 0; N != 10000; ++N)
    try {
      *Sum += Risky(N);
    } catch (int Thrown) {
      *Sum += Thrown;
    }
}

int main() {
  long Sums[4] = {};
  std::thread Threads[4];
  for (int I = 0; I != 4; ++I)
    Threads[I] = std::thread(work, &Sums[I]);
  for (std::thread &Each : Threads)
    Each.join();
  std::printf("%ld %ld\n", Sums[0], Sums[3]);
  return 0;
}
