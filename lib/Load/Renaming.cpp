#include "Load/Renaming.h"
#include "Profile/Measured.h"
#include "Profile/Signatures.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Module.h"
#include "llvm/ProfileData/SymbolRemappingReader.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace flowkeep {

/// The names in the modules that are like \p Unit, or without it in all.
static Expected<std::vector<std::string>> readNames(const ProfileIndex &Index,
                                                    const UnitName *Unit) {
  Expected<RecordFile> Modules = Index.selectKind(FlowKeepEdgeRecord);
  if (!Modules)
    return Modules.takeError();
  std::vector<std::string> Names;
  for (const Record &R : Modules->records()) {
    Expected<UnitName> Own = readUnitName(R);
    if (!Own)
      return Own.takeError();
    if (Unit && !Unit->likeness(*Own))
      continue;
    Expected<StringRef> Bytes = R.descriptor();
    Expected<Descriptor> Module =
        Bytes ? Descriptor::decode(*Bytes) : Bytes.takeError();
    if (!Module)
      return Module.takeError();
    for (CounterPlan &F : Module->Functions)
      Names.push_back(std::move(F.Name));
  }
  return Names;
}

/// `-funique-internal-linkage-names` adds a hash of the source's path, and
/// mangles the names of C. A specialised copy has a number.
static std::string withoutSuffixes(StringRef Name, bool IsC) {
  constexpr StringRef Specialised = ".specialized.", Unique = ".__uniq.";
  StringRef Stem = Name.split(Specialised).first.split(Unique).first;
  std::string Plain = Stem.str();
  if (IsC && Name.contains(Unique))
    Plain = StringRef(demangle(Stem)).split('(').first;
  return Name.contains(Specialised) ? Plain + Specialised.str() : Plain;
}

static Error readRemapping(StringRef Path, SymbolRemappingReader &Reader,
                           StringSaver &Texts) {
  auto File = MemoryBuffer::getFile(Path);
  if (!File)
    return createFileError(Path, File.getError());
  return Reader.read(
      *MemoryBuffer::getMemBuffer(Texts.save((*File)->getBuffer()), Path));
}

Expected<MeasuredProfile> readRenamedPart(const Module &M,
                                          const ProfileIndex &Index,
                                          StringRef RemappingFile) {
  // The reader refers to every text that it is given.
  BumpPtrAllocator Memory;
  StringSaver Texts(Memory);
  SymbolRemappingReader Remapping;
  bool IsRemapped = !RemappingFile.empty();
  if (Error E = IsRemapped ? readRemapping(RemappingFile, Remapping, Texts)
                           : Error::success())
    return E;
  Expected<MeasuredProfile> Part = readPartFor(M, Index, /*Late=*/false);
  if (!Part)
    return Part;
  SmallVector<const Function *> Absent;
  for (const Function &F : M)
    if (!F.isDeclaration() && (IsRemapped || F.hasLocalLinkage()) &&
        Part->named(F.getName()).empty())
      Absent.push_back(&F);
  if (Absent.empty())
    return Part;

  UnitName Unit = unitNameOf(M);
  Expected<std::vector<std::string>> Names =
      readNames(Index, IsRemapped ? nullptr : &Unit);
  if (!Names)
    return Names.takeError();
  bool IsC = StringRef(Unit.SourcePath).ends_with(".c");
  auto KeyOf = [&](StringRef Name) {
    std::string Plain = withoutSuffixes(Name, IsC);
    auto [Stem, Suffix] = StringRef(Plain).split('.');
    SymbolRemappingReader::Key Key =
        IsRemapped ? Remapping.insert(Texts.save(Stem)) : 0;
    return Key ? std::to_string(Key) + " " + Suffix.str() : Plain;
  };
  StringMap<SmallSetVector<StringRef, 1>> Spare;
  for (StringRef Name : reverse(*Names))
    if (const Function *F = M.getFunction(Name); !F || F->isDeclaration())
      Spare[KeyOf(Name)].insert(Name);

  std::vector<StringRef> Wanted = definedNames(M);
  StringMap<std::string> OldNames;
  for (const Function *F : Absent)
    if (auto &Left = Spare[KeyOf(F->getName())]; !Left.empty())
      OldNames[F->getName()] = Wanted.emplace_back(Left.pop_back_val());
  if (OldNames.empty())
    return Part;
  Expected<RecordFile> Records = Index.select(Wanted);
  Part = Records ? MeasuredProfile::read(std::move(*Records))
                 : Records.takeError();
  if (Part)
    Part->OldNames = std::move(OldNames);
  return Part;
}

} // namespace flowkeep
