; A hoisted call runs less often, so its callee and all below it are estimates.
; RUN: %recount %s %t 'function(loop-mssa(licm))' -flowkeep-keep | FileCheck %s
; CHECK: function inner: ~1 calls
; CHECK: function outer: ~1 calls
; CHECK: function main: 1 calls

define i32 @inner(i32 %x) memory(none) nounwind willreturn {
  ret i32 %x
}

define i32 @outer(i32 %x) memory(none) nounwind willreturn {
  %r = call i32 @inner(i32 %x)
  ret i32 %r
}

define i32 @main() {
entry:
  br label %again
again:
  %i = phi i32 [ 0, %entry ], [ %next, %again ]
  %step = call i32 @outer(i32 1)
  %next = add i32 %i, %step
  %go = icmp ult i32 %next, 100
  br i1 %go, label %again, label %done
done:
  ret i32 0
}
