; RUN: %check-case %s %t 'simplifycfg' -flowkeep-keep
; RUN: %check-case %s %t 'simplifycfg-pu'
; RUN: %decide-case %s %t paths 'simplifycfg' -flowkeep-keep
; RUN: %decide-case %s %t all 'simplifycfg' -flowkeep-keep
; RUN: %decide-case %s %t all 'simplifycfg-pu'
; RUN: %audit-case %s %t
; RUN: %prove-case %s %t
; PASSES: simplifycfg
; STOCK-22: missing
; DERIVABLE: no
; BOUNDS: mark entry -> 0..131072 0..131072
; TRUE: mark entry -> 45056 86016
; Three conditional stores merge under one branch, and the 32-bit products of
; their counts wrap to zero, so the branch gets no weights. The true count
; depends on how the conditions overlap; @mix = 1 changes the overlap but not
; the input profile.

@trace = global i32 1
@mix = global i32 0
@cell = global i32 0

define void @mark(ptr %slot, i32 %v0, i32 %v1, i32 %v2) noinline {
entry:
  %hit0 = icmp eq i32 %v0, 0
  br i1 %hit0, label %set0, label %next0
set0:
  store i32 11, ptr %slot
  br label %next0
next0:
  %hit1 = icmp eq i32 %v1, 0
  br i1 %hit1, label %set1, label %next1
set1:
  store i32 12, ptr %slot
  br label %next1
next1:
  %hit2 = icmp eq i32 %v2, 0
  br i1 %hit2, label %set2, label %next2
set2:
  store i32 13, ptr %slot
  br label %next2
next2:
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
  %a = and i32 %i, 15
  %j = add i32 %i, %mix
  %b = and i32 %j, 7
  %high = lshr i32 %i, 8
  %c = and i32 %high, 3
  call void @mark(ptr @cell, i32 %a, i32 %b, i32 %c)
  %got = load i32, ptr @cell
  call void @note(i32 %got)
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 131072
  br i1 %more, label %again, label %done
done:
  %sum = load i32, ptr @trace
  %bad = icmp ne i32 %sum, 508035073
  %status = zext i1 %bad to i32
  ret i32 %status
}
