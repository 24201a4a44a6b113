; RUN: %status 1 flowkeep audit --strict --run --passes='tailcallelim' \
; RUN:   %s %S/Inputs/driver.ll | FileCheck %s
; CHECK: 1. tailcallelim:
; CHECK: has no weights, true 50.0 : 50.0
; The select that picks the result of the loop gets no weights.

define i32 @f(i32 %x) !prof !0 {
entry:
  %small = icmp ult i32 %x, 50
  br i1 %small, label %base, label %again, !prof !1
base:
  ret i32 %x
again:
  %less = sub i32 %x, 50
  %ignored = call i32 @f(i32 %less)
  ret i32 7
}

!0 = !{!"function_entry_count", i64 150}
!1 = !{!"branch_weights", i32 100, i32 50}
