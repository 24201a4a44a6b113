; The loop's exit is threaded around the second test of %more. No call or store
; below that test shows which successor lost the flow, but the new edge does.
; RUN: %recount %s %t simplifycfg-pu | FileCheck %s
; CHECK-LABEL: function find: 100 calls
; CHECK: found: 30 -> {{.*}} {{~?}}30, {{.*}} {{~?}}0

@at = global i32 0

define i32 @find(i32 %key) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %step ]
  %more = icmp ult i32 %i, 30
  br i1 %more, label %body, label %done
body:
  %same = icmp eq i32 %i, %key
  br i1 %same, label %found, label %step
step:
  %next = add i32 %i, 1
  br label %loop
found:
  store i32 %i, ptr @at
  br label %done
done:
  br i1 %more, label %out, label %missing
missing:
  %fallback = udiv i32 7, %key
  br label %out
out:
  %result = phi i32 [ 1, %done ], [ %fallback, %missing ]
  ret i32 %result
}

define i32 @main() {
entry:
  br label %again
again:
  %key = phi i32 [ 0, %entry ], [ %next, %again ]
  call i32 @find(i32 %key)
  %next = add i32 %key, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %again, label %end
end:
  ret i32 0
}
