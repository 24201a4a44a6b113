; The worked example of docs/tracker.md: 100 calls, which make 400 trips.
;
;     flowkeep explain rotate.ll --function=visit --passes='loop(loop-rotate)'

declare void @work(i32) willreturn nounwind

define void @visit(i32 %n) !prof !0 {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done, !prof !1
body:
  call void @work(i32 %i)
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}

!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 400, i32 100}
