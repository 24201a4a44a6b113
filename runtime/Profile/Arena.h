/* Zeroed memory that is never freed. It takes no lock, and keeps errno. */

#ifndef FLOWKEEP_RUNTIME_PROFILE_ARENA_H
#define FLOWKEEP_RUNTIME_PROFILE_ARENA_H

#include <stddef.h>

/* Null if there is none. Size is in whole words. */
void *__flowkeep_allocate(size_t Size);

#endif
