; Loading never leaves weights worse than it found them.
; RUN: flowkeep opt -passes=profile-load,profile-verify -S %s 2> %t.err | FileCheck %s
; RUN: FileCheck %s --check-prefix=SAYS --implicit-check-not=warning < %t.err
; RUN: flowkeep show --function=uncalled %s 2>&1 | grep 'function uncalled: ~0 calls'

; A profile of another function leaves these alone too.
; RUN: printf 'function funclets\nentry 9\n' > %t.txt
; RUN: flowkeep opt -passes=profile-load -flowkeep-profile=%t.txt -S %s | FileCheck %s

declare void @work()
declare i32 @__CxxFrameHandler3(...)

; SAYS: warning: flowkeep: function 'uncalled' has branch weights but an entry count of 0
; CHECK: br i1 %a, label %yes, label %out, !prof ![[UNCALLED:[0-9]+]]
define void @uncalled(i1 %a) !prof !{!"function_entry_count", i64 0} {
entry:
  br i1 %a, label %yes, label %out, !prof !{!"branch_weights", i32 70, i32 20}
yes:
  call void @work()
  br label %out
out:
  ret void
}

; The first weights say that the second branch never ran.
; CHECK: br i1 %c, label %yes, label %out, !prof ![[CUT_OFF:[0-9]+]]
define void @cut_off(i1 %b, i1 %c) !prof !{!"function_entry_count", i64 10} {
entry:
  br i1 %b, label %second, label %out, !prof !{!"branch_weights", i32 0, i32 10}
second:
  br i1 %c, label %yes, label %out, !prof !{!"branch_weights", i32 5, i32 1}
yes:
  call void @work()
  br label %out
out:
  ret void
}

; CHECK: br i1 %d, label %yes, label %out, !prof ![[HINTED:[0-9]+]]
define void @hinted(i1 %d) !prof !{!"function_entry_count", i64 3} {
entry:
  br i1 %d, label %yes, label %out, !prof !{!"branch_weights", !"expected", i32 2000, i32 1}
yes:
  call void @work()
  br label %out
out:
  ret void
}

; The verifier allows no weights on a catchswitch.
; CHECK: catchswitch {{.*}} unwind to caller
; CHECK-NOT: !prof
; CHECK: catchpad
define void @funclets() personality ptr @__CxxFrameHandler3 !prof !{!"function_entry_count", i64 900000000} {
entry:
  invoke void @work() to label %out unwind label %choose
choose:
  %pad = catchswitch within none [label %left, label %right] unwind to caller
left:
  %l = catchpad within %pad []
  catchret from %l to label %out
right:
  %r = catchpad within %pad []
  catchret from %r to label %out
out:
  ret void
}

; CHECK-DAG: ![[UNCALLED]] = !{!"branch_weights", i32 70, i32 20}
; CHECK-DAG: ![[CUT_OFF]] = !{!"branch_weights", i32 5, i32 1}
; CHECK-DAG: ![[HINTED]] = !{!"branch_weights", !"expected", i32 2000, i32 1}
