/// \file
/// Copies a few functions into a module of their own, at a cost that does not
/// depend on the size of the rest.

#ifndef FLOWKEEP_LIB_AUDIT_EXTRACT_H
#define FLOWKEEP_LIB_AUDIT_EXTRACT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <memory>
#include <optional>
#include <string>

namespace llvm {
class Function;
class GlobalValue;
class Module;
} // namespace llvm

namespace flowkeep {

/// For each definition that the copies refer to, \p DeclareAs gives the name to
/// declare it by, or nothing to have it copied too. The copies have no debug
/// information and no comdat, and come first in the order of \p Roots.
std::unique_ptr<llvm::Module> extractFunctions(
    llvm::ArrayRef<llvm::Function *> Roots,
    llvm::function_ref<std::optional<std::string>(llvm::GlobalValue &)>
        DeclareAs);

std::string toBitcode(const llvm::Module &M);

} // namespace flowkeep

#endif
