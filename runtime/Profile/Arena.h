/* Zeroed memory of this process alone, for path tables. It takes no lock, and
   keeps errno. */

#ifndef FLOWKEEP_RUNTIME_PROFILE_ARENA_H
#define FLOWKEEP_RUNTIME_PROFILE_ARENA_H

#include <stddef.h>

/* From a constructor. LibraryMemory may be null. */
void __flowkeep_open_arena(char *LibraryMemory);

/* Null if there is none. Size is in whole words. */
void *__flowkeep_allocate(size_t Size);

#endif
