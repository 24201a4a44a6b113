; One function for each common fold. Their counts are checked by running the
; result, with debug info that must stay valid.
; RUN: opt -passes=debugify -S %s -o %t.ll
; RUN: %recount %t.ll %t 'simplifycfg-pu<switch-range-to-icmp;hoist-common-insts>' | FileCheck %s --check-prefix=COUNTS

; RUN: flowkeep opt -passes=simplifycfg-pu -pass-remarks=simplifycfg-pu -disable-output %t.ll 2>&1 | FileCheck %s

@text = constant [4 x i8] c"%d \00"
declare i32 @printf(ptr, ...) nounwind
declare i32 @__gxx_personality_v0(...)

define void @note(i32 %v) nounwind {
  call i32 (ptr, ...) @printf(ptr @text, i32 %v)
  ret void
}

; CHECK-DAG: folded the branch in block entry of straight
; CHECK-DAG: folded the switch in block fixed of straight
define void @straight(i32 %x) personality ptr @__gxx_personality_v0 {
entry:
  br i1 true, label %same, label %dead
dead:
  br label %dead
same:
  %c = icmp eq i32 %x, 3
  br i1 %c, label %fixed, label %fixed
fixed:
  switch i32 7, label %dead [ i32 7, label %jump ]
jump:
  indirectbr ptr blockaddress(@straight, %call), [ label %dead, label %call ]
call:
  invoke void @note(i32 %x) to label %out unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
out:
  ret void
}

; Two returns merge, and their phi becomes a select.
; COUNTS-LABEL: function choose: 100 calls
; COUNTS: select {{.*}}: true 30, false 70
; CHECK-DAG: folded the branch in block entry of choose
define i32 @choose(i32 %x) {
entry:
  %c = icmp ult i32 %x, 30
  br i1 %c, label %yes, label %no
yes:
  %double = add i32 %x, %x
  ret i32 %double
no:
  ret i32 7
}

; Calls of @pure are speculated and deleted, so its count is no longer exact.
define i32 @unsafe(i32 %x) {
entry:
  %c = icmp ult i32 %x, 30
  br i1 %c, label %call, label %next
call:
  %p = call i32 @pure(i32 %x)
  br label %next
next:
  %a = phi i32 [ %p, %call ], [ 1, %entry ]
  %d = icmp ne i32 %x, 0
  br i1 %d, label %divide, label %out
divide:
  %q = udiv i32 %a, %x
  br label %out
out:
  %r = phi i32 [ %q, %divide ], [ 0, %next ]
  %unused = call i32 @pure(i32 %x)
  %e = icmp eq i32 %unused, 0
  br i1 %e, label %end, label %end
end:
  ret i32 %r
}

; COUNTS-LABEL: function pure: ~{{[0-9]+}} calls
define i32 @pure(i32 %x) speculatable nounwind willreturn memory(none) {
  ret i32 %x
}

; COUNTS-LABEL: function chain: 100 calls
; COUNTS-NEXT: entry: 100 -> other 97, one 1, five 1, one 1
; CHECK-DAG: made a switch of the branch in block entry of chain
define void @chain(i32 %x) {
entry:
  %a = icmp eq i32 %x, 1
  br i1 %a, label %one, label %second
second:
  %b = icmp ne i32 %x, 5
  br i1 %b, label %third, label %five
third:
  switch i32 %x, label %other [ i32 1, label %five
                                i32 9, label %one ]
one:
  call void @note(i32 1)
  ret void
five:
  call void @note(i32 5)
  ret void
other:
  call void @note(i32 0)
  ret void
}

; The profile cannot say which of the two values came.
; COUNTS-LABEL: function joined: 100 calls
; COUNTS-NEXT: entry: 100 -> out 99, yes ~{{[01]}}, yes ~{{[01]}}
; COUNTS-NEXT: yes: 1 -> out 1
define void @joined(i32 %x) {
entry:
  %a = icmp eq i32 %x, 1
  %b = icmp eq i32 %x, 500
  %either = or i1 %a, %b
  br i1 %either, label %yes, label %out
yes:
  call void @note(i32 1)
  br label %out
out:
  ret void
}

; Case 8 cannot occur and case 0 is the default, which leaves a range.
; COUNTS-LABEL: function cases: 100 calls
; COUNTS-NEXT: entry: 100 -> hit 50, out 50
; CHECK-DAG: removed empty block empty of cases
define void @cases(i32 %x) {
entry:
  %low = and i32 %x, 3
  switch i32 %low, label %out [ i32 0, label %empty
                                i32 2, label %hit
                                i32 8, label %dead
                                i32 3, label %hit ]
empty:
  br label %out
dead:
  call void @note(i32 8)
  br label %out
hit:
  call void @note(i32 2)
  br label %out
out:
  ret void
}

; The second test of %c is decided on the way that skips the inner test.
; COUNTS-LABEL: function retest: 100 calls
; COUNTS: gate: 20 -> {{.*}} 20, out 0
define void @retest(i32 %x) {
entry:
  %c = icmp ult i32 %x, 20
  br i1 %c, label %first, label %gate
first:
  call void @note(i32 1)
  %odd = trunc i32 %x to i1
  br i1 %odd, label %extra, label %gate
extra:
  call void @note(i32 3)
  br label %gate
gate:
  br i1 %c, label %second, label %out
second:
  call void @note(i32 2)
  br label %out
out:
  ret void
}

; COUNTS-LABEL: function twins: 100 calls
; COUNTS: select {{.*}}: true 40, false 60
define i32 @twins(i32 %x) {
entry:
  %c = icmp ult i32 %x, 40
  br i1 %c, label %left, label %right
left:
  call void @note(i32 %x)
  ret i32 1
right:
  call void @note(i32 %x)
  ret i32 2
}

define void @impossible(i32 %x) {
entry:
  %c = icmp ult i32 %x, 1000
  br i1 %c, label %out, label %never
never:
  unreachable
out:
  ret void
}

define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @straight(i32 %i)
  %a = call i32 @choose(i32 %i)
  call void @note(i32 %a)
  %b = call i32 @unsafe(i32 %i)
  call void @note(i32 %b)
  call void @chain(i32 %i)
  call void @joined(i32 %i)
  call void @cases(i32 %i)
  call void @retest(i32 %i)
  %c = call i32 @twins(i32 %i)
  call void @note(i32 %c)
  call void @impossible(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}
