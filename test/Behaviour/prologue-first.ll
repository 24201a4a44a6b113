; Only x86 mends its unwind tables for any layout. Elsewhere the prologue comes
; before every call, even if its count rounds to zero and that of a call does not.
; DEFINE: %{llc} = llc -load %plugin -flowkeep-place -verify-machineinstrs %s -o -
; RUN: %{llc} -mtriple=aarch64-linux-gnu | FileCheck %s
; RUN: %{llc} -mtriple=riscv64-linux-gnu | FileCheck %s
; RUN: %{llc} -mtriple=powerpc64le-linux-gnu | FileCheck %s
; RUN: %{llc} -mtriple=loongarch64-linux-gnu | FileCheck %s

; CHECK-LABEL: late:
; CHECK-NOT:   callee
; CHECK:       .cfi_offset
; CHECK:       callee

declare i1 @callee(i32)

define void @late(i32 %n, ptr %p) uwtable !prof !0 {
entry:
  %skips = icmp eq i32 %n, 0
  br i1 %skips, label %skip, label %frame, !prof !1
frame:
  %first = call i1 @callee(i32 1)
  br i1 %first, label %loop, label %exit, !prof !2
loop:
  %again = call i1 @callee(i32 2)
  br i1 %again, label %loop, label %exit, !prof !3
exit:
  ret void
skip:
  store i32 1, ptr %p
  ret void
}

!llvm.module.flags = !{!4}
!0 = !{!"function_entry_count", i64 1000}
!1 = !{!"branch_weights", i32 100000, i32 40}
!2 = !{!"branch_weights", i32 100, i32 1}
!3 = !{!"branch_weights", i32 1000, i32 1}
!4 = !{i32 1, !"ProfileSummary", !5}
!5 = !{!6, !7, !8, !9, !10, !11, !12, !13}
!6 = !{!"ProfileFormat", !"InstrProf"}
!7 = !{!"TotalCount", i64 10000}
!8 = !{!"MaxCount", i64 1000}
!9 = !{!"MaxInternalCount", i64 1000}
!10 = !{!"MaxFunctionCount", i64 1000}
!11 = !{!"NumCounts", i64 6}
!12 = !{!"NumFunctions", i64 1}
!13 = !{!"DetailedSummary", !14}
!14 = !{!15, !16}
!15 = !{i32 990000, i64 10, i32 3}
!16 = !{i32 999999, i64 1, i32 6}
