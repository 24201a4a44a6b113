/* For a processor that has only IR probes. Those are ordinary calls. */

#include "Trace/Runtime.h"
#include "Trace/Target.h"

void __flowkeep_trace_refill_v1(void) { __flowkeep_trace_flush(); }

__attribute__((constructor(1))) static void start(void) {
  __flowkeep_register_tables();
}
