; RUN: %check-case %s %t 'simplifycfg' -flowkeep-keep
; RUN: %check-case %s %t 'simplifycfg-pu'
; RUN: %audit-case %s %t
; RUN: %prove-case %s %t
; PASSES: simplifycfg
; STOCK-22: wrong
; DERIVABLE: yes
; TRUE: ship %or.cond -> 900 100
; TRUE: ship entry -> 180 820
; Two branches fold into one branch on a logical and, whose weights are right.
; The new select tests only %held but is given the weights of the whole
; condition.

@trace = global i32 1

define void @ship(i32 %stock, i32 %region) noinline {
entry:
  %held = icmp ult i32 %stock, 900
  br i1 %held, label %address, label %wait
address:
  %served = icmp eq i32 %region, 2
  br i1 %served, label %send, label %wait
send:
  call void @note(i32 1)
  ret void
wait:
  call void @note(i32 2)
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
  %region = urem i32 %i, 5
  call void @ship(i32 %i, i32 %region)
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 1000
  br i1 %more, label %again, label %done
done:
  %sum = load i32, ptr @trace
  %bad = icmp ne i32 %sum, 285622209
  %status = zext i1 %bad to i32
  ret i32 %status
}
