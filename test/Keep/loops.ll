; Loops with no store or call in them, so that no anchor shows what a pass did.
; RUN: %recount %s %t 'function(loop(loop-rotate))' -flowkeep-keep | FileCheck %s --check-prefix=ROTATED
; RUN: %recount %s %t 'function(loop-unroll)' -flowkeep-keep -unroll-force-peel-count=2 \
; RUN:   | FileCheck %s --check-prefix=PEELED
; RUN: sed 's/(i32 3)/(i32 18)/' %s > %t.ll
; RUN: %recount %t.ll %t 'function(loop-vectorize)' -flowkeep-keep \
; RUN:   | FileCheck %s --check-prefix=VECTOR

; The first test is folded away, which leaves the same tests as before.
; ROTATED-LABEL: function top: 1000 calls
; ROTATED: {{ ~?}}5000 -> {{.*}}4000, out 1000
define i32 @top(i32 %x) noinline {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ %x, %entry ], [ %more, %body ]
  %go = icmp ult i32 %i, 5
  br i1 %go, label %body, label %out
body:
  %more = mul i32 %sum, 3
  %next = add i32 %i, 1
  br label %head
out:
  ret i32 %sum
}

; It always makes three trips. Stock LLVM lets a third of the calls leave at
; each peeled copy. With 18 trips, it lets a quarter skip the scalar remainder.
; PEELED-LABEL: function short: 1000 calls
; PEELED: loop.peel: 1000 -> {{.*}} ~99{{[0-9]}}, out ~{{[0-9]$}}
; VECTOR-LABEL: function short: 1000 calls
; VECTOR: middle.block: ~{{[0-9]+}} -> out ~{{[0-9]}}, scalar.ph ~99{{[0-9]$}}
define i32 @short(i32 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = xor i32 %sum, %i
  %next = add nuw nsw i32 %i, 1
  %go = icmp ne i32 %next, %n
  br i1 %go, label %loop, label %out, !llvm.loop !0
out:
  ret i32 %more
}

define i32 @main() {
entry:
  br label %again
again:
  %i = phi i32 [ 0, %entry ], [ %next, %again ]
  %a = call i32 @top(i32 %i)
  %b = call i32 @short(i32 3)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, 1000
  br i1 %go, label %again, label %done
done:
  %r = add i32 %a, %b
  ret i32 %r
}

!0 = distinct !{!0, !1, !2}
!1 = !{!"llvm.loop.vectorize.width", i32 4}
!2 = !{!"llvm.loop.interleave.count", i32 1}
