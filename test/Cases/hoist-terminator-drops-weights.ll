; RUN: %check-case %s %t 'simplifycfg<hoist-common-insts>' -flowkeep-keep
; RUN: %check-case %s %t 'simplifycfg-pu<hoist-common-insts>'
; RUN: %audit-case %s %t
; RUN: %prove-case %s %t
; PASSES: simplifycfg<hoist-common-insts>
; STOCK-22: missing
; DERIVABLE: yes
; TRUE: route entry -> 800 100 100
; Two identical switches are hoisted into one. The copy that is kept never ran
; and has no weights, so the counts of the copy that ran are lost.

@trace = global i32 1

define void @route(i32 %lane, i32 %kind) noinline {
entry:
  %side = icmp ugt i32 %lane, 5000
  br i1 %side, label %left, label %right
left:
  switch i32 %kind, label %other [
    i32 0, label %letter
    i32 5, label %parcel
  ]
right:
  switch i32 %kind, label %other [
    i32 0, label %letter
    i32 5, label %parcel
  ]
letter:
  call void @note(i32 1)
  ret void
parcel:
  call void @note(i32 2)
  ret void
other:
  call void @note(i32 3)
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
  %kind = urem i32 %sq, 10
  call void @route(i32 %i, i32 %kind)
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 1000
  br i1 %more, label %again, label %done
done:
  %sum = load i32, ptr @trace
  %bad = icmp ne i32 %sum, 501726309
  %status = zext i1 %bad to i32
  ret i32 %status
}
