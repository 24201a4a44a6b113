; RUN: %check-case %s %t 'loop-vectorize' -flowkeep-keep
; RUN: %audit-case %s %t
; PASSES: loop-vectorize
; STOCK-22: missing
; DERIVABLE: no
; BOUNDS: clip vector.body -> 0..4000 0..4000
; BOUNDS: clip pred.store.continue -> 0..4000 0..4000
; TRUE: clip vector.body -> 3000 1000
; TRUE: clip pred.store.continue -> 1000 3000
; The conditional store becomes one branch per lane and neither has weights. The
; input profile gives only their sum; @mix = 1 swaps the lanes.

@trace = global i32 1
@mix = global i32 0
@samples = constant [9 x i32] [i32 5, i32 0, i32 6, i32 0, i32 7, i32 0, i32 0, i32 8, i32 9]
@kept = global [8 x i32] zeroinitializer

define void @clip(ptr noalias %in, ptr noalias %out) noinline {
entry:
  br label %head
head:
  %k = phi i64 [ 0, %entry ], [ %k.next, %latch ]
  %src = getelementptr inbounds i32, ptr %in, i64 %k
  %v = load i32, ptr %src
  %keep = icmp ne i32 %v, 0
  br i1 %keep, label %put, label %latch
put:
  %dst = getelementptr inbounds i32, ptr %out, i64 %k
  store i32 %v, ptr %dst
  br label %latch
latch:
  %k.next = add nuw nsw i64 %k, 1
  %end = icmp eq i64 %k.next, 8
  br i1 %end, label %exit, label %head, !llvm.loop !0
exit:
  ret void
}

!0 = distinct !{!0, !1, !2, !3}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
!2 = !{!"llvm.loop.vectorize.width", i32 2}
!3 = !{!"llvm.loop.interleave.count", i32 1}

define void @note(i32 %v) noinline {
entry:
  %old = load i32, ptr @trace
  %scaled = mul i32 %old, 31
  %new = add i32 %scaled, %v
  store i32 %new, ptr @trace
  ret void
}

define i32 @main() {
entry:
  %mix = load i32, ptr @mix
  br label %again
again:
  %i = phi i32 [ 0, %entry ], [ %i.next, %again ]
  %in = getelementptr i32, ptr @samples, i32 %mix
  call void @clip(ptr %in, ptr @kept)
  %got = load i32, ptr @kept
  call void @note(i32 %got)
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 1000
  br i1 %more, label %again, label %done
done:
  %sum = load i32, ptr @trace
  %bad = icmp ne i32 %sum, -1931986047
  %status = zext i1 %bad to i32
  ret i32 %status
}
