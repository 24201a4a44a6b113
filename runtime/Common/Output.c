#include "Common/Output.h"
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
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

int __flowkeep_write(const struct FlowKeepShelter *Shelter, int Descriptor,
                     const char *Bytes, size_t Size) {
  struct FlowKeepWait Wait = {0};
  int Error = 0;
  while (Size && !Error) {
    const ssize_t Written = write(Descriptor, Bytes, Size);
    if (Written > 0) {
      Bytes += Written;
      Size -= (size_t)Written;
      Wait.Milliseconds = 0;
    } else if (Written < 0 && (errno == EAGAIN || errno == EINTR)) {
      Error = __flowkeep_wait(Shelter, &Wait, Descriptor);
    } else {
      Error = Written ? errno : EIO;
    }
  }
  return Error;
}

const char *__flowkeep_describe(int Error) {
  if (Error == ETIMEDOUT)
    return "nobody is reading the pipe";
#ifdef __GLIBC__
  /* strerror() translates, for which it locks the locale and allocates. */
  const char *Text = strerrordesc_np(Error);
  return Text ? Text : "unknown error";
#else
  return strerror(Error);
#endif
}

void __flowkeep_complain(const char *Path, const char *What,
                         const char *Detail) {
  enum { Milliseconds = 200, NumParts = 6 };
  const char *Parts[NumParts] = {"flowkeep: ", Path, ": ", What, Detail, "\n"};
  struct iovec Line[NumParts];
  for (int I = 0; I != NumParts; ++I)
    Line[I] = (struct iovec){(void *)Parts[I], strlen(Parts[I])};
  if (poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, Milliseconds) == 0)
    return;
  ssize_t Written = writev(STDERR_FILENO, Line, NumParts);
  (void)Written;
}
