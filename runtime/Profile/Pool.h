/* The memory of nodes, value tables and deposits. It is one range, so that it
   can lie in a side file, and so that processes which share that file agree on
   every pointer. Allocating takes no lock, and keeps errno. */

#ifndef FLOWKEEP_RUNTIME_PROFILE_POOL_H
#define FLOWKEEP_RUNTIME_PROFILE_POOL_H

#include "Format/Counters.h"

struct FlowKeepPool {
  char *Start;
  size_t Size;
};

/* From a constructor. The pool is empty if nothing needs one. */
struct FlowKeepPool __flowkeep_open_pool(const struct FlowKeepUnit *Units,
                                         char *LibraryMemory,
                                         int TakesDeposits);

/* Each returns zeros, or null. Only what is urgent gets the last quarter. */
void *__flowkeep_allocate_node(size_t Size, int IsUrgent);
void *__flowkeep_allocate_values(size_t Size, int IsUrgent);
/* From the pool of any copy of the runtime, and outside its budgets. */
void *__flowkeep_allocate_in(struct FlowKeepPool From, size_t Size);

/* Has the system find room for these pages now, since on a full disk a later
   write to them would raise SIGBUS. Returns whether it did. */
int __flowkeep_populate(char *Start, size_t Size);

/* Copy has the pool's size, and is all zeros. Each returns whether it could be
   written. The first copies everything. The second copies only which parts are
   in use, and makes room for those. */
int __flowkeep_copy_pool(char *Copy);
int __flowkeep_copy_pool_use(char *Copy);

#endif
