/* A static libc runs ifunc resolvers, and the program's own memcpy(), before it
   has a thread pointer, and they may call traced code. So `flowkeep cc` links
   this in front of libc's start, to lend them storage until then. Nothing here
   may call libc, or need a relocation. */

#include "Trace/Runtime.h"
#include "Trace/Target.h"
#include <link.h>

#pragma GCC visibility push(hidden)
// NOLINTBEGIN(readability-identifier-naming)
int __real___libc_start_main(void *Main, int Argc, char **Argv, void *Init,
                             void *Fini, void *LoaderFini, void *StackEnd);
// NOLINTEND(readability-identifier-naming)
extern const ElfW(Ehdr) OwnHeader __asm__("__ehdr_start");
#pragma GCC visibility pop

/* The variables lie on one side of the thread pointer, and libc's own data on
   the other. */
static void lendStorage(void) {
  enum { LibcBytes = 4096 };
  const ElfW(Phdr) *Segments =
      (const void *)((const char *)&OwnHeader + OwnHeader.e_phoff);
  long Bytes = LibcBytes;
  for (unsigned I = 0; I != OwnHeader.e_phnum; ++I)
    if (Segments[I].p_type == PT_TLS)
      Bytes += (long)(Segments[I].p_memsz + Segments[I].p_align + LibcBytes) &
               -LibcBytes;
  if (__flowkeep_lend_storage(Bytes))
    __flowkeep_trace_idle();
}

// NOLINTNEXTLINE(readability-identifier-naming)
int __wrap___libc_start_main(void *Main, int Argc, char **Argv, void *Init,
                             void *Fini, void *LoaderFini, void *StackEnd) {
  lendStorage();
  return __real___libc_start_main(Main, Argc, Argv, Init, Fini, LoaderFini,
                                  StackEnd);
}
