// The value profiles and hints are those that LLVM's own loader leaves.
// RUN: %from-clang opt %s %t -O2 > /dev/null
// RUN: llvm-dis %t/out.bc -o - | FileCheck %s

#include <string.h>

volatile int Sink;
char From[64], To[64];

// CHECK: ; Function Attrs: cold
// CHECK-NEXT: define {{.*}} @idle(
void idle(void) { Sink = 0; }
static void often(void) { Sink = 1; }
static void seldom(void) { Sink = 2; }
void (*volatile Actions[])(void) = {seldom, often, often, often};

// CHECK: call void %{{.*}}(){{.*}} !prof ![[TARGETS:[0-9]+]]
// CHECK: call void @llvm.memcpy{{.*}} !prof ![[SIZES:[0-9]+]]
int main(void) {
  for (unsigned Round = 0; Round != 400; ++Round) {
    Actions[Round % 4]();
    memcpy(To, From, (size_t)Sink * 4);
  }
  return 0;
}

// CHECK-DAG: !"MaxCount", i64 400
// CHECK-DAG: !{!"{{.*}}values.c;often"}
// CHECK-DAG: ![[TARGETS]] = !{!"VP", i32 0, i64 400, i64 {{.*}}, i64 300, i64 {{.*}}, i64 100}
// CHECK-DAG: ![[SIZES]] = !{!"VP", i32 1, i64 400, i64 4, i64 300, i64 8, i64 100}
