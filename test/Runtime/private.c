// No child inherits a descriptor, and only the owner can read a trace of
// values.
// RUN: rm -rf %t && mkdir %t && cd %t && clang %s -o app && ./app > expected
// RUN: flowkeep cc --generate=all --trace=ir %s -o app && sh -c 'umask 22; ./app' | cmp - expected
// RUN: stat -c %%a app.fktrace | grep -x 644
// RUN: flowkeep cc --trace=values %s -o app && ./app | cmp - expected
// RUN: stat -c %%a app.fktrace | grep -x 600

#include <stdlib.h>

static volatile int Sink;

int main(void) {
  Sink = 1;
  return system("ls /proc/self/fd"); // NOLINT(bugprone-command-processor)
}
