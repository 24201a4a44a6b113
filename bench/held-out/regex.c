/* Gnulib's regex, the engine of glibc and GNU sed: search a log with patterns
   that people write, and with random ones, some of which are malformed. */

#include <config.h>

// NOLINTBEGIN(bugprone-suspicious-include): one module is wanted.
/* By its path, because <regex.h> is glibc's. The two have the same guard. */
#include <../lib/regex.h>

#include <regex.c>

#include <malloc/dynarray_resize.c>
// NOLINTEND(bugprone-suspicious-include)

#include "../corpus/Workload.h"

#define COUNT(Array) (sizeof(Array) / sizeof *(Array))
#define PICK(Array) (Array)[randomBelow(COUNT(Array))]

enum { NumLines = 160, MaxLine = 256, MaxGroups = 6 };

static const struct {
  const char *Text;
  int Flags;
} Patterns[] = {
    {"([0-9]{1,3}\\.){3}[0-9]{1,3}", REG_EXTENDED},
    {"([a-z]+)@([a-z]+)\\.(org|com|net)", REG_EXTENDED},
    {"^([0-9]+):([0-9]+) (error|warning)", REG_EXTENDED | REG_ICASE},
    {"(GET|POST) (/[[:alnum:]_]+)+( |$)", REG_EXTENDED},
    {"\\<\\([a-z]\\{4,\\}\\) \\1\\>", 0},
    {"\"[^\"]*\"", 0},
    {"time.*out|refused$", REG_EXTENDED | REG_NOSUB},
    {"\\b[[:upper:]]\\w+\\s", REG_EXTENDED | REG_NEWLINE},
};

static const char *const Words[] = {"cache", "timeout", "refused", "user",
                                    "Disk",  "index",   "retry",   "of"};

static char Lines[NumLines][MaxLine];

/* `Prose` in ten of the fields are plain words. */
static char *writeField(char *End, unsigned Prose) {
  const char *First = PICK(Words), *Second = PICK(Words);
  unsigned Number = randomBelow(1U << 16);
  if (randomBelow(10) < Prose)
    return End + sprintf(End, " %s", First);
  switch (randomBelow(4)) {
  case 0:
    return End + sprintf(End, " 10.0.%u.%u", Number >> 8, Number & 255);
  case 1:
    return End + sprintf(End, " %s@%s.org", First, Second);
  case 2:
    return End + sprintf(End, " GET /%s/%u", First, Number);
  default:
    return End + sprintf(End, " \"%s %s\"", First, Second);
  }
}

static void writeLog(unsigned Prose) {
  static const char *const Levels[] = {"info", "info", "ERROR", "Warning"};
  for (int I = 0; I != NumLines; ++I) {
    char *End = Lines[I];
    End += sprintf(End, "%02d:%02d %s", I / 60, I % 60, PICK(Levels));
    for (unsigned Left = 2 + randomBelow(8); Left; --Left)
      End = writeField(End, Prose);
  }
}

/* Writes at most 400 characters at depth 1. */
static char *writePattern(char *End, int Depth) {
  static const char *const Atoms[] = {
      "e", "re", ".", "[a-m]", " ", "[^ 0]", "[0-9]", "\\w", "[[:alpha:]]"};
  static const char *const Repeats[] = {"", "", "", "*", "+", "?", "{2,3}"};
  for (unsigned Left = 1 + randomBelow(3); Left; --Left) {
    if (Depth && randomBelow(3) == 0) {
      End = writePattern(stpcpy(End, "("), Depth - 1);
      End = writePattern(stpcpy(End, "|"), Depth - 1);
      End = stpcpy(End, randomBelow(2) ? ")" : ")?");
    } else {
      End = stpcpy(End, PICK(Atoms));
      End = stpcpy(End, PICK(Repeats));
    }
  }
  return End;
}

static void search(const char *Pattern, int Flags, int Step) {
  regex_t Compiled;
  int Problem = regcomp(&Compiled, Pattern, Flags);
  if (Problem) {
    char Message[80];
    regerror(Problem, &Compiled, Message, sizeof Message);
    digest(Message, strlen(Message));
    return;
  }
  for (int I = 0; I < NumLines; I += Step) {
    regmatch_t Groups[MaxGroups] = {{0, 0}};
    if (regexec(&Compiled, Lines[I], MaxGroups, Groups, 0) == 0)
      digest(Groups, sizeof Groups);
  }
  regfree(&Compiled);
}

int main(int Argc, char **Argv) {
  int Training = startWorkload(Argc, Argv);
  writeLog(Training ? 6 : 3);
  for (size_t I = 0; I != COUNT(Patterns); ++I)
    search(Patterns[I].Text, Patterns[I].Flags, 1);
  for (int Round = 0; Round != (Training ? 60 : 90); ++Round) {
    char Pattern[512];
    char *End = writePattern(Pattern, 1);
    if (randomBelow(8) == 0)
      Pattern[randomBelow(End - Pattern)] = "([{\\"[randomBelow(4)];
    search(Pattern, REG_EXTENDED | (Round % 4 ? 0 : REG_ICASE), 8);
  }
  return finishWorkload();
}
