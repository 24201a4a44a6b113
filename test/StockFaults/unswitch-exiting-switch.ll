; RUN: %status 1 flowkeep audit --strict --run --passes='loop-mssa(simple-loop-unswitch)' \
; RUN:   %s %S/Inputs/driver.ll | FileCheck %s
; CHECK: 1. simple-loop-unswitch:
; CHECK: claims 10.0 : 90.0, true 50.0 : 50.0
; The case that stays in the loop was counted once per trip, and keeps that
; weight in front of the loop.

declare void @use(i32)

define i32 @f(i32 %x) !prof !0 {
entry:
  %kind = urem i32 %x, 2
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  switch i32 %kind, label %leave [ i32 0, label %latch ], !prof !1
latch:
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 9
  br i1 %more, label %loop, label %done, !prof !2
leave:
  ret i32 1
done:
  ret i32 0
}

!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 50, i32 450}
!2 = !{!"branch_weights", i32 400, i32 50}
