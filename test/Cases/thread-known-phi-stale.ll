; RUN: %check-case %s %t 'simplifycfg' -flowkeep-keep
; RUN: %check-case %s %t 'simplifycfg-pu'
; RUN: %audit-case %s %t
; RUN: %prove-case %s %t
; PASSES: simplifycfg
; STOCK-22: wrong
; DERIVABLE: yes
; TRUE: admit ask -> 30 270
; The 700 calls through %known are threaded straight to %open, but the branch
; that remains keeps its old weights 730:270. The threaded calls must be
; subtracted from its true edge.

@trace = global i32 1

define void @admit(i32 %rank, i32 %age) noinline {
entry:
  %member = icmp ult i32 %rank, 700
  br i1 %member, label %known, label %ask
known:
  call void @note(i32 1)
  br label %gate
ask:
  call void @note(i32 2)
  %senior = icmp ult i32 %age, 1
  br label %gate
gate:
  %pass = phi i1 [ true, %known ], [ %senior, %ask ]
  br i1 %pass, label %open, label %shut
open:
  call void @note(i32 3)
  ret void
shut:
  call void @note(i32 4)
  call void @note(i32 5)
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
  %age = urem i32 %i, 10
  call void @admit(i32 %i, i32 %age)
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 1000
  br i1 %more, label %again, label %done
done:
  %sum = load i32, ptr @trace
  %bad = icmp ne i32 %sum, 857179897
  %status = zext i1 %bad to i32
  ret i32 %status
}
