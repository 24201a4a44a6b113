; RUN: %status 1 flowkeep audit --strict --passes='require<profile-summary>,cgscc(inline)' %s | FileCheck %s
; CHECK: inline: provably wrong
; CHECK: claims 90.0 : 10.0, true 0.0 : 100.0
; A constant argument sends every inlined call one way. The callee loses those
; calls, and keeps its weights.

declare void @fast() willreturn nounwind
declare void @slow() willreturn nounwind

define void @pick(i1 %quick) !prof !0 {
entry:
  br i1 %quick, label %a, label %b, !prof !1
a:
  call void @fast()
  ret void
b:
  call void @slow()
  ret void
}

define void @hurry() !prof !2 {
  call void @pick(i1 true)
  ret void
}

!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 90, i32 10}
!2 = !{!"function_entry_count", i64 90}
