/* Probes call __flowkeep_trace_advance_v1(), which needs no storage until the
   constructors have run. */

#include "Trace/Target.h"

int __flowkeep_lend_storage(long Bytes) {
  (void)Bytes;
  return 0;
}
