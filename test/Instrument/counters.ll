; A diamond needs two counters, and every-edge counts all six counter edges.
; RUN: flowkeep opt -passes=profile-gen -S %s | FileCheck %s
; RUN: flowkeep opt -passes='profile-gen<every-edge>' -S %s | FileCheck %s --check-prefix=EVERY
; RUN: flowkeep opt -passes='profile-gen<atomic>' -S %s | FileCheck %s --check-prefix=ATOMIC
; RUN: %status 2 flowkeep opt -passes=profile-gen,profile-gen -disable-output %s | FileCheck %s --check-prefix=TWICE

; CHECK: define void @diamond(i1 %c) {
; CHECK-COUNT-2: call void asm sideeffect "{{.*}}lock addq
; CHECK-NOT: asm sideeffect
; EVERY-COUNT-6: asm sideeffect
; EVERY-NOT: asm sideeffect
; ATOMIC-COUNT-2: atomicrmw add
; TWICE: already instrumented

target triple = "x86_64-unknown-linux-gnu"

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
