// Threads and forks, with a function whose paths go into a hash table.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: flowkeep cc --generate=all %s -o app && ./app
// RUN: flowkeep show --function=walk app.fkprof | grep ' 163840  walk'
// RUN: flowkeep paths --function=walk --top=all app.fkprof | grep -c '^ *40 ' | grep -x 4096
// RUN: flowkeep values app.fkprof | grep -c '^ *40960  ' | grep -x 4
// RUN: flowkeep icount --json %s | %python -c "import json, sys; \
// RUN:   walk, = (f for f in json.load(sys.stdin)['functions'] if f['name'] == 'walk'); \
// RUN:   assert {i['count'] for i in walk['instructions']} == {163840, 81920}"

// RUN: flowkeep cc --generate=all,atomic -O2 %s -o locked && ./locked
// RUN: flowkeep paths --function=walk --top=all locked.fkprof | grep -c '^ *40 ' | grep -x 4096

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static _Thread_local volatile int Sink;

#define BIT(Number)                                                            \
  if (N >> (Number) & 1)                                                       \
    Sink = Number;
#define NIBBLE(First)                                                          \
  BIT(First) BIT((First) + 1) BIT((First) + 2) BIT((First) + 3)
__attribute__((noinline)) void walk(int N) { NIBBLE(0) NIBBLE(4) NIBBLE(8) }

static void *work(void *Unused) {
  for (int N = 0; N != 8 * 4096; ++N)
    switch (N % 4) {
    case 9:
      abort();
    default:
      walk(N);
    }
  return Unused;
}

int main(void) {
  pthread_t Threads[4];
  for (int I = 0; I != 4; ++I)
    pthread_create(&Threads[I], NULL, work, NULL);
  for (int I = 0; I != 4; ++I)
    pthread_join(Threads[I], NULL);
  if (fork() == 0)
    work(NULL);
  wait(NULL);
  return 0;
}
