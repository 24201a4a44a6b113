#include "ProfileData/Merge.h"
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

Expected<SummedProfiles> sumProfiles(ArrayRef<ProfileSource> Sources,
                                     unsigned Kind) {
  SmallVector<StringRef> Used;
  std::vector<RecordFile> Files;
  for (const ProfileSource &Source : Sources) {
    Expected<RecordFile> File = Source.records();
    if (!File)
      return File.takeError();
    if (File->has(Kind)) {
      Used.push_back(Source.path());
      Files.push_back(std::move(*File));
    }
  }
  if (Files.size() < 2)
    return SummedProfiles{join(Used, ""),
                          Files.empty() ? RecordFile() : Files.front()};
  ProfileSum Sum(/*AllowsOtherBuilds=*/true);
  for (auto [Path, File] : zip(Used, Files))
    if (Error E = inFile(Path, Sum.add(File, 1)))
      return E;
  return SummedProfiles{
      join(Used, ", "),
      cantFail(RecordFile::open(MemoryBuffer::getMemBufferCopy(Sum.bytes())))};
}

} // namespace flowkeep
