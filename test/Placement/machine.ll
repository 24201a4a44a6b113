; The order reaches the object, though LLVM's own is another.
; RUN: flowkeep opt -passes=profile-load,block-placement %s -o %t.bc
; DEFINE: %{llc} = llc -load %plugin -verify-machineinstrs -filetype=obj
; DEFINE: %{marks} = llvm-objdump -d --no-print-imm-hex - | FileCheck %s
; RUN: %{llc} %t.bc -o - | %{marks}
; RUN: %{llc} -mtriple=aarch64-linux-gnu %t.bc -o - | %{marks}
; RUN: %{llc} -pass-remarks=block-placement %t.bc -o %t.o 2>&1 | FileCheck %s --check-prefix=REMARK

; No other order of these blocks takes so few jumps.
; CHECK: {{[$#]}}100
; CHECK: {{[$#]}}101
; CHECK: {{[$#]}}103
; CHECK: {{[$#]}}104
; CHECK: {{[$#]}}102
; REMARK: taken jumps 93 -> 82, and no order has under 82

; In llc it takes block-placement to ask for it, and a flag turns it off.
; RUN: llc -filetype=obj %s -o %t.stock.o && %{llc} %s -o - | cmp - %t.stock.o
; RUN: llc -filetype=obj %t.bc -o %t.stock.o && %{llc} -flowkeep-place=false %t.bc -o - | cmp - %t.stock.o
; RUN: not cmp -s %t.o %t.stock.o

target triple = "x86_64-unknown-linux-gnu"

@mark = external dso_local global i32

define void @f(i1 %c0, i1 %c1, i1 %c2) !prof !0 {
b0:
  store volatile i32 100, ptr @mark
  call void asm sideeffect "", ""() convergent
  br i1 %c0, label %b1, label %b4, !prof !1
b1:
  store volatile i32 101, ptr @mark
  call void asm sideeffect "", ""() convergent
  br i1 %c1, label %b3, label %b2, !prof !2
b2:
  store volatile i32 102, ptr @mark
  call void asm sideeffect "", ""() convergent
  br i1 %c2, label %b3, label %b4, !prof !3
b3:
  store volatile i32 103, ptr @mark
  call void asm sideeffect "", ""() convergent
  br label %b4
b4:
  store volatile i32 104, ptr @mark
  call void asm sideeffect "", ""() convergent
  ret void
}

!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 40, i32 60}
!2 = !{!"branch_weights", i32 28, i32 12}
!3 = !{!"branch_weights", i32 4, i32 8}
