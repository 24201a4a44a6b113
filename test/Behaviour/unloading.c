// A plain program loads and unloads counted or traced libraries. It does
// not grow, and a library that is gone is never called.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: flowkeep cc --generate=all -O2 -fPIC -shared -DLIBRARY %s -o first.so
// RUN: cp first.so second.so && clang %s -o app && ./app
// RUN: flowkeep show app.fkprof | grep ' 150  twice'
// RUN: flowkeep cc --trace=ir -O2 -fPIC -shared -DLIBRARY %s -o first.so
// RUN: cp first.so second.so && ./app
// RUN: flowkeep trace --function=apply app.fktrace | count 150

#ifdef LIBRARY
static int twice(int N) { return N + N; }
static int (*volatile Twice)(int) = twice;
int apply(int N) { return Twice(N); }
#else
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void *use(const char *Name) {
  void *Library = dlopen(Name, RTLD_NOW);
  ((int (*)(int))dlsym(Library, "apply"))(1);
  return Library;
}

static long pages(void) {
  char Line[100] = "";
  FILE *File = fopen("/proc/self/statm", "r");
  (void)fgets(Line, sizeof Line, File);
  (void)fclose(File);
  return strtol(Line, NULL, 10);
}

int main(void) {
  long Before = 0;
  for (int Round = 0; Round != 50; ++Round) {
    void *First = use("./first.so");
    dlclose(use("./second.so"));
    void *Second = use("./second.so");
    dlclose(First);
    dlclose(Second);
    if (Round == 5)
      Before = pages();
  }
  return pages() - Before > 100;
}
#endif
