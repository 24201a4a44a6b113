/// \file
/// Reads the job of a distributed ThinLTO back end as clang itself would.

#ifndef FLOWKEEP_LIB_RUN_COMPILE_BACKENDCONFIG_H
#define FLOWKEEP_LIB_RUN_COMPILE_BACKENDCONFIG_H

#include "Run/Compile/Job.h"
#include "llvm/LTO/Config.h"

namespace flowkeep {

/// Gives \p Conf all that bears on the optimiser in the `-cc1` job \p Backend,
/// and sets this process's LLVM options to the job's. Call it only once.
llvm::Error configureBackend(const Job &Backend, llvm::lto::Config &Conf);

} // namespace flowkeep

#endif
