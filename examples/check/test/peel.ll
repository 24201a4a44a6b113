; RUN: opt -load-pass-plugin=%plugin -passes=peel-case -S %s | FileCheck %s
; CHECK: %hit = icmp eq i32 %kind, 0

define i32 @legs(i32 %kind) !prof !0 {
entry:
  switch i32 %kind, label %other [
    i32 0, label %bird
    i32 1, label %dog
    i32 2, label %ant
  ], !prof !1
bird:
  ret i32 2
dog:
  ret i32 4
ant:
  ret i32 6
other:
  ret i32 0
}

!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 10, i32 40, i32 30, i32 20}
