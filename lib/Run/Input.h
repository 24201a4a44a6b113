/// \file
/// Reads the modules and profiles that the user names.

#ifndef FLOWKEEP_LIB_RUN_INPUT_H
#define FLOWKEEP_LIB_RUN_INPUT_H

#include "ProfileData/ProfileFile.h"
#include "llvm/Support/JSON.h"

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace flowkeep {

/// Opens what may be a profile or a module. It may come through a pipe.
llvm::Expected<ProfileFile> openInput(llvm::StringRef Path);
/// Whether \p File starts as a profile does, or is named like one.
bool isProfile(const ProfileFile &File);

llvm::Expected<llvm::json::Value> readJSON(const ProfileFile &File);

/// Reads bitcode or text IR, and verifies it.
llvm::Expected<std::unique_ptr<llvm::Module>>
readModule(llvm::StringRef Path, llvm::LLVMContext &Ctx);
llvm::Expected<std::unique_ptr<llvm::Module>>
readModule(const ProfileFile &File, llvm::LLVMContext &Ctx);

/// \p Paths, with each folder replaced by the `.ll` files under it, in order.
llvm::Expected<std::vector<std::string>>
findModules(llvm::ArrayRef<std::string> Paths);

/// Gives \p M the counts of a profile, as profile-load does.
llvm::Error loadProfileInto(llvm::Module &M, const ProfileSource &Source);

} // namespace flowkeep

#endif
