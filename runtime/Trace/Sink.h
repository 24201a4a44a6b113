/* Where groups go from the buffers: to the program's handler, or else into the
   file. One thread calls these at a time. */

#ifndef FLOWKEEP_RUNTIME_TRACE_SINK_H
#define FLOWKEEP_RUNTIME_TRACE_SINK_H

#include "Format/TraceFormat.h"

void __flowkeep_open_sink(void);
/* In the child of a fork. */
void __flowkeep_fork_sink(void);
void __flowkeep_close_sink(void);

/* While it is off, groups are dropped. */
void __flowkeep_switch_sink(int IsOn);
void __flowkeep_count_lost(uint64_t Groups);

/* Takes groups from Start, up to the first that is unfinished or starts at or
   past End. Returns where that one is. */
const uint64_t *__flowkeep_sink(const uint64_t *Start, const uint64_t *End,
                                uint32_t Thread);

#endif
