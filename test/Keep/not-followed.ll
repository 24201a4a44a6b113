; This profile is false: it takes an edge that constant propagation proves dead.
; RUN: flowkeep opt -passes='profile-load,function(sccp),profile-verify,print<profile>' -flowkeep-keep \
; RUN:   -pass-remarks-missed=flowkeep -disable-output %s 2>&1 | FileCheck %s
; CHECK: remark: {{.*}}some counts of f are estimated after SCCPPass
; CHECK: function f: 100 calls
; CHECK: yes: 100

declare void @note(i32)

define void @f() !prof !{!"function_entry_count", i64 100} {
entry:
  %c = icmp ult i32 1, 2
  br i1 %c, label %yes, label %no, !prof !{!"branch_weights", i32 60, i32 40}
yes:
  call void @note(i32 1)
  ret void
no:
  ret void
}
