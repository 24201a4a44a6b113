#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#ifdef UNLINKED
void nowhere(void);
#endif

int main(int Argc, char **Argv) {
#ifdef UNLINKED
  nowhere();
#endif
  const char *How = Argv[Argc - 1];
  if (strcmp(How, "crash") == 0)
    abort();
  if (strcmp(How, "vanish") == 0)
    _exit(3);
  while (strcmp(How, "hang") == 0)
    pause();

  unsigned char Dice[64];
  if (getrandom(Dice, sizeof Dice, 0) < 0)
    return 1;
  static volatile int Tally;
  for (int Side = 0; Side != 8; ++Side)
    for (int N = 0; N != Dice[Side]; ++N)
      Tally += N;
  return 0;
}
