; With no file, profile-load reads !prof.
; RUN: flowkeep opt -passes=profile-load,profile-verify %s | flowkeep show --bounds - | FileCheck %s

; CHECK-LABEL: function counts: 100 calls
; CHECK-NEXT: entry: 100 -> a 70, b 30
; CHECK-NEXT: a: 70 -> c 60, d 10
; CHECK-NEXT: b: 30 -> c 0, d 30
define void @counts(i1 %x, i1 %y) !prof !0 {
entry:
  br i1 %x, label %a, label %b
a:
  br i1 %y, label %c, label %d, !prof !{!"branch_weights", i32 60, i32 10}
b:
  br i1 %y, label %c, label %d, !prof !{!"branch_weights", i32 0, i32 30}
c:
  ret void
d:
  ret void
}

; The first weights have been multiplied, so they give only probabilities.
; CHECK-LABEL: function multiplied: 100 calls
; CHECK-NEXT: entry: 100 -> a ~25 [0, 100], join ~75 [0, 100]
; CHECK: join: 100 -> b 90, c 10
define void @multiplied(i1 %x, i1 %y) !prof !0 {
entry:
  br i1 %x, label %a, label %join, !prof !{!"branch_weights", i32 2000, i32 6000}
a:
  br label %join
join:
  br i1 %y, label %b, label %c, !prof !{!"branch_weights", i32 90, i32 10}
b:
  ret void
c:
  ret void
}

; These add up to the entry count by chance.
; CHECK-LABEL: function expected: 100 calls
; CHECK-NEXT: entry: 100 -> a ~99 [0, 100], b ~1 [0, 100]
define void @expected(i1 %x) !prof !0 {
entry:
  br i1 %x, label %a, label %b, !prof !{!"branch_weights", !"expected", i32 99, i32 1}
a:
  ret void
b:
  ret void
}

; Flow may not circle in a loop that nothing enters.
; CHECK-LABEL: function unentered: 100 calls
; CHECK: loop: 0 -> loop 0, out 0
; CHECK: dead: 0 -> dead 0
define void @unentered(i1 %x) !prof !0 {
entry:
  br i1 %x, label %loop, label %out, !prof !{!"branch_weights", i32 0, i32 100}
loop:
  br i1 %x, label %loop, label %out
out:
  ret void
dead:
  br label %dead
}

; CHECK-LABEL: function endless: 100 calls
; CHECK: loop: ~{{[0-9]+}} [100, inf] -> loop ~{{.*}} (leaked 100)
define void @endless() !prof !0 {
entry:
  br label %loop
loop:
  call void @unprofiled()
  br label %loop
}

; Weights this large may have been scaled to fit, yet they balance.
; CHECK-LABEL: function scaled: 100 calls
; CHECK: loop: ~{{[0-9]+}} [100, inf]
define void @scaled(i1 %x) !prof !0 {
entry:
  br label %loop
loop:
  br i1 %x, label %loop, label %out, !prof !{!"branch_weights", i32 3333333333, i32 100}
out:
  ret void
}

; CHECK-LABEL: function unprofiled: no profile
define void @unprofiled() {
  ret void
}

!0 = !{!"function_entry_count", i64 100}
