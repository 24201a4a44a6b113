#include "ProfileData/Merge.h"
#include "Format/Index.h"
#include "ProfileData/Codec.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace flowkeep {

ProfileSum::~ProfileSum() { __flowkeep_free(&Sum); }

Error ProfileSum::checkBuild(const RecordFile &File) {
  decltype(Forms) Own;
  for (const Record &R : File.records()) {
    if (R.Header.Kind != FlowKeepEdgeRecord)
      continue;
    Expected<StringRef> Bytes = R.descriptor();
    Expected<Descriptor> Module =
        Bytes ? Descriptor::decode(*Bytes) : Bytes.takeError();
    if (!Module)
      return Module.takeError();
    for (const CounterPlan &F : Module->Functions)
      Own[{Module->Unit.SourcePath, F.Name}].insert(F.CFG.digest());
  }
  // One build may compile a file twice, in two ways.
  for (auto &[Function, Digests] : Own) {
    auto [Known, IsNew] = Forms.try_emplace(Function, Digests);
    if (Known->second != Digests && !AllowsOtherBuilds)
      return createStringError(
          "it is from another build than the profiles before it: '" +
          Function.second + "' in " + Function.first + " differs");
  }
  return Error::success();
}

Error ProfileSum::add(const RecordFile &File, uint64_t Weight) {
  for (const Record &R : File.records())
    if (Error E = R.checkAll())
      return E;
  if (Error E = checkBuild(File))
    return E;
  int Failure = __flowkeep_combine(&Sum, File.bytes().begin(),
                                   File.bytes().size(), Weight);
  if (Failure == EOVERFLOW)
    return createStringError("with it, a count does not fit in 64 bits");
  return errorCodeToError({Failure, std::generic_category()});
}

Expected<StringRef> ProfileSum::finish() {
  int Failure = __flowkeep_add_index(&Sum);
  if (Failure == EILSEQ)
    return corrupt("a descriptor is malformed");
  if (Failure)
    return errorCodeToError({Failure, std::generic_category()});
  return StringRef(Sum.Bytes, Sum.Size);
}

Expected<SummedProfiles> sumProfiles(ArrayRef<ProfileSource> Sources,
                                     unsigned Kind) {
  SummedProfiles Result;
  SmallVector<ProfileSource> Used;
  for (const ProfileSource &Source : Sources) {
    Expected<ProfileIndex> Index = Source.index();
    if (!Index)
      return Index.takeError();
    if (!Index->has(Kind))
      continue;
    Result.Names += ((Used.empty() ? "" : ", ") + Source.path()).str();
    Result.Index = std::move(*Index);
    Used.push_back(Source);
  }
  if (Used.size() < 2)
    return Result;
  ProfileSum Sum(/*AllowsOtherBuilds=*/true);
  for (const ProfileSource &Source : Used) {
    Expected<RecordFile> File = Source.records();
    if (Error E =
            File ? inFile(Source.path(), Sum.add(*File, 1)) : File.takeError())
      return E;
  }
  Expected<StringRef> Bytes = inFile(Result.Names, Sum.finish());
  if (!Bytes)
    return Bytes.takeError();
  Result.Index =
      cantFail(ProfileIndex::open(MemoryBuffer::getMemBufferCopy(*Bytes)));
  return Result;
}

} // namespace flowkeep
