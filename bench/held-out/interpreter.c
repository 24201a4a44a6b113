/* A stack machine that dispatches by computed goto, as CPython, Lua and Ruby
   do. It assembles and runs the programs of Bytecode.h. */

#include "../corpus/Workload.h"
#include "Bytecode.h"

/* Name and mnemonic. The opcodes from Jump to Call take a label. */
// clang-format off
#define OPCODES(X)                                                             \
  X(Halt, halt) X(PushByte, pushb) X(Push, push) X(Get, get) X(Set, set)       \
  X(Increment, inc) X(Duplicate, dup) X(Drop, drop) X(Swap, swap)              \
  X(Add, add) X(Subtract, sub) X(Multiply, mul) X(Divide, div) X(Modulo, mod)  \
  X(Negate, neg) X(And, and) X(Or, or) X(Xor, xor) X(ShiftLeft, shl)           \
  X(ShiftRight, shr) X(Min, min) X(Max, max) X(Equal, eq) X(Less, lt)          \
  X(Not, not) X(Jump, jmp) X(IfZero, jz) X(IfNotZero, jnz) X(IfEqual, jeq)     \
  X(IfNotEqual, jne) X(IfLess, jlt) X(IfAtMost, jle) X(IfGreater, jgt)         \
  X(IfAtLeast, jge) X(Call, call) X(Return, ret) X(Load, load)                 \
  X(Store, store) X(LoadByte, loadb) X(StoreByte, storeb) X(Fill, fill)        \
  X(Random, random) X(Emit, emit)
// clang-format on

#define AS_ENUMERATOR(Name, Mnemonic) Op##Name,
#define AS_MNEMONIC(Name, Mnemonic) #Mnemonic,
#define AS_TARGET(Name, Mnemonic) &&Do##Name,

enum { OPCODES(AS_ENUMERATOR) NumOpcodes };
enum {
  MaxCode = 1024,
  MaxLabels = 16,
  MaxWord = 16,
  MaxFrames = 64,
  MaxStack = 1024,
  MemorySize = 1 << 16
};

typedef struct {
  uint8_t Code[MaxCode];
  int Size;
  char Labels[MaxLabels][MaxWord];
  int Addresses[MaxLabels];
} Assembly;

typedef struct {
  const uint8_t *ReturnAddress;
  int64_t Locals['z' - 'a' + 1];
} Frame;

static _Noreturn void fail(const char *Message) {
  (void)fprintf(stderr, "interpreter: %s\n", Message);
  exit(1);
}

/* Copies the next word, and returns its length, which is 0 at the end. */
static size_t readWord(const char **Text, char *Word) {
  *Text += strspn(*Text, " ");
  size_t Length = strcspn(*Text, " ");
  if (Length >= MaxWord)
    fail("a word is too long");
  memcpy(Word, *Text, Length);
  Word[Length] = 0;
  *Text += Length;
  return Length;
}

static int *addressOf(Assembly *Out, const char *Label) {
  for (int I = 0; I != MaxLabels; ++I) {
    if (!Out->Labels[I][0])
      memcpy(Out->Labels[I], Label, strlen(Label) + 1);
    if (strcmp(Out->Labels[I], Label) == 0)
      return &Out->Addresses[I];
  }
  fail("too many labels");
}

static int opcodeOf(const char *Word) {
  static const char *const Mnemonics[] = {OPCODES(AS_MNEMONIC)};
  for (int Op = 0; Op != NumOpcodes; ++Op)
    if (strcmp(Mnemonics[Op], Word) == 0)
      return Op;
  fail("unknown opcode");
}

static void append(Assembly *Out, int Op, long Operand, int OperandSize) {
  if (Out->Size + OperandSize >= MaxCode)
    fail("the program is too long");
  Out->Code[Out->Size++] = (uint8_t)Op;
  for (int I = 0; I != OperandSize; ++I)
    Out->Code[Out->Size++] = (uint8_t)(Operand >> (8 * I));
}

/* One pass. Forward jumps are right after the second. */
static void assemble(Assembly *Out, const char *Text) {
  char Word[MaxWord];
  Out->Size = 0;
  for (size_t Length; (Length = readWord(&Text, Word));) {
    if (Word[Length - 1] == ':') {
      Word[Length - 1] = 0;
      *addressOf(Out, Word) = Out->Size;
    } else if (Word[0] >= '0' && Word[0] <= '9') {
      long Value = strtol(Word, NULL, 10);
      append(Out, Value < 256 ? OpPushByte : OpPush, Value,
             Value < 256 ? 1 : 3);
    } else if (Length == 1) {
      append(Out, OpGet, Word[0] - 'a', 1);
    } else if (Word[0] == '=' || Word[0] == '+') {
      append(Out, Word[0] == '=' ? OpSet : OpIncrement, Word[1] - 'a', 1);
    } else {
      int Op = opcodeOf(Word);
      if (Op >= OpJump && Op <= OpCall && readWord(&Text, Word))
        append(Out, Op, *addressOf(Out, Word), 2);
      else
        append(Out, Op, 0, 0);
    }
  }
}

static int64_t checked(int64_t Address) {
  if (Address < 0 || Address >= MemorySize)
    fail("an address is out of range");
  return Address;
}

static int64_t positive(int64_t Value) {
  if (Value <= 0)
    fail("a divisor or a limit is not positive");
  return Value;
}

#define NEXT() goto *Targets[*Next++] // NOLINT(bugprone-macro-parentheses)
#define TARGET() (Code + (Next[0] | (Next[1] << 8)))
#define BINARY(Result)                                                         \
  B = *Top--;                                                                  \
  A = *Top;                                                                    \
  *Top = (int64_t)(Result);                                                    \
  NEXT()
#define BRANCH(Condition)                                                      \
  if (Condition) {                                                             \
    Next = TARGET();                                                           \
    NEXT();                                                                    \
  }                                                                            \
  Next += 2;                                                                   \
  NEXT()
#define COMPARE(Condition)                                                     \
  B = *Top--;                                                                  \
  A = *Top--;                                                                  \
  BRANCH(Condition)

/* The code is trusted to keep its stack balanced. */
static void interpret(const uint8_t *Code, int64_t Argument) {
  static const void *const Targets[] = {OPCODES(AS_TARGET)};
  static int64_t Stack[MaxStack], Words[MemorySize];
  static uint8_t Bytes[MemorySize];
  static Frame Frames[MaxFrames];
  const uint8_t *Next = Code;
  Frame *Current = Frames;
  int64_t *Top = Stack, A, B;
  *++Top = Argument;
  NEXT();

DoHalt:
  return;
DoPushByte:
  *++Top = *Next++;
  NEXT();
DoPush:
  *++Top = Next[0] | (Next[1] << 8) | (Next[2] << 16);
  Next += 3;
  NEXT();
DoGet:
  *++Top = Current->Locals[*Next++];
  NEXT();
DoSet:
  Current->Locals[*Next++] = *Top--;
  NEXT();
DoIncrement:
  ++Current->Locals[*Next++];
  NEXT();
DoDuplicate:
  A = *Top;
  *++Top = A;
  NEXT();
DoDrop:
  --Top;
  NEXT();
DoSwap:
  A = Top[-1];
  Top[-1] = *Top;
  *Top = A;
  NEXT();

DoAdd:
  BINARY((uint64_t)A + (uint64_t)B);
DoSubtract:
  BINARY((uint64_t)A - (uint64_t)B);
DoMultiply:
  BINARY((uint64_t)A * (uint64_t)B);
DoDivide:
  BINARY(A / positive(B));
DoModulo:
  BINARY(A % positive(B));
DoNegate:
  *Top = (int64_t)(0 - (uint64_t)*Top);
  NEXT();
DoAnd:
  BINARY(A & B);
DoOr:
  BINARY(A | B);
DoXor:
  BINARY(A ^ B);
DoShiftLeft:
  BINARY((uint64_t)A << (B & 63));
DoShiftRight:
  BINARY(A >> (B & 63));
DoMin:
  BINARY(A < B ? A : B);
DoMax:
  BINARY(A > B ? A : B);
DoEqual:
  BINARY(A == B);
DoLess:
  BINARY(A < B);
DoNot:
  *Top = !*Top;
  NEXT();

DoJump:
  Next = TARGET();
  NEXT();
DoIfZero:
  BRANCH(*Top-- == 0);
DoIfNotZero:
  BRANCH(*Top-- != 0);
DoIfEqual:
  COMPARE(A == B);
DoIfNotEqual:
  COMPARE(A != B);
DoIfLess:
  COMPARE(A < B);
DoIfAtMost:
  COMPARE(A <= B);
DoIfGreater:
  COMPARE(A > B);
DoIfAtLeast:
  COMPARE(A >= B);
DoCall:
  if (++Current == Frames + MaxFrames || Top > Stack + (MaxStack / 2))
    fail("the stack is full");
  Current->ReturnAddress = Next + 2;
  Next = TARGET();
  NEXT();
DoReturn:
  Next = Current->ReturnAddress;
  --Current;
  NEXT();

DoLoad:
  *Top = Words[checked(*Top)];
  NEXT();
DoStore:
  Words[checked(Top[-1])] = *Top;
  Top -= 2;
  NEXT();
DoLoadByte:
  *Top = Bytes[checked(*Top)];
  NEXT();
DoStoreByte:
  Bytes[checked(Top[-1])] = (uint8_t)*Top;
  Top -= 2;
  NEXT();
DoFill:
  for (A = checked(Top[-2]), B = checked(Top[-1]); A < B; ++A)
    Bytes[A] = (uint8_t)*Top;
  Top -= 3;
  NEXT();
DoRandom:
  *Top = randomBelow((unsigned)positive(*Top));
  NEXT();
DoEmit:
  digest(Top--, sizeof *Top);
  NEXT();
}

int main(int Argc, char **Argv) {
  static const struct {
    const char *Text;
    int TrainingSize, TestSize;
  } Jobs[] = {{Sieve, 30000, 12000},    {Quicksort, 2500, 5000},
              {EditDistance, 150, 90},  {Queens, 8, 9},
              {Histogram, 10000, 4000}, {Mandelbrot, 32, 40}};
  int Training = startWorkload(Argc, Argv);
  for (size_t I = 0; I != sizeof Jobs / sizeof *Jobs; ++I) {
    Assembly Program = {0};
    assemble(&Program, Jobs[I].Text);
    assemble(&Program, Jobs[I].Text);
    interpret(Program.Code, Training ? Jobs[I].TrainingSize : Jobs[I].TestSize);
  }
  return finishWorkload();
}
