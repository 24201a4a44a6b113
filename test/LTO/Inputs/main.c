int weigh(int N);

volatile int Sink;

int main(int Count, char **Words) {
  for (int I = 0; I != 1000; ++I)
    Sink = weigh(Count > 1 ? -I : I);
  return !Words;
}
