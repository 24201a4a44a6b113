/* What the runtime needs for each processor. A folder has Refill.c for probes,
   and Storage.c for static programs. */

#ifndef FLOWKEEP_RUNTIME_TRACE_TARGET_H
#define FLOWKEEP_RUNTIME_TRACE_TARGET_H

#pragma GCC visibility push(hidden)

/* Probes call this when the buffer is full, which brings Refill.c into the
   link. For machine probes it must keep the registers. */
void __flowkeep_trace_refill_v1(void);
/* Refill.c calls this from a constructor of priority 1. */
void __flowkeep_register_tables(void);

/* Points the thread pointer at zeros, with Bytes of them on either side, for
   until libc sets it. It may not call libc, or need a relocation. Returns
   whether it did. */
int __flowkeep_lend_storage(long Bytes);

#pragma GCC visibility pop

#endif
