; RUN: %status 1 flowkeep audit --strict --run --passes='loop-unroll' \
; RUN:   %s %S/Inputs/driver.ll | FileCheck %s
; CHECK: 1. loop-unroll:
; CHECK: claims 25.0 : 75.0, true 50.0 : 50.0
; Only the first trip can take this exit, but each copy of it gets the weights of
; all trips.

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
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done, !prof !2
leave:
  ret i32 1
done:
  ret i32 0
}

!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 50, i32 150}
!2 = !{!"branch_weights", i32 100, i32 50}
