; A diamond needs two counters, and every-edge counts all six passages.
; RUN: flowkeep opt -passes=profile-gen -S %s | FileCheck %s
; RUN: flowkeep opt -passes='profile-gen<every-edge>' -S %s | FileCheck %s --check-prefix=EVERY
; RUN: flowkeep opt -passes='profile-gen<atomic>' -S %s | FileCheck %s --check-prefix=ATOMIC
; RUN: %status 2 flowkeep opt -passes=profile-gen,profile-gen -disable-output %s | FileCheck %s --check-prefix=TWICE

; The array has one spare element.
; CHECK: @__flowkeep_counters = internal global [3 x i64]
; CHECK: define void @diamond(i1 %c) {
; EVERY: @__flowkeep_counters = internal global [7 x i64]
; ATOMIC-COUNT-2: atomicrmw add
; TWICE: already instrumented

define void @diamond(i1 %c) memory(none) {
entry:
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  ret void
}
