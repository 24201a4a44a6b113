; RUN: %check-case %s %t 'function(loop(loop-rotate))' -flowkeep-keep
; RUN: %audit-case %s %t
; RUN: %prove-case %s %t
; PASSES: loop(loop-rotate)
; STOCK-22: wrong
; DERIVABLE: yes
; TRUE: seek head -> 300 100
; Rotation removes the first header test of every call, but subtracts only the
; 100 header exits and leaves 1200:100. All 1000 loop entries must be
; subtracted, including those that leave through %found.

@trace = global i32 1

define void @seek(i32 %target) noinline {
entry:
  br label %head
head:
  %k = phi i32 [ 0, %entry ], [ %k.next, %step ]
  %go = icmp ult i32 %k, 4
  br i1 %go, label %probe, label %absent
probe:
  call void @note(i32 %k)
  %hit = icmp eq i32 %k, %target
  br i1 %hit, label %found, label %step
step:
  %k.next = add i32 %k, 1
  br label %head
found:
  call void @note(i32 8)
  ret void
absent:
  ret void
}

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
  %late = icmp uge i32 %i, 900
  %on = zext i1 %late to i32
  %target = mul i32 %on, 9
  call void @seek(i32 %target)
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 1000
  br i1 %more, label %again, label %done
done:
  %sum = load i32, ptr @trace
  %bad = icmp ne i32 %sum, -1095587863
  %status = zext i1 %bad to i32
  ret i32 %status
}
