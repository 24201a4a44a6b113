; RUN: flowkeep opt -passes=block-placement -S %s | FileCheck %s
; RUN: flowkeep opt -passes='block-placement<pettis-hansen>' -S %s | FileCheck %s
; RUN: flowkeep opt -passes='profile-load,block-placement<ext-tsp>,profile-verify' -S %s | FileCheck %s
; RUN: flowkeep opt -passes=block-placement -pass-remarks=block-placement \
; RUN:   -pass-remarks-missed=block-placement -disable-output %s 2>&1 | FileCheck %s --check-prefix=REMARK

; REMARK: reordered 5 blocks of f, 1 of them cold; ext-TSP score {{[0-9]+}} -> {{[0-9]+}}
; REMARK: left the blocks of unprofiled alone: it has no profile

; CHECK-LABEL: @f(
; CHECK: {{^}}often:
; CHECK: {{^}}join:
; CHECK: {{^}}seldom:
; CHECK: {{^}}never:
define void @f(i32 %x) !prof !{!"function_entry_count", i64 100} {
entry:
  switch i32 %x, label %never [ i32 0, label %seldom
                                i32 1, label %often ], !prof !{!"branch_weights", i32 0, i32 5, i32 95}
never:
  br label %join
seldom:
  br label %join
join:
  ret void
often:
  br label %join
}

; CHECK-LABEL: @unprofiled(
; CHECK: {{^}}second:
; CHECK: {{^}}first:
define void @unprofiled() {
entry:
  br label %first
second:
  ret void
first:
  br label %second
}
