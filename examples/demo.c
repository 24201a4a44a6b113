/* The program that utils/demo profiles: a gate that lets members straight in.
 */

#include <stdbool.h>
#include <stdio.h>

static unsigned Log;

static void record(unsigned Event) { Log = (Log * 31) + Event; }

void admit(unsigned Rank, unsigned Age) {
  if (Age > 120)
    (void)fputs("implausible age\n", stderr);

  bool Open = true;
  if (Rank < 700) {
    record(1);
  } else {
    record(2);
    Open = Age >= 90;
  }

  if (Open) {
    record(3);
  } else {
    record(4);
    record(5);
  }
}

int main(void) {
  for (unsigned Visitor = 0; Visitor != 1000; ++Visitor) {
    admit(Visitor, Visitor % 100);
    if (Visitor % 50 == 0)
      record(6);
  }
  printf("%u\n", Log);
  return 0;
}
