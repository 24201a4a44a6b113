#include "Audit/Walk/Library.h"
#include "Audit/Tuning.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace flowkeep {

static LibFunc libraryFunctionOf(const CallBase &Call,
                                 const Evaluator &Machine) {
  LibFunc Which = NotLibFunc;
  return Machine.Library.getLibFunc(Call, Which) ? Which : NotLibFunc;
}

bool KnownCall::covers(const CallBase &Call, const Evaluator &Machine) {
  // These give whatever the world has.
  return Call.getIntrinsicID() ||
         !is_contained(
             {NotLibFunc, LibFunc_fclose, LibFunc_feof, LibFunc_ferror,
              LibFunc_under_IO_getc, LibFunc_fgetc, LibFunc_fgets,
              LibFunc_fopen, LibFunc_fread, LibFunc_fscanf, LibFunc_fseek,
              LibFunc_ftell, LibFunc_getc, LibFunc_getchar, LibFunc_getenv,
              LibFunc_open, LibFunc_read, LibFunc_scanf, LibFunc_write},
             libraryFunctionOf(Call, Machine));
}

std::optional<uint64_t> KnownCall::length(unsigned Argument) {
  Constant *Chosen = Choices.settle(Arguments[Argument], [](const Constant &C) {
    return C.getUniqueInteger().ult(WalkTuning::UsualBytes);
  });
  if (!isDefined(Chosen))
    return std::nullopt;
  return Chosen->getUniqueInteger().getLimitedValue(INT32_MAX);
}

/// For memset, memcpy and memmove.
bool KnownCall::writeBlock() {
  std::optional<uint64_t> Size = length(2);
  if (!Size || !*Size)
    return Size.has_value();
  StepsLeft -= int64_t(*Size);
  std::optional<Address> To =
      Contents.locate(Arguments[0], *Size, Align(), /*ToWrite=*/true);
  if (!To || StepsLeft < 0)
    return false;
  if (isa<AnyMemSetInst>(Call)) {
    for (uint64_t Index : seq(*Size))
      Contents.store({To->Object, To->Offset + Index}, Machine.ByteType,
                     Arguments[1]);
    return true;
  }
  std::optional<Address> From =
      Contents.locate(Arguments[1], *Size, Align(), /*ToWrite=*/false);
  if (From)
    Contents.copy(*To, *From, *Size);
  return From.has_value();
}

/// Gives the length of one string, or the order of two.
std::optional<WalkValue> KnownCall::scan(unsigned NumStrings, uint64_t Limit,
                                         bool EndsAtZero) {
  SmallVector<Address, 2> Starts;
  for (WalkValue Pointer : Arguments.take_front(NumStrings))
    if (std::optional<Address> At =
            Contents.locate(Pointer, 1, Align(), /*ToWrite=*/false))
      Starts.push_back(*At);
    else
      return std::nullopt;
  Constant *Zero = ConstantInt::get(Machine.ByteType, 0);
  for (uint64_t Index = 0; Index != Limit; ++Index) {
    // Bytes that are still open are likely to end the string, or to agree.
    SmallVector<Constant *, 3> Bytes{Zero};
    for (Address At : reverse(Starts)) {
      Bytes.push_back(Choices.settle(
          Contents.load({At.Object, At.Offset + Index}, Machine.ByteType),
          nullptr, Bytes.back()));
      if (!isDefined(Bytes.back()) || --StepsLeft < 0)
        return std::nullopt;
    }
    if (Bytes[1] != Bytes.back())
      return ConstantInt::getSigned(
          Call.getType(),
          int64_t(Bytes.back()->getUniqueInteger().getZExtValue() -
                  Bytes[1]->getUniqueInteger().getZExtValue()));
    if (EndsAtZero && Bytes[1] == Zero)
      return ConstantInt::get(Call.getType(), NumStrings == 1 ? Index : 0);
  }
  return Constant::getNullValue(Call.getType());
}

std::optional<WalkValue> KnownCall::runOpaque() {
  if (canConstantFoldCallTo(&Call, Call.getCalledFunction()))
    return Choices.apply(Call, Arguments);
  for (auto [Index, Argument] : enumerate(Arguments))
    if (Call.getArgOperand(Index)->getType()->isPointerTy() &&
        !Call.onlyReadsMemory() && !Call.onlyReadsMemory(Index))
      Contents.obscure(Argument);
  return WalkValue();
}

std::optional<WalkValue> KnownCall::runIntrinsic() {
  if (isa<AnyMemIntrinsic>(Call))
    return writeBlock() ? std::optional(WalkValue()) : std::nullopt;
  switch (Call.getIntrinsicID()) {
  case Intrinsic::assume:
  case Intrinsic::experimental_guard: {
    Constant *Holds = Choices.settle(
        Arguments[0], [](const Constant &C) { return C.isOneValue(); });
    // The bundles of an assumption state facts that are not checked here.
    if (!Holds || !Holds->isOneValue() ||
        (isa<AssumeInst>(Call) && Call.hasOperandBundles()))
      return std::nullopt;
    return WalkValue();
  }
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
  case Intrinsic::launder_invariant_group:
  case Intrinsic::strip_invariant_group:
  case Intrinsic::threadlocal_address:
    return Arguments[0];
  case Intrinsic::is_constant:
    return WalkValue();
  default:
    return cast<IntrinsicInst>(Call).isAssumeLikeIntrinsic() ? WalkValue()
                                                             : runOpaque();
  }
}

std::optional<WalkValue> KnownCall::run() {
  if (Call.getIntrinsicID())
    return runIntrinsic();
  switch (LibFunc Which = libraryFunctionOf(Call, Machine)) {
  case LibFunc_calloc:
  case LibFunc_malloc:
  case LibFunc_Znam:
  case LibFunc_Znwm: {
    std::optional<uint64_t> Size = length(0),
                            Times = Which == LibFunc_calloc ? length(1) : 1;
    if (!Size || !Times)
      return std::nullopt;
    return Contents.allocate(*Size * *Times, Which == LibFunc_calloc)
        .as(Machine.heldType(Call.getType()));
  }
  case LibFunc_strlen:
  case LibFunc_strcmp:
    return scan(Arguments.size(), UINT64_MAX, /*EndsAtZero=*/true);
  case LibFunc_bcmp:
  case LibFunc_memcmp:
  case LibFunc_strncmp:
    if (std::optional<uint64_t> Limit = length(2))
      return scan(2, *Limit, Which == LibFunc_strncmp);
    return std::nullopt;
  case LibFunc_fprintf:
  case LibFunc_fputs:
  case LibFunc_fwrite:
  case LibFunc_printf:
  case LibFunc_puts:
    return WalkValue();
  default:
    return runOpaque();
  }
}

} // namespace flowkeep
