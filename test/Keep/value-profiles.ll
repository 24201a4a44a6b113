; The total of a value profile follows the count of its call.
; RUN: flowkeep opt -flowkeep-keep -passes='function(jump-threading)' -S %s | FileCheck %s
; CHECK: call void %target(), !prof [[ONE:![0-9]+]]
; CHECK: call void %target(), !prof [[OTHER:![0-9]+]]
; CHECK-DAG: [[ONE]] = !{!"VP", i32 0, i64 {{300, i64 11, i64 240, i64 22, i64 60|700, i64 11, i64 560, i64 22, i64 140}}}
; CHECK-DAG: [[OTHER]] = !{!"VP", i32 0, i64 {{300, i64 11, i64 240, i64 22, i64 60|700, i64 11, i64 560, i64 22, i64 140}}}

declare void @note(i32) willreturn nounwind

define void @f(i1 %c, ptr %target) !prof !{!"function_entry_count", i64 1000} {
entry:
  br i1 %c, label %left, label %right, !prof !0
left:
  call void @note(i32 1)
  br label %join
right:
  call void @note(i32 2)
  br label %join
join:
  %was.left = phi i1 [ true, %left ], [ false, %right ]
  call void %target(), !prof !{!"VP", i32 0, i64 1000, i64 11, i64 800, i64 22, i64 200}
  br i1 %was.left, label %one, label %other, !prof !0
one:
  call void @note(i32 3)
  ret void
other:
  call void @note(i32 4)
  ret void
}

!0 = !{!"branch_weights", i32 300, i32 700}

; Without a profile summary, the inliner scales the values of a copy to zero.
; RUN: flowkeep opt -flowkeep-keep -passes='cgscc(inline)' -S %s | FileCheck %s --check-prefix=INLINED
; INLINED: !{!"VP", i32 0, i64 25, i64 33, i64 25}

define void @inlined(ptr %target) alwaysinline !prof !{!"function_entry_count", i64 100} {
  call void %target(), !prof !{!"VP", i32 0, i64 100, i64 33, i64 100}
  ret void
}

define void @inlines(ptr %target) !prof !{!"function_entry_count", i64 25} {
  call void @inlined(ptr %target)
  ret void
}
