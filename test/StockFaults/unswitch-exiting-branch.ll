; RUN: %status 1 flowkeep audit --strict --run --passes='loop-mssa(simple-loop-unswitch)' \
; RUN:   %s %S/Inputs/driver.ll | FileCheck %s
; CHECK: 1. simple-loop-unswitch:
; CHECK: claims 10.0 : 90.0, true 50.0 : 50.0
; An exit on an invariant condition moves out of the loop, with the weights that
; it had per trip.

declare void @use(i32)

define i32 @f(i32 %x) !prof !0 {
entry:
  %odd = trunc i32 %x to i1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %odd, label %leave, label %latch, !prof !1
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
