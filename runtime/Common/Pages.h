/* Zeroed memory for where none of the program's code may run. The program may
   have its own mmap(), which may be counted, or not yet be ready. */

#ifndef FLOWKEEP_RUNTIME_COMMON_PAGES_H
#define FLOWKEEP_RUNTIME_COMMON_PAGES_H

#include <stddef.h>

/* Returns null if there is no memory. It keeps errno. */
void *__flowkeep_map(size_t Size);

#endif
