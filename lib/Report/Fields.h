/// \file
/// Reads JSON that a user may have edited: what is absent or of another type
/// reads as empty.

#ifndef FLOWKEEP_LIB_REPORT_FIELDS_H
#define FLOWKEEP_LIB_REPORT_FIELDS_H

#include "llvm/Support/JSON.h"

namespace flowkeep {

class Fields {
public:
  explicit Fields(const llvm::json::Value *Value)
      : Object(Value ? Value->getAsObject() : nullptr) {}

  explicit operator bool() const { return Object; }
  bool has(llvm::StringRef Key) const {
    return get(Key) && *get(Key) != nullptr;
  }
  bool flag(llvm::StringRef Key) const {
    return get(Key) && get(Key)->getAsBoolean().value_or(false);
  }
  double number(llvm::StringRef Key) const {
    return get(Key) ? get(Key)->getAsNumber().value_or(0) : 0;
  }
  llvm::StringRef text(llvm::StringRef Key) const {
    return get(Key) ? get(Key)->getAsString().value_or("") : "";
  }
  Fields object(llvm::StringRef Key) const { return Fields(get(Key)); }
  std::vector<Fields> list(llvm::StringRef Key) const {
    std::vector<Fields> Items;
    if (const llvm::json::Array *All = Object ? Object->getArray(Key) : nullptr)
      for (const llvm::json::Value &Item : *All)
        Items.emplace_back(&Item);
    return Items;
  }

private:
  const llvm::json::Value *get(llvm::StringRef Key) const {
    return Object ? Object->get(Key) : nullptr;
  }

  const llvm::json::Object *Object;
};

} // namespace flowkeep

#endif
