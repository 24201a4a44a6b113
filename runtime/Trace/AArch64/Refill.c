/* How a probe on AArch64 calls for a new buffer. */

#include "Trace/Target.h"
#include <sys/auxv.h>

/* Bit 0 is for SVE, and bit 1 for SME. */
__attribute__((used)) static int Features;

__attribute__((constructor(0))) static void askKernel(void) {
  enum { SveBit = 22, SmeBit = 23 };
  Features = (int)((getauxval(AT_HWCAP) >> SveBit & 1) |
                   (getauxval(AT_HWCAP2) >> SmeBit & 1) << 1);
}

__attribute__((constructor(1))) static void start(void) {
  __flowkeep_register_tables();
}

#define VECTORS                                                                \
  "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27," \
  "28,29,30,31"

/* It changes only x16 and x17. While it runs, w19 says which vector registers
   there are: 0 for NEON's, 1 for SVE's with the first-fault register, and 2 for
   those of streaming mode, which libc cannot run in. The hint is `bti c`. */
__asm__(".pushsection .text\n"
        ".arch_extension sve\n"
        ".arch_extension sme\n"
        ".macro flowkeep_core op\n"
        "  .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,18,19\n"
        "  \\op x\\n, [x29, #16 + 8 * \\n]\n"
        "  .endr\n"
        ".endm\n"
        ".macro flowkeep_vectors op\n"
        "  cbnz w19, 1f\n"
        "  .irp n, " VECTORS "\n"
        "  \\op q\\n, [sp, #16 * \\n]\n"
        "  .endr\n"
        "  b 2f\n"
        "1:\n"
        "  .irp n, " VECTORS "\n"
        "  \\op z\\n, [sp, #3 + \\n, mul vl]\n"
        "  .endr\n"
        "  .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
        "  \\op p\\n, [sp, #1 + \\n, mul vl]\n"
        "  .endr\n"
        "2:\n"
        ".endm\n"
        ".balign 4\n"
        ".globl __flowkeep_trace_refill_v1\n"
        ".hidden __flowkeep_trace_refill_v1\n"
        ".type __flowkeep_trace_refill_v1, %function\n"
        "__flowkeep_trace_refill_v1:\n"
        "  .cfi_startproc\n"
        "  hint #34\n"
        "  stp x29, x30, [sp, #-192]!\n"
        "  .cfi_def_cfa_offset 192\n"
        "  .cfi_offset x29, -192\n"
        "  .cfi_offset x30, -184\n"
        "  mov x29, sp\n"
        "  .cfi_def_cfa_register x29\n"
        "  flowkeep_core str\n"
        "  .cfi_offset x19, -24\n"
        "  mrs x0, nzcv\n"
        "  mrs x1, fpsr\n"
        "  stp x0, x1, [x29, #176]\n"
        "  adrp x0, Features\n"
        "  ldr w19, [x0, :lo12:Features]\n"
        "  and w0, w19, #2\n"
        "  and w19, w19, #1\n"
        "  cbz w0, 3f\n"
        "  mrs x0, svcr\n"
        "  tbz w0, #0, 3f\n"
        "  mov w19, #2\n"
        "3:\n"
        "  sub sp, sp, #512\n"
        "  cbz w19, 4f\n"
        "  add sp, sp, #512\n"
        "  addvl sp, sp, #-32\n"
        "  addvl sp, sp, #-3\n"
        "4:\n"
        "  flowkeep_vectors str\n"
        "  tbz w19, #0, 5f\n"
        "  rdffr p0.b\n"
        "  str p0, [sp]\n"
        "5:\n"
        "  tbz w19, #1, 6f\n"
        "  smstop sm\n"
        "6:\n"
        "  adrp x0, :got:__flowkeep_trace_flush\n"
        "  ldr x0, [x0, :got_lo12:__flowkeep_trace_flush]\n"
        "  blr x0\n"
        "  tbz w19, #1, 7f\n"
        "  smstart sm\n"
        "7:\n"
        "  tbz w19, #0, 8f\n"
        "  ldr p0, [sp]\n"
        "  wrffr p0.b\n"
        "8:\n"
        "  flowkeep_vectors ldr\n"
        "  ldp x0, x1, [x29, #176]\n"
        "  msr nzcv, x0\n"
        "  msr fpsr, x1\n"
        "  flowkeep_core ldr\n"
        "  .cfi_restore x19\n"
        "  mov sp, x29\n"
        "  ldp x29, x30, [sp], #192\n"
        "  .cfi_def_cfa sp, 0\n"
        "  .cfi_restore x29\n"
        "  .cfi_restore x30\n"
        "  ret\n"
        "  .cfi_endproc\n"
        ".size __flowkeep_trace_refill_v1, . - __flowkeep_trace_refill_v1\n"
        ".popsection\n");
