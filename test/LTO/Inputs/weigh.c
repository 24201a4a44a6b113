static volatile int Ups, Downs;

__attribute__((noinline)) static int up(void) { return ++Ups; }
__attribute__((noinline)) static int down(void) { return --Downs; }

int weigh(int N) {
  int Result = N < 0 ? down() * 3 : up() + 5;
  Ups += Result & 1;
  return Result;
}
