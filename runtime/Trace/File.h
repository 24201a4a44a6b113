/* The .fktrace of this process. After a failure, which is reported once, or
   after its end, all that is written is dropped. */

#ifndef FLOWKEEP_RUNTIME_TRACE_FILE_H
#define FLOWKEEP_RUNTIME_TRACE_FILE_H

#include "Common/Shelter.h"
#include "Format/TraceFormat.h"

/* The shelter of the thread that is calling the functions below. */
extern const struct FlowKeepShelter *__flowkeep_trace_shelter;

/* Reads the environment, and opens the file. */
void __flowkeep_open_trace(void);
/* In the child of a fork: leaves the parent's file, and starts another when
   there is something to put in it. */
void __flowkeep_fork_trace(void);

/* At exit. What the program has spawned may hold the descriptor for longer. */
void __flowkeep_release_trace(void);

/* How large the contents of the next chunk may be. */
uint64_t __flowkeep_trace_room(void);
void __flowkeep_write_chunk(unsigned Kind, uint32_t Thread,
                            const void *Contents, size_t Bytes);
void __flowkeep_close_trace(struct FlowKeepTraceEnd End);

#endif
