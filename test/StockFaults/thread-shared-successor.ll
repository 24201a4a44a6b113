; RUN: %status 1 flowkeep audit --strict --run --passes='jump-threading' \
; RUN:   %s %S/Inputs/driver.ll | FileCheck %s
; CHECK: 1. jump-threading:
; CHECK: claims 100.0 : 0.0 : 0.0, true 66.7 : 33.3 : 0.0
; The flow that is threaded past a switch comes off every case with the same
; successor, and not only off its own.

declare void @use(i32)

define i32 @f(i32 %x) !prof !0 {
entry:
  %kind = urem i32 %x, 4
  %three = icmp eq i32 %kind, 3
  br i1 %three, label %sort, label %other, !prof !1
other:
  call void @use(i32 0)
  br label %sort
sort:
  switch i32 %kind, label %done [ i32 0, label %hit
                                  i32 3, label %hit ], !prof !2
hit:
  call void @use(i32 1)
  br label %done
done:
  ret i32 0
}

!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 25, i32 75}
!2 = !{!"branch_weights", i32 50, i32 25, i32 25}
