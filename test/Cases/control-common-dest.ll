; RUN: %check-case %s %t 'simplifycfg' -flowkeep-keep
; RUN: %check-case %s %t 'simplifycfg-pu'
; RUN: %audit-case %s %t
; RUN: %prove-case %s %t
; PASSES: simplifycfg
; STOCK-22: right
; DERIVABLE: yes
; TRUE: window entry -> 300 700
; Two branches with a common destination fold into one. Its weights are 800
; times the true counts, so the probabilities are exact.

@trace = global i32 1

define void @window(i32 noundef %x, i32 noundef %y) noinline {
entry:
  %low = icmp ult i32 %x, 200
  br i1 %low, label %outside, label %second
second:
  %edge = icmp eq i32 %y, 0
  br i1 %edge, label %outside, label %inside
inside:
  call void @note(i32 1)
  ret void
outside:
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
  %y = urem i32 %i, 8
  call void @window(i32 %i, i32 %y)
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 1000
  br i1 %more, label %again, label %done
done:
  %sum = load i32, ptr @trace
  %bad = icmp ne i32 %sum, 334191389
  %status = zext i1 %bad to i32
  ret i32 %status
}
