; RUN: %status 1 flowkeep audit --strict --passes=loop-load-elim %s | FileCheck %s
; CHECK: loop-load-elim: missing
; CHECK: block 'loop.lver.check'
; The run-time check that chooses between the two versions of a loop has no
; weights.

target triple = "x86_64-unknown-linux-gnu"

define void @running_sum(ptr %sums, ptr %log, i64 %n) !prof !0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %here = getelementptr inbounds i64, ptr %sums, i64 %i
  %there = getelementptr inbounds i64, ptr %sums, i64 %next
  %entry.i = getelementptr inbounds i64, ptr %log, i64 %i
  store i64 %i, ptr %there
  %before = load i64, ptr %here
  store i64 %before, ptr %entry.i
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop, !prof !1
exit:
  ret void
}

!0 = !{!"function_entry_count", i64 10}
!1 = !{!"branch_weights", i32 10, i32 990}
