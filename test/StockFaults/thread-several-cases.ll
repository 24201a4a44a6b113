; RUN: %status 1 flowkeep audit --strict --run --passes='jump-threading' \
; RUN:   %s %S/Inputs/driver.ll | FileCheck %s
; CHECK: 1. jump-threading:
; CHECK: claims 100.0 : 0.0, true 50.0 : 50.0
; Three cases lead to the block that is threaded past, and too much flow is
; taken off its branch.

declare void @use(i32)

define i32 @f(i32 %x) !prof !0 {
entry:
  %kind = urem i32 %x, 5
  switch i32 %kind, label %other [ i32 0, label %test
                                   i32 1, label %test
                                   i32 2, label %test ], !prof !1
other:
  call void @use(i32 0)
  br label %test
test:
  %last = icmp eq i32 %kind, 4
  br i1 %last, label %hit, label %done, !prof !2
hit:
  call void @use(i32 1)
  br label %done
done:
  ret i32 0
}

!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 40, i32 20, i32 20, i32 20}
!2 = !{!"branch_weights", i32 20, i32 80}
