static _Thread_local volatile int Sink;

void sort(int Kind, int Trips) {
#pragma clang loop unroll(disable)
  for (int I = 0; I < Trips; ++I)
    if (Kind)
      Sink = Sink * 3;
    else
      Sink = Sink + Sink + Sink + I;
  /* This keeps it from being inlined before it is counted. */
  Sink = Sink + Sink + Sink + Sink + Sink + Sink + Sink + Sink + Sink + Sink;
}

void twice(int Kind, int Trips, int Times) {
  for (int I = 0; I < Times; ++I)
    sort(Kind, Trips);
}

void deep(int Depth) {
  if (!Depth)
    return;
  sort(0, Sink * 0 + 6);
  deep(Depth - 1);
  Sink = Depth;
}
