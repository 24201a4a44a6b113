; RUN: %status 1 flowkeep audit --strict --passes=loop-rotate %s | FileCheck %s
; CHECK: loop-rotate: provably wrong
; CHECK: claims {{.*}}, true 75.0 : 25.0
; The first test of the counter folds away, so all 100 entries leave its count.
; Rotation takes off only the 50 that ended by that test.

declare i1 @matches(i32) willreturn nounwind

define i1 @all_match() !prof !0 {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %step ]
  %more = icmp ult i32 %i, 4
  br i1 %more, label %body, label %yes, !prof !1
body:
  %same = call i1 @matches(i32 %i)
  br i1 %same, label %step, label %no, !prof !2
step:
  %next = add i32 %i, 1
  br label %test
yes:
  ret i1 true
no:
  ret i1 false
}

!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 250, i32 50}
!2 = !{!"branch_weights", i32 200, i32 50}
