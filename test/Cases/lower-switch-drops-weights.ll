; RUN: %check-case %s %t 'lower-switch' -flowkeep-keep
; RUN: %audit-case %s %t
; RUN: %prove-case %s %t
; PASSES: lower-switch
; STOCK-22: missing
; DERIVABLE: yes
; TRUE: turn NodeBlock1 -> 548 452
; TRUE: turn NodeBlock -> 227 225
; TRUE: turn LeafBlock -> 174 51
; The switch becomes a tree of compares and none of them has weights. Each count
; is a sum of the old case counts.

@trace = global i32 1

define void @turn(i32 %raw) noinline {
entry:
  %dir = and i32 %raw, 3
  switch i32 %dir, label %stay [
    i32 0, label %north
    i32 1, label %east
    i32 2, label %south
  ]
north:
  call void @note(i32 1)
  ret void
east:
  call void @note(i32 2)
  ret void
south:
  call void @note(i32 3)
  ret void
stay:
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
  %sq = mul i32 %i, %i
  %raw = udiv i32 %sq, 300000
  call void @turn(i32 %raw)
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 1000
  br i1 %more, label %again, label %done
done:
  %sum = load i32, ptr @trace
  %bad = icmp ne i32 %sum, -560281437
  %status = zext i1 %bad to i32
  ret i32 %status
}
