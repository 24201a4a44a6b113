; RUN: %check-case %s %t 'function(loop(loop-rotate))' -flowkeep-keep
; RUN: %decide-case %s %t trips 'function(loop(loop-rotate))' -flowkeep-keep
; RUN: %decide-case %s %t all 'function(loop(loop-rotate))' -flowkeep-keep
; RUN: %audit-case %s %t
; RUN: %prove-case %s %t
; PASSES: loop(loop-rotate)
; STOCK-22: wrong
; DERIVABLE: no
; BOUNDS: drain entry -> 1..1000 0..999
; BOUNDS: drain body -> 3000..3999 1..1000
; TRUE: drain entry -> 100 900
; TRUE: drain body -> 3900 100
; Rotation adds a guard and guesses 999:1 that the loop is entered, though 900
; of 1000 calls skip it. With @mix = 1 the input profile is the same and 800
; skip it.

@trace = global i32 1
@mix = global i32 0

define void @drain(i32 %pending) noinline {
entry:
  br label %head
head:
  %k = phi i32 [ 0, %entry ], [ %k.next, %body ]
  %go = icmp ult i32 %k, %pending
  br i1 %go, label %body, label %exit
body:
  call void @note(i32 %k)
  %k.next = add i32 %k, 1
  br label %head
exit:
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
  %mix = load i32, ptr @mix
  br label %again
again:
  %i = phi i32 [ 0, %entry ], [ %i.next, %again ]
  %digit = urem i32 %i, 10
  %busy = icmp ule i32 %digit, %mix
  %on = zext i1 %busy to i32
  %batch = lshr i32 40, %mix
  %pending = mul i32 %on, %batch
  call void @drain(i32 %pending)
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 1000
  br i1 %more, label %again, label %done
done:
  %sum = load i32, ptr @trace
  %bad = icmp ne i32 %sum, -649815087
  %status = zext i1 %bad to i32
  ret i32 %status
}
