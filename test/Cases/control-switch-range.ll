; RUN: %check-case %s %t 'simplifycfg<switch-range-to-icmp>' -flowkeep-keep
; RUN: %check-case %s %t 'simplifycfg-pu<switch-range-to-icmp>'
; RUN: %audit-case %s %t
; RUN: %prove-case %s %t
; PASSES: simplifycfg<switch-range-to-icmp>
; STOCK-22: right
; DERIVABLE: yes
; TRUE: season entry -> 178 822
; Three adjacent cases become one range test, and their counts are summed
; exactly.

@trace = global i32 1

define void @season(i32 %month) noinline {
entry:
  switch i32 %month, label %cold [
    i32 5, label %warm
    i32 6, label %warm
    i32 7, label %warm
  ]
warm:
  call void @note(i32 1)
  ret void
cold:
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
  %sq = mul i32 %i, %i
  %month = udiv i32 %sq, 90000
  call void @season(i32 %month)
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 1000
  br i1 %more, label %again, label %done
done:
  %sum = load i32, ptr @trace
  %bad = icmp ne i32 %sum, 1336540961
  %status = zext i1 %bad to i32
  ret i32 %status
}
