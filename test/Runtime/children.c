// The command counts the processes that a program starts, and leaves none.
// RUN: rm -rf %t && mkdir -p %t/scratch && cd %t
// DEFINE: %{icount} = env TMPDIR=%t/scratch flowkeep icount --json %s
// RUN: %{icount} | FileCheck %s
// CHECK: "count": {{[1-9][0-9]{6},}}
// CHECK: "quality": "exact"
// RUN: %{icount} --timeout=1 -- %t/stays 2>&1 | grep 'did not end within 1 s, and was killed'
// RUN: %python %S/Inputs/interrupt.py %s
// RUN: ls scratch | count 0

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static volatile long Sink;

int main(int Argc, char **Argv) {
  if (fork())
    return 0;
  setsid();
  // The lock shows for how long this process lives.
  if (Argc > 1 && flock(open(Argv[1], O_RDWR | O_CREAT, 0600), LOCK_EX) == 0)
    pause();
  usleep(200000);
  for (int N = 0; N != 200000; ++N)
    ++Sink;
  _exit(0);
}
