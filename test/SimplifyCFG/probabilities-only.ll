; Without an entry count there are no counts, but the probabilities stay true.
; RUN: flowkeep opt -passes='simplifycfg-pu<hoist-common-insts>' -S %s | FileCheck %s --implicit-check-not='!flowkeep'

declare void @note(i32)

; Weights that LLVM gets right stay as it wrote them.
; CHECK-LABEL: @chain(
; CHECK: ], !prof ![[MERGED:[0-9]+]]
define void @chain(i32 %x) {
entry:
  %a = icmp eq i32 %x, 1
  br i1 %a, label %one, label %second, !prof !{!"branch_weights", i32 1, i32 1}
second:
  %b = icmp eq i32 %x, 5
  br i1 %b, label %five, label %out, !prof !{!"branch_weights", i32 1, i32 3}
one:
  call void @note(i32 1)
  br label %out
five:
  call void @note(i32 5)
  br label %out
out:
  ret void
}

; LLVM drops the weights of two branches that it merges. Half of all calls reach
; each, and of those a quarter and a half go to %yes.
; CHECK-LABEL: @twins(
; CHECK: br i1 %d, label %yes, label %out, !prof ![[HOISTED:[0-9]+]]
define void @twins(i1 %c, i1 %d) {
entry:
  br i1 %c, label %left, label %right, !prof !{!"branch_weights", i32 1, i32 1}
left:
  br i1 %d, label %yes, label %out, !prof !{!"branch_weights", i32 1, i32 3}
right:
  br i1 %d, label %yes, label %out, !prof !{!"branch_weights", i32 1, i32 1}
yes:
  call void @note(i32 1)
  br label %out
out:
  ret void
}

; CHECK: ![[MERGED]] = !{!"branch_weights", i32 3, i32 4, i32 1}
; CHECK: ![[HOISTED]] = !{!"branch_weights", i32 1610612736, i32 -1610612736}
