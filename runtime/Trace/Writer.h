/* Tells a process from every other, in a way that an exec does not change. */

#ifndef FLOWKEEP_RUNTIME_TRACE_WRITER_H
#define FLOWKEEP_RUNTIME_TRACE_WRITER_H

#include "Format/TraceFormat.h"

/* All zeros if there is no such process, or it has ended. */
struct FlowKeepTraceWriter __flowkeep_identify(uint64_t Process);

/* Whether Path is an unfinished trace of a process that still runs. */
int __flowkeep_has_live_writer(const char *Path);

#endif
