#include "Output.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

void __flowkeep_choose_output(struct FlowKeepOutput *Output,
                              const char *Variable, const char *Extension) {
  int SavedError = errno;
  const char *Chosen = secure_getenv(Variable);
  if (Chosen && *Chosen)
    (void)snprintf(Output->Pattern, PATH_MAX, "%s", Chosen);
  else
    (void)snprintf(Output->Pattern, PATH_MAX, "%s%s",
                   program_invocation_short_name, Extension);
  if (Output->Pattern[0] == '/' || !getcwd(Output->Folder, PATH_MAX))
    Output->Folder[0] = '\0';
  errno = SavedError;
}

int __flowkeep_output_path(const struct FlowKeepOutput *Output, char *Path) {
  int Size = snprintf(Path, PATH_MAX, "%s%s", Output->Folder,
                      *Output->Folder ? "/" : "");
  for (const char *At = Output->Pattern; *At && Size < PATH_MAX; ++At) {
    char *End = Path + Size;
    size_t Room = (size_t)(PATH_MAX - Size);
    int Escape = *At == '%' && At[1] && strchr("ph%", At[1]) ? *++At : 0;
    struct utsname System;
    if (*At == '/' && Size)
      mkdir(Path, 0777);
    if (Escape == 'p')
      Size += snprintf(End, Room, "%d", (int)getpid());
    else if (Escape == 'h')
      Size += snprintf(End, Room, "%s",
                       uname(&System) ? "unknown" : System.nodename);
    else
      Size += snprintf(End, Room, "%c", *At);
  }
  return Size < PATH_MAX - 1 ? 0 : ENAMETOOLONG;
}

void __flowkeep_take_shelter(struct FlowKeepShelter *Shelter) {
  sigset_t All;
  sigfillset(&All);
  Shelter->Error = errno;
  pthread_sigmask(SIG_BLOCK, &All, &Shelter->Mask);
  sigpending(&Shelter->Pending);
}

void __flowkeep_leave_shelter(const struct FlowKeepShelter *Shelter) {
  static const int Ours[] = {SIGXFSZ, SIGPIPE};
  static const struct timespec Now = {0};
  for (size_t I = 0; I != sizeof Ours / sizeof *Ours; ++I) {
    sigset_t One;
    sigemptyset(&One);
    sigaddset(&One, Ours[I]);
    if (!sigismember(&Shelter->Pending, Ours[I]))
      sigtimedwait(&One, NULL, &Now);
  }
  pthread_sigmask(SIG_SETMASK, &Shelter->Mask, NULL);
  errno = Shelter->Error;
}

void __flowkeep_complain(const char *Path, const char *What,
                         const char *Detail) {
  char Line[(2 * PATH_MAX) + 200];
  (void)snprintf(Line, sizeof Line, "flowkeep: %s: %s%s\n", Path, What, Detail);
  ssize_t Written = write(STDERR_FILENO, Line, strlen(Line));
  (void)Written;
}
