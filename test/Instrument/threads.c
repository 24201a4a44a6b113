// Threads count exactly, with or without `atomic`.
// RUN: rm -rf %t && mkdir %t && cd %t && clang -emit-llvm -c %s -o app.bc
// RUN: flowkeep opt -passes=profile-gen app.bc -o plain.bc
// RUN: flowkeep opt -passes='profile-gen<atomic>' app.bc -o atomic.bc
// RUN: clang plain.bc %runtime -o plain && ./plain
// RUN: clang atomic.bc %runtime -o atomic && ./atomic
// RUN: flowkeep opt -passes='profile-load,profile-verify,print<profile>' -disable-output \
// RUN:   -flowkeep-profile=plain.fkprof app.bc 2>&1 | FileCheck %s
// RUN: flowkeep opt -passes='profile-load,profile-verify,print<profile>' -disable-output \
// RUN:   -flowkeep-profile=atomic.fkprof app.bc 2>&1 | FileCheck %s
// CHECK: function tick: 400000 calls

#include <pthread.h>

void tick(void) {}

static void *work(void *Unused) {
  for (int N = 0; N != 200000; ++N)
    tick();
  return Unused;
}

int main(void) {
  pthread_t Other;
  pthread_create(&Other, NULL, work, NULL);
  work(NULL);
  return pthread_join(Other, NULL);
}
