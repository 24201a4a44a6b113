// The page of a whole build, in Chromium. Names and source lines stay text.
// REQUIRES: chromium
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s 'a<b>&".cpp'
// RUN: flowkeep c++ --generate=all -g 'a<b>&".cpp' -O1 -o app && ./app
// RUN: flowkeep report app.fkprof -o app.html && flowkeep report app.fkprof | cmp - app.html
// RUN: %browse app.html %S/Inputs/drive.js | FileCheck %s
// RUN: flowkeep convert app.fkprof -o app.folded && grep -E '^main;[^;]*onerror[^;]*;step[^;]* [0-9]+$' app.folded
// RUN: rm *.cpp && flowkeep report app.fkprof -o app.html 2>&1 | grep 'is missing'
// RUN: %browse app.html %S/Inputs/drive.js | grep 'a<b>&".cpp is missing'

// CHECK: Profile of app.fkprof
// CHECK: 3 of 3 functions ran
// CHECK: found nothing:{{ *$}}
// CHECK: found ONERROR: {{[0-9.]+}}%</script><img onerror=injected=1 src=x>;<!--
// CHECK: Source
// CHECK-NEXT: Control-flow graph
// CHECK-NEXT: Hot paths
// CHECK-NEXT: Values
// CHECK-NEXT: Trip counts

static volatile int Sink;
static const char *volatile Text;

static void step(int N) { Sink = N; }
static void (*volatile Step)(int) = step;

void awkward(int Trips) asm("</script><img onerror=injected=1 src=x>;<!--");
void (*volatile Awkward)(int) = awkward;

void awkward(int Trips) {
  for (int I = 0; I < Trips; ++I) {
    // CHECK: | 30 | [[@LINE+1]] | Text = "</script><script>injected=2</script><b>é&amp;";
    Text = "</script><script>injected=2</script><b>é&amp;";
    Step(I);
  }
}
// CHECK: 30 | line {{[0-9]+}} | call target | 100.00% step(int) [a<b>&".cpp]
// CHECK: 10 | {{.*}} | 3: 100.00%
// CHECK: blocks: 4, marked: 2
// CHECK: chosen: {{.+}}
// CHECK: frame the whole run: 100.00%
// CHECK-NEXT: frame main: 100.00%
// CHECK-NEXT: frame </script>
// CHECK-NEXT: frame step(int)
// CHECK-NEXT: Open step(int)
// CHECK-NEXT: outside: 0
// CHECK-NEXT: injected: 0

int main() {
  for (int I = 0; I != 10; ++I)
    Awkward(3);
}
