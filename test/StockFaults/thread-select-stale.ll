; RUN: %status 1 flowkeep audit --strict --run --passes='jump-threading' \
; RUN:   %s %S/Inputs/driver.ll | FileCheck %s
; CHECK: 1. jump-threading:
; CHECK: claims 40.0 : 60.0, true 80.0 : 20.0
; A select keeps its weights when flow is threaded past its block.

declare void @use(i32)

define i32 @f(i32 %x) !prof !0 {
entry:
  %low = icmp ult i32 %x, 50
  br i1 %low, label %side, label %test, !prof !1
side:
  call void @use(i32 0)
  br label %test
test:
  %lower = icmp ult i32 %x, 40
  %bit = trunc i32 %x to i1
  %both = select i1 %lower, i1 %bit, i1 false, !prof !2
  br i1 %both, label %hit, label %done, !prof !3
hit:
  call void @use(i32 1)
  br label %done
done:
  ret i32 0
}

!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 50, i32 50}
!2 = !{!"branch_weights", i32 40, i32 60}
!3 = !{!"branch_weights", i32 20, i32 80}
