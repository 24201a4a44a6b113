/// \file
/// Runs one of LLVM's loaders on a profile that is already in memory.

#ifndef FLOWKEEP_LIB_TRANSFORMS_LOAD_STOCKLOADER_H
#define FLOWKEEP_LIB_TRANSFORMS_LOAD_STOCKLOADER_H

#include "Transforms/Load/ProfileLoad.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace flowkeep {

/// The name under which fileSystemOf() offers the profile.
constexpr llvm::StringRef MemoryFile = "/profile";

/// \p Bytes must outlive the result.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
fileSystemOf(llvm::StringRef Bytes);

/// Calls \p Load, and holds back LLVM's messages about the profile. Returns the
/// first error, or else the warnings.
llvm::Expected<Warnings> collectMessages(llvm::LLVMContext &Ctx,
                                         llvm::function_ref<void()> Load);

} // namespace flowkeep

#endif
