/// \file
/// Our metadata, and `!prof`. The input is a list of edits to that of a sample,
/// since LLVM's parser would refuse most changes to its text.

#include "Support.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Verifier.h"
#include <fuzzer/FuzzedDataProvider.h>

using namespace flowkeep::fuzz;
using namespace llvm;

namespace {

class Vandal {
public:
  Vandal(const uint8_t *Data, size_t Size, Module &M)
      : Input(Data, Size), Ctx(M.getContext()) {
    for (Function &F : M) {
      findAttachments(F);
      for (Instruction &I : instructions(F))
        findAttachments(I);
    }
  }

  void run() {
    while (Input.remaining_bytes()) {
      Attachment &At = Attachments[below(Attachments.size())];
      if (At.Kind == LLVMContext::MD_prof)
        At.Node = reweigh(*At.Node);
      else
        At.Node = below(16) ? edit(*At.Node) : anyNode();
      MDNode *Node = below(32) ? At.Node : nullptr;
      if (auto *F = dyn_cast<Function>(At.Holder))
        F->setMetadata(At.Kind, Node);
      else
        cast<Instruction>(At.Holder)->setMetadata(At.Kind, Node);
    }
  }

private:
  struct Attachment {
    Value *Holder;
    unsigned Kind;
    MDNode *Node;
  };

  template <typename T> void findAttachments(T &Holder) {
    SmallVector<std::pair<unsigned, MDNode *>> All;
    Holder.getAllMetadata(All);
    for (auto [Kind, Node] : All)
      Attachments.push_back({&Holder, Kind, Node});
  }

  size_t below(size_t End) {
    return Input.ConsumeIntegralInRange<size_t>(0, End - 1);
  }
  MDNode *anyNode() { return Attachments[below(Attachments.size())].Node; }

  Metadata *number(unsigned Bits, uint64_t Old) {
    uint64_t N = below(2) ? Old + below(16) - 8
                          : Old ^ Input.ConsumeIntegral<uint64_t>();
    return ConstantAsMetadata::get(
        ConstantInt::get(Ctx, APInt(64, N).zextOrTrunc(Bits)));
  }

  Metadata *text(std::string Old) {
    size_t At = below(Old.size() + 1), Length = below(4);
    return MDString::get(
        Ctx, Old.replace(At, Length, Input.ConsumeRandomLengthString(40)));
  }

  /// Of the same type, and much the same.
  Metadata *vary(Metadata *Old) {
    if (auto *Node = dyn_cast_or_null<MDNode>(Old))
      return edit(*Node);
    if (auto *Text = dyn_cast_or_null<MDString>(Old))
      return text(Text->getString().str());
    if (auto *N = mdconst::dyn_extract_or_null<ConstantInt>(Old))
      return number(N->getBitWidth(), N->getLimitedValue());
    return number(64, 0);
  }

  /// LLVM's own passes trust the form of `!prof`, so only its numbers change.
  MDNode *reweigh(const MDNode &Node) {
    SmallVector<Metadata *> Operands(Node.operands());
    Metadata *&Chosen = Operands[1 + below(Operands.size() - 1)];
    Chosen = vary(Chosen);
    return MDNode::get(Ctx, Operands);
  }

  MDNode *edit(const MDNode &Node) {
    SmallVector<Metadata *> Operands(Node.operands());
    if (Operands.empty() || below(16) == 1)
      Operands.push_back(nullptr);
    Metadata *&Chosen = Operands[below(Operands.size())];
    switch (below(16)) {
    case 1:
      Operands.erase(&Chosen);
      break;
    case 2:
      Chosen = nullptr;
      break;
    case 3:
      Chosen = anyNode();
      break;
    case 4:
      Chosen = text("");
      break;
    case 5:
      Chosen = number(1 + below(128), 0);
      break;
    default:
      Chosen = vary(Chosen);
    }
    return MDNode::get(Ctx, Operands);
  }

  FuzzedDataProvider Input;
  LLVMContext &Ctx;
  std::vector<Attachment> Attachments;
};

} // namespace

int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  LLVMContext Ctx;
  std::unique_ptr<Module> M = readSample("version1-origins.ll", Ctx);
  Vandal(Data, Size, *M).run();
  if (!verifyModule(*M))
    optimise(*M, Size % 2 ? "profile-repair" : "profile-verify<warn>",
             sample("version1-evidence.fkprof"));
  return 0;
}
