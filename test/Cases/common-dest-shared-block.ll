; RUN: %check-case %s %t 'simplifycfg' -flowkeep-keep
; RUN: %check-case %s %t 'simplifycfg-pu'
; RUN: %decide-case %s %t paths 'simplifycfg' -flowkeep-keep
; RUN: %decide-case %s %t all 'simplifycfg' -flowkeep-keep
; RUN: %decide-case %s %t all 'simplifycfg-pu'
; RUN: %audit-case %s %t
; RUN: %prove-case %s %t
; PASSES: simplifycfg
; STOCK-22: wrong
; DERIVABLE: no
; TRUE: screen near -> 480 20
; TRUE: screen far -> 20 480
; BOUNDS: screen near -> 100..500 0..400
; BOUNDS: screen far -> 0..400 100..500
; The test in %test is folded into one of its two predecessors, and both copies
; assume the old probabilities 400:500. Its outcome depends on the predecessor; @mix = 1
; changes that but not the input profile.

@trace = global i32 1
@mix = global i32 0

define void @screen(i1 %local, i1 %trusted, i32 %score) noinline {
entry:
  br i1 %local, label %near, label %far
near:
  call void @note(i32 1)
  br i1 %trusted, label %accept, label %test
far:
  call void @note(i32 2)
  br label %test
test:
  %good = icmp ult i32 %score, 400
  br i1 %good, label %accept, label %reject
accept:
  call void @note(i32 3)
  ret void
reject:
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
  %mix = load i32, ptr @mix
  br label %again
again:
  %i = phi i32 [ 0, %entry ], [ %i.next, %again ]
  %local = icmp ult i32 %i, 500
  %trusted = icmp ult i32 %i, 100
  %offset = mul i32 %mix, 450
  %start = add i32 %offset, 120
  %score = sub i32 %i, %start
  call void @screen(i1 %local, i1 %trusted, i32 %score)
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 1000
  br i1 %more, label %again, label %done
done:
  %sum = load i32, ptr @trace
  %bad = icmp ne i32 %sum, 1500074833
  %status = zext i1 %bad to i32
  ret i32 %status
}
