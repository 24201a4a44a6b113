#include "Trace/IR/Traced.h"
#include "Instrument/Probes.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace flowkeep {

constexpr StringRef TracedAttribute = "flowkeep-traced";

Expected<TraceFilter> TraceFilter::create(ArrayRef<std::string> Only,
                                          ArrayRef<std::string> Skip) {
  TraceFilter Filter;
  for (auto [Texts, Patterns] :
       {std::pair(Only, &Filter.Only), std::pair(Skip, &Filter.Skip)})
    for (const std::string &Text : Texts) {
      Expected<GlobPattern> Pattern = GlobPattern::create(Text);
      if (!Pattern)
        return createStringError("'" + Text +
                                 "': " + toString(Pattern.takeError()));
      Patterns->push_back(std::move(*Pattern));
    }
  return Filter;
}

bool TraceFilter::accepts(const Function &F) const {
  if (F.isDeclarationForLinker() || F.hasFnAttribute(TracedAttribute) ||
      F.hasFnAttribute(Attribute::Naked) ||
      F.hasFnAttribute(Attribute::NoProfile) || F.isPresplitCoroutine() ||
      findEarlyFunctions(*F.getParent()).contains(&F))
    return false;
  if (Only.empty() && Skip.empty())
    return true;
  std::string Demangled = demangle(F.getName());
  auto Fits = [&](const GlobPattern &Pattern) {
    return Pattern.match(F.getName()) || Pattern.match(Demangled) ||
           Pattern.match(StringRef(Demangled).split('(').first);
  };
  return (Only.empty() || any_of(Only, Fits)) && none_of(Skip, Fits);
}

bool canProbe(const Function &F, const ExclusiveUses &Uses,
              ExclusiveUse Allowed) {
  if (Uses.lookup(&F) <= Allowed)
    return true;
  F.getContext().diagnose(DiagnosticInfoGeneric(
      "flowkeep: function '" + F.getName() +
          "' is not traced: a probe would keep an exclusive store from "
          "succeeding",
      DS_Warning));
  return false;
}

Error checkTraceTarget(const Triple &Target) {
  // A module with no triple is compiled for the host.
  if (Target.empty() || (Target.isOSBinFormatELF() && Target.isArch64Bit() &&
                         Target.isLittleEndian() && !Target.isX32()))
    return Error::success();
  return createStringError("cannot trace for " + Target.str() +
                           ": it takes a 64-bit, little-endian ELF target");
}

TraceSite siteAt(const Function &F, const DILocation *Source) {
  TraceSite Site;
  if (Source) {
    Site.File = Source->getFilename();
    Site.Fields.Line = Source->getLine();
  } else if (const DISubprogram *Whole = F.getSubprogram()) {
    Site.File = Whole->getFilename();
  } else {
    Site.File = F.getParent()->getSourceFileName();
  }
  return Site;
}

std::vector<uint64_t> addSiteTables(Function &F, ArrayRef<TraceGroup> Groups) {
  LLVMContext &Ctx = F.getContext();
  SiteTables Tables = encodeSiteTables(F.getName(), Groups);
  Constant *Bytes =
      ConstantDataArray::getString(Ctx, Tables.Bytes, /*AddNull=*/false);
  auto *Global =
      new GlobalVariable(*F.getParent(), Bytes->getType(), /*isConstant=*/true,
                         GlobalValue::PrivateLinkage, Bytes, "flowkeep.sites");
  Global->setSection(FLOWKEEP_TABLE_SECTION);
  Global->setAlignment(Align(8));
  Global->setComdat(F.getComdat());
  Global->setMetadata(LLVMContext::MD_associated,
                      MDNode::get(Ctx, ValueAsMetadata::get(&F)));
  F.addFnAttr(TracedAttribute);
  return std::move(Tables.Headers);
}

} // namespace flowkeep
