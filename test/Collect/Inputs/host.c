#include <dlfcn.h>
#include <flowkeep/Runtime.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int twice(int N) { return N + N; }

int main(int Argc, char **Argv) {
  int Sum = 0;
  for (int Round = 0; Round != 2; ++Round) {
    void *Plugin = dlopen("./plugin.so", RTLD_NOW);
    int (*Apply)(int (*)(int), int) =
        (int (*)(int (*)(int), int))dlsym(Plugin, "apply");
    int (*(*Offer)(void))(int) = (int (*(*)(void))(int))dlsym(Plugin, "offer");
    for (int N = 0; N != 5; ++N)
      Sum += Apply(twice, N);
    Sum += Offer()(1);
    if (strcmp(Argv[Argc - 1], "server") == 0) {
      flowkeep_reset();
      Apply(twice, 0);
      flowkeep_dump();
      Apply(twice, 0);
      _exit(flowkeep_dump());
    }
    dlclose(Plugin);
  }
  printf("%d\n", Sum);
  return 7;
}
