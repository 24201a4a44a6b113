; RUN: %status 1 flowkeep audit --strict --run --passes='loop-mssa(simple-loop-unswitch<nontrivial>)' \
; RUN:   %s %S/Inputs/driver.ll | FileCheck %s
; CHECK: 1. simple-loop-unswitch:
; CHECK: claims 90.0 : 10.0, true 10.0 : 90.0
; The test that moves out of the loop keeps the weights that it had per trip.

declare void @use(i32)

define i32 @f(i32 %x) !prof !0 {
entry:
  %long = icmp ult i32 %x, 10
  %trips = select i1 %long, i32 81, i32 1, !prof !1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %long, label %call, label %latch, !prof !2
call:
  call void @use(i32 %i)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %trips
  br i1 %more, label %loop, label %done, !prof !3
done:
  ret i32 0
}

!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 10, i32 90}
!2 = !{!"branch_weights", i32 810, i32 90}
!3 = !{!"branch_weights", i32 800, i32 100}
