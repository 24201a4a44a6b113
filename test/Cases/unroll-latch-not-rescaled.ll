; RUN: %check-case %s %t 'loop-unroll' -flowkeep-keep
; RUN: %audit-case %s %t
; RUN: %prove-case %s %t
; PASSES: loop-unroll
; STOCK-22: wrong
; DERIVABLE: yes
; TRUE: stripe tail.3 -> 5000 1000
; A loop of exactly 24 trips is unrolled by 4, and its one remaining exit test
; keeps the weights 23000:1000. The body appears to run four times as often as
; it does.

@trace = global i32 1

define void @stripe(i32 %seed) noinline {
entry:
  br label %row
row:
  %k = phi i32 [ 0, %entry ], [ %k.next, %tail ]
  %v = xor i32 %k, %seed
  call void @note(i32 %v)
  br label %tail
tail:
  %k.next = add i32 %k, 1
  %go = icmp ult i32 %k.next, 24
  br i1 %go, label %row, label %exit, !llvm.loop !0
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 4}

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
  br label %again
again:
  %i = phi i32 [ 0, %entry ], [ %i.next, %again ]
  call void @stripe(i32 %i)
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 1000
  br i1 %more, label %again, label %done
done:
  %sum = load i32, ptr @trace
  %bad = icmp ne i32 %sum, -1290806783
  %status = zext i1 %bad to i32
  ret i32 %status
}
