/* How a probe on x86-64 calls for a new buffer. */

#include "Trace/Target.h"
#include <cpuid.h>

__attribute__((used)) static int HasXsave;

__attribute__((constructor(0))) static void askProcessor(void) {
  unsigned A = 0, B = 0, C = 0, D = 0;
  HasXsave = __get_cpuid(1, &A, &B, &C, &D) && (C & bit_OSXSAVE);
}

__attribute__((constructor(1))) static void start(void) {
  __flowkeep_register_tables();
}

/* It changes only the flags, and takes a stack of
   any alignment. 0xe7 selects the x87, SSE, AVX and AVX-512 state, which takes
   under 2752 bytes, with a header at 512 that must start as zeros. */
__asm__(".pushsection .text\n"
        ".globl __flowkeep_trace_refill_v1\n"
        ".hidden __flowkeep_trace_refill_v1\n"
        ".type __flowkeep_trace_refill_v1, @function\n"
        "__flowkeep_trace_refill_v1:\n"
        "  .cfi_startproc\n"
        "  push %rbp\n"
        "  .cfi_def_cfa_offset 16\n"
        "  .cfi_offset %rbp, -16\n"
        "  mov %rsp, %rbp\n"
        "  .cfi_def_cfa_register %rbp\n"
        "  .irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n"
        "  push %\\r\n"
        "  .endr\n"
        "  sub $2752, %rsp\n"
        "  and $-64, %rsp\n"
        "  xor %edx, %edx\n"
        "  .irp at, 512, 520, 528, 536, 544, 552, 560, 568\n"
        "  mov %rdx, \\at(%rsp)\n"
        "  .endr\n"
        "  mov $0xe7, %eax\n"
        "  cmpl $0, HasXsave(%rip)\n"
        "  je 1f\n"
        "  xsave64 (%rsp)\n"
        "  emms\n"
        "  call *__flowkeep_trace_flush@GOTPCREL(%rip)\n"
        "  xor %edx, %edx\n"
        "  mov $0xe7, %eax\n"
        "  xrstor64 (%rsp)\n"
        "  jmp 2f\n"
        "1:fxsave64 (%rsp)\n"
        "  emms\n"
        "  call *__flowkeep_trace_flush@GOTPCREL(%rip)\n"
        "  fxrstor64 (%rsp)\n"
        "2:lea -72(%rbp), %rsp\n"
        "  .irp r, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax, rbp\n"
        "  pop %\\r\n"
        "  .endr\n"
        "  .cfi_def_cfa %rsp, 8\n"
        "  ret\n"
        "  .cfi_endproc\n"
        ".size __flowkeep_trace_refill_v1, . - __flowkeep_trace_refill_v1\n"
        ".popsection");
