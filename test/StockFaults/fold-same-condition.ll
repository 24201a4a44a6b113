; RUN: %status 1 flowkeep audit --strict --run --passes='simplifycfg' \
; RUN:   %s %S/Inputs/driver.ll | FileCheck %s
; CHECK: 1. simplifycfg:
; CHECK: claims 64.4 : 35.6, true 20.0 : 80.0
; A test is folded into one of its predecessors, with the odds that it had from
; all of them.

declare void @use(i32)

define i32 @f(i32 %x) !prof !0 {
entry:
  %low = icmp ult i32 %x, 50
  br i1 %low, label %first, label %side, !prof !1
side:
  call void @use(i32 0)
  br label %second
first:
  %lower = icmp ult i32 %x, 10
  br i1 %lower, label %hit, label %second, !prof !2
second:
  %high = icmp ugt i32 %x, 49
  br i1 %high, label %hit, label %done, !prof !3
hit:
  call void @use(i32 1)
  br label %done
done:
  ret i32 0
}

!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 50, i32 50}
!2 = !{!"branch_weights", i32 10, i32 40}
!3 = !{!"branch_weights", i32 50, i32 40}
