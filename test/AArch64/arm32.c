// A program for 32-bit Arm is trained and placed too. Its side file, which has
// narrower pointers, is read on the host.
// REQUIRES: arm32
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{cc} = flowkeep cc --target=arm-linux-gnueabihf -fuse-ld=lld -static -O2 %s -o app
// RUN: %{cc} --generate=all && qemu-arm ./app && ls app.fkprof* | count 1
// RUN: not --crash qemu-arm ./app kill && ls app.fkprof* | count 2
// RUN: flowkeep values app.fkprof | grep '2000 .* step'
// RUN: flowkeep show --contexts app.fkprof | grep -A1 '2000  step' | grep 'of main'
// RUN: %{cc} --use=app.fkprof -mthumb -Werror && qemu-arm ./app
// RUN: not %{cc} --trace=ir 2>&1 | grep 'cannot trace for arm'

#include <signal.h>

static volatile int Sum;

void step(int N) {
  if (N % 4)
    Sum += N;
}
static void (*volatile Step)(int) = step;

int main(int Argc, char **Argv) {
  (void)Argv;
  for (int N = 0; N != 1000; ++N)
    Step(N);
  if (Argc > 1)
    (void)raise(SIGKILL);
  return Sum != 375000;
}
