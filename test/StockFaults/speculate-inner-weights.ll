; RUN: %status 1 flowkeep audit --strict --run --passes='simplifycfg' \
; RUN:   %s %S/Inputs/driver.ll | FileCheck %s
; CHECK: 1. simplifycfg:
; CHECK: claims 100.0 : 0.0, true 60.0 : 40.0
; A select for the outer test gets the weights of the inner switch.

declare void @use(i32)

define i32 @f(i32 %x) !prof !0 {
entry:
  %low = icmp ult i32 %x, 60
  br i1 %low, label %inner, label %done, !prof !1
inner:
  %one = zext i1 %low to i32
  switch i32 %one, label %join [ i32 1, label %first
                                 i32 2, label %second ], !prof !2
first:
  br label %join
second:
  br label %join
join:
  %picked = phi i32 [ 0, %first ], [ 1, %second ], [ 5, %inner ]
  br label %done
done:
  %result = phi i32 [ 2, %entry ], [ %picked, %join ]
  call void @use(i32 %result)
  ret i32 0
}

!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 60, i32 40}
!2 = !{!"branch_weights", i32 0, i32 60, i32 0}
