/// \file
/// opt -passes=trace-gen app.bc -o traced.bc
/// clang traced.bc libflowkeep_trace.a -o app
///
/// Records every memory access of the IR. The accesses between two calls share
/// a probe, which follows the last of them.

#ifndef FLOWKEEP_LIB_TRACE_IR_TRACEGEN_H
#define FLOWKEEP_LIB_TRACE_IR_TRACEGEN_H

#include "Trace/IR/Traced.h"

namespace llvm {
class Module;
} // namespace llvm

namespace flowkeep {

struct TraceGenOptions {
  TraceFilter Filter;
  bool Values = false;
};

llvm::Error traceModule(llvm::Module &M, const TraceGenOptions &Options);

} // namespace flowkeep

#endif
