; LLVM reads these before the weights, so they must follow the counts.
; RUN: %recount %s %t 'function(simplifycfg)' -flowkeep-keep > /dev/null
; RUN: FileCheck %s < %t/out.ll

@sink = global i32 0

; CHECK: br {{.*}} !irr_loop ![[LEFT:[0-9]+]]
; CHECK: br {{.*}} !irr_loop ![[RIGHT:[0-9]+]]
define void @tangle(i1 %late) {
entry:
  br label %choose
choose:
  br i1 %late, label %right, label %left
left:
  %a = phi i32 [ 0, %choose ], [ %next, %right ]
  store volatile i32 1, ptr @sink
  br label %right, !irr_loop !{!"loop_header_weight", i64 77}
right:
  %b = phi i32 [ 0, %choose ], [ %a, %left ]
  %next = add i32 %b, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %left, label %done
done:
  ret void
}

define i32 @main() {
entry:
  br label %first
first:
  br label %again
again:
  %i = phi i32 [ 0, %first ], [ %next, %again ]
  %late = icmp ult i32 %i, 10
  call void @tangle(i1 %late)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 40
  br i1 %more, label %again, label %end, !llvm.loop !0
end:
  br label %out
out:
  ret i32 0
}

; CHECK-DAG: ![[LEFT]] = !{!"loop_header_weight", i64 110}
; CHECK-DAG: ![[RIGHT]] = !{!"loop_header_weight", i64 120}
; CHECK-DAG: !{!"llvm.loop.estimated_trip_count", i32 40}
!0 = distinct !{!0, !{!"llvm.loop.estimated_trip_count", i32 2}}
