; RUN: %check-case %s %t 'simplifycfg' -flowkeep-keep
; RUN: %check-case %s %t 'simplifycfg-pu'
; RUN: %audit-case %s %t
; RUN: %prove-case %s %t
; PASSES: simplifycfg
; STOCK-22: wrong
; DERIVABLE: yes
; TRUE: decode entry -> 84000 12000 12000 12000
; Merging the compare into the switch multiplies the counts by 108000, and
; adding the two %pad cases to the default then wraps at 32 bits. The default
; takes 70% of the calls but is left as the coldest edge.

@trace = global i32 1
@ops = constant [10 x i32] [i32 0, i32 1, i32 4, i32 2, i32 2, i32 3, i32 3, i32 8, i32 8, i32 8]

define void @decode(i32 %op) noinline {
entry:
  %stop = icmp eq i32 %op, 0
  br i1 %stop, label %halt, label %table
table:
  switch i32 %op, label %skip [
    i32 1, label %load
    i32 2, label %pad
    i32 3, label %pad
    i32 4, label %save
  ]
pad:
  br label %skip
halt:
  call void @note(i32 1)
  ret void
load:
  call void @note(i32 2)
  ret void
save:
  call void @note(i32 3)
  ret void
skip:
  call void @note(i32 4)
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
  %digit = urem i32 %i, 10
  %p = getelementptr [10 x i32], ptr @ops, i32 0, i32 %digit
  %op = load i32, ptr %p
  call void @decode(i32 %op)
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 120000
  br i1 %more, label %again, label %done
done:
  %sum = load i32, ptr @trace
  %bad = icmp ne i32 %sum, 1241421249
  %status = zext i1 %bad to i32
  ret i32 %status
}
