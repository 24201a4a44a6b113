/// \file
/// What the fuzz targets share. `utils/fuzz` runs them.

#ifndef FLOWKEEP_TEST_FUZZ_SUPPORT_H
#define FLOWKEEP_TEST_FUZZ_SUPPORT_H

#include "Verb.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size);
size_t LLVMFuzzerCustomMutator(uint8_t *Data, size_t Size, size_t MaxSize,
                               unsigned Seed);
size_t LLVMFuzzerMutate(uint8_t *Data, size_t Size, size_t MaxSize);
}
// NOLINTEND(readability-identifier-naming)

namespace flowkeep::fuzz {

/// Ends the run with a finding unless \p Holds.
void require(bool Holds, const llvm::Twine &Promise);

/// The path of a file that has \p Bytes, until the next call.
std::string asFile(llvm::StringRef Bytes);
/// The path of a sample in test/Formats/Inputs.
std::string sample(llvm::StringRef Name);
std::unique_ptr<llvm::Module> readSample(llvm::StringRef Name,
                                         llvm::LLVMContext &Ctx);

/// A process can run only one verb, because their options have the same names.
void runVerb(llvm::Expected<Status> (&Verb)(Arguments),
             std::initializer_list<const char *> Args);

/// Gives \p M counts with \p FirstPass, and takes them through passes that use
/// every kind of evidence. That must end in an error, or else in valid IR.
void optimise(llvm::Module &M, llvm::StringRef FirstPass,
              llvm::StringRef Profile);

/// Mutates \p Words, which stay whole words, and grow by at most \p Room bytes.
void mutateWords(std::string &Words, size_t Room);

} // namespace flowkeep::fuzz

#endif
