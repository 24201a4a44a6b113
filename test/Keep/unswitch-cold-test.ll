; The test of %flag never ran, but hoisted out of the loop it runs on each call.
; RUN: %recount %s %t 'function(loop-mssa(simple-loop-unswitch<nontrivial>))' -flowkeep-keep | FileCheck %s
; CHECK: function f: 1 calls

@sink = global i32 0

define void @f(i1 noundef %flag, i32 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  store volatile i32 %i, ptr @sink
  %rare = icmp eq i32 %i, 500
  br i1 %rare, label %cold, label %latch
cold:
  br i1 %flag, label %colder, label %latch
colder:
  store volatile i32 0, ptr @sink
  br label %latch
latch:
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %out
out:
  ret void
}

define i32 @main() {
  call void @f(i1 true, i32 100)
  ret i32 0
}
