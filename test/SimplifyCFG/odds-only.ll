; Without an entry count there is no profile, but weights keep their odds.
; RUN: flowkeep opt -passes=simplifycfg-pu -S %s | FileCheck %s --implicit-check-not='!flowkeep'

declare void @note(i32)

; Half go to %one, and a quarter of the rest to %five.
; CHECK: switch i32 %x
; CHECK: ], !prof ![[MERGED:[0-9]+]]
; CHECK: br i1 %rare, {{.*}} !prof ![[SAME:[0-9]+]]
; CHECK: br i1 %plain, label %{{[a-z.]+}}, label %{{[a-z.]+$}}
; CHECK: ![[MERGED]] = !{!"branch_weights", i32 6291456, i32 8388608, i32 2097152}
; CHECK: ![[SAME]] = !{!"branch_weights", !"expected", i32 1, i32 2000}
define void @f(i32 %x, i1 %rare, i1 %plain) {
entry:
  %a = icmp eq i32 %x, 1
  br i1 %a, label %one, label %second, !prof !{!"branch_weights", i32 1, i32 1}
second:
  %b = icmp eq i32 %x, 5
  br i1 %b, label %five, label %out, !prof !{!"branch_weights", i32 1, i32 3}
one:
  call void @note(i32 1)
  br i1 %rare, label %five, label %out, !prof !{!"branch_weights", !"expected", i32 1, i32 2000}
five:
  call void @note(i32 5)
  br i1 %plain, label %one, label %out
out:
  ret void
}
