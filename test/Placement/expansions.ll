; Branches that the back end adds fall through to their usual side.
; RUN: llc -load %plugin -flowkeep-place -verify-machineinstrs -mattr=+idivq-to-divl < %s | FileCheck %s

target triple = "x86_64-unknown-linux-gnu"

declare void @use(ptr)

; CHECK-LABEL: divide:
; CHECK:       divl
; CHECK:       ret
; CHECK:       divq
define i64 @divide(i64 %a, i64 %b) !prof !0 {
  %q = udiv i64 %a, %b
  call void @use(ptr null)
  ret i64 %q
}

; CHECK-LABEL: integers:
; CHECK:       ret
; CHECK:       movaps %xmm0
define void @integers(i32 %n, ...) !prof !0 {
  %list = alloca [24 x i8]
  call void @llvm.va_start(ptr %list)
  call void @use(ptr %list)
  ret void
}

; CHECK-LABEL: reals:
; CHECK-NOT:   ret
; CHECK:       movaps %xmm0
define void @reals(i32 %n, ...) !prof !0 {
  %list = alloca [24 x i8]
  call void @llvm.va_start(ptr %list)
  call void @use(ptr %list)
  ret void
}

define void @caller() !prof !0 {
  call void (i32, ...) @integers(i32 1, i32 2)
  call void (i32, ...) @reals(i32 1, double 2.0)
  call void (i32, ...) @reals(i32 1, double 3.0)
  ret void
}

!0 = !{!"function_entry_count", i64 100}
