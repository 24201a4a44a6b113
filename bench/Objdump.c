/* Drives binutils' objdump, whose main() has been renamed. */

#include <string.h>

#define LIBRARY(Name) "/usr/lib/x86_64-linux-gnu/" Name

int objdumpMain(int Argc, char **Argv);

int main(int Argc, char **Argv) {
  char *Train[] = {"objdump", "-dCrT", LIBRARY("libgcc_s.so.1"),
                   LIBRARY("libedit.so.2"), NULL};
  char *Test[] = {"objdump", "-dCrT", LIBRARY("libz.so.1"),
                  LIBRARY("libresolv.so.2"), NULL};
  return objdumpMain(4,
                     Argc > 1 && strcmp(Argv[1], "train") == 0 ? Train : Test);
}
