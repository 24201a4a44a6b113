#ifndef TABLE
#define TABLE Table
#define SIZE 0
#endif

static int step(int N) { return N + SIZE; }

int (*volatile TABLE)(int) = step;
