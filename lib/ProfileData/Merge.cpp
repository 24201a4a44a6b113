#include "ProfileData/Merge.h"
#include "Format/Index.h"
#include "ProfileData/Codec.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace flowkeep {

ProfileSum::~ProfileSum() { __flowkeep_free_sum(&Sum); }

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
      Own[{Module->Unit.SourcePath, F.Name}].insert(CodeHash(F.CFG));
  }
  // One build may compile a file twice, in two ways.
  for (auto &[Function, Digests] : Own) {
    auto [Known, IsNew] = Forms.try_emplace(Function, Digests);
    if (!std::equal(Known->second.begin(), Known->second.end(), Digests.begin(),
                    Digests.end(), std::mem_fn(&CodeHash::agreesWith)))
      return createStringError(
          "it is from another build than the profiles before it: '" +
          Function.second + "' in " + Function.first + " differs");
  }
  return Error::success();
}

Error sumError(int Failure) {
  if (Failure == EOVERFLOW)
    return createStringError("a count of the sum does not fit in 64 bits");
  if (Failure == EILSEQ)
    return corrupt("a descriptor is malformed");
  return errorCodeToError({Failure, std::generic_category()});
}

Error ProfileSum::add(const RecordFile &File, uint64_t Weight) {
  if (Error E = File.checkAll())
    return E;
  if (Error E = AllowsOtherBuilds ? Error::success() : checkBuild(File))
    return E;
  StringRef Bytes = File.bytes();
  FlowKeepBuffer Weighted{};
  scope_exit Free([&] { __flowkeep_free(&Weighted); });
  if (Weight != 1) {
    if (int Failure =
            __flowkeep_combine(&Weighted, Bytes.begin(), Bytes.size(), Weight))
      return sumError(Failure);
    Bytes = {Weighted.Bytes, Weighted.Size};
  }
  return sumError(__flowkeep_add_to_sum(&Sum, Bytes.begin(), Bytes.size()));
}

Expected<StringRef> ProfileSum::finish() {
  int Failure = __flowkeep_finish_sum(&Sum);
  if (Error E = sumError(Failure ? Failure : __flowkeep_add_index(&Sum.Total)))
    return E;
  return StringRef(Sum.Total.Bytes, Sum.Total.Size);
}

Expected<std::string> finishImage(StringRef Image) {
  ProfileSum Sum(/*AllowsOtherBuilds=*/true);
  if (Error E = sumError(
          __flowkeep_add_to_sum(&Sum.raw(), Image.begin(), Image.size())))
    return E;
  Expected<StringRef> Bytes = Sum.finish();
  if (!Bytes)
    return Bytes.takeError();
  return Bytes->str();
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
