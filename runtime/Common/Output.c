#include "Common/Output.h"
#include "Format/System.h"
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
  else if (!*Output->Pattern)
    (void)snprintf(Output->Pattern, PATH_MAX, "%s%s",
                   program_invocation_short_name, Extension);
  if (!*Output->Folder && !getcwd(Output->Folder, PATH_MAX))
    Output->Folder[0] = '\0';
  errno = SavedError;
}

void __flowkeep_grant_owner(const char *Path, unsigned Rights) {
  struct stat Status;
  if (!statusOf(AT_FDCWD, Path, &Status) && (Status.st_mode & Rights) != Rights)
    chmod(Path, (Status.st_mode & 07777) | Rights);
}

void __flowkeep_make_folders(char *Path) {
  for (char *Slash = Path; *Path && (Slash = strchr(Slash + 1, '/'));) {
    *Slash = '\0';
    if (FLOWKEEP_CALL(mkdirat, AT_FDCWD, Path, 0777) == 0)
      __flowkeep_grant_owner(Path, S_IRWXU);
    *Slash = '/';
  }
}

/* Writes what the text at *At stands for, and steps over that. The escapes are
   those of clang's LLVM_PROFILE_FILE. */
static int expand(const struct FlowKeepOutput *Output, const char **At,
                  char *To, size_t Room) {
  const char *Next = *At + 1;
  unsigned Files = 0;
  while (**At == '%' && *Next >= '0' && *Next <= '9')
    Files = (10 * Files) + (unsigned)(*Next++ - '0');
  if (**At != '%' || !*Next || !strchr(Next == *At + 1 ? "phcm%" : "m", *Next))
    return snprintf(To, Room, "%c", *(*At)++);
  *At = Next + 1;
  struct utsname System;
  switch (*Next) {
  case 'p':
    return snprintf(To, Room, "%d", (int)getpid());
  case 'h':
    return snprintf(To, Room, "%s",
                    uname(&System) ? "unknown" : System.nodename);
  case 'm':
    return snprintf(To, Room, "%llu_%u", (unsigned long long)Output->Signature,
                    Files ? (unsigned)getpid() % Files : 0);
  default:
    /* %c asks for counts that outlive a kill, which they always do. */
    return snprintf(To, Room, "%s", *Next == 'c' ? "" : "%");
  }
}

int __flowkeep_output_path(const struct FlowKeepOutput *Output, char *Path) {
  int Size = *Output->Folder && *Output->Pattern != '/'
                 ? snprintf(Path, PATH_MAX, "%s/", Output->Folder)
                 : 0;
  for (const char *At = Output->Pattern; *At && Size < PATH_MAX;)
    Size += expand(Output, &At, Path + Size, (size_t)(PATH_MAX - Size));
  if (Size >= PATH_MAX - 1)
    return ENAMETOOLONG;
  __flowkeep_make_folders(Path);
  return 0;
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
