; Weights without an entry count order the blocks too, in IR and in the binary.
; RUN: flowkeep opt -passes=profile-load,simplifycfg-pu,block-placement -S %s -o %t.ll 2>&1 | count 0
; RUN: FileCheck %s --implicit-check-not=function_entry_count < %t.ll
; RUN: llc -load=%plugin -mtriple=x86_64-linux-gnu %t.ll -o - | FileCheck %s --check-prefix=CODE

declare void @seldom()
declare void @often()

; CHECK: entry:
; CHECK: usual:
; CHECK: rare:
; CODE: often
; CODE: seldom
define void @f(i1 %c) {
entry:
  br i1 %c, label %rare, label %usual, !prof !{!"branch_weights", i32 2, i32 500}
rare:
  call void @seldom()
  br label %out
usual:
  call void @often()
  br label %out
out:
  ret void
}
