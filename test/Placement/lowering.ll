; The probabilities of machine branches add up to the counts of the IR.
; DEFINE: %{llc} = llc -load %plugin -verify-machineinstrs -print-before=machine-cse -o %t.s %s
; RUN: %{llc} -flowkeep-repair-lowering 2>&1 | FileCheck %s
; RUN: %{llc} 2>&1 | FileCheck %s --check-prefix=STOCK

target triple = "x86_64-unknown-linux-gnu"

declare void @use(i32)

; The select says how often the second operand is tested.
; CHECK-LABEL: function logical:
; CHECK:       successors: {{.*}}; %bb.{{[0-9]+}}(90.00%), %bb.{{[0-9]+}}(10.00%)
; CHECK:       successors: {{.*}}; %bb.{{[0-9]+}}(11.11%), %bb.{{[0-9]+}}(88.89%)
; STOCK-LABEL: function logical:
; STOCK:       successors: {{.*}}; %bb.{{[0-9]+}}(55.00%), %bb.{{[0-9]+}}(45.00%)
define void @logical(i32 %x, ptr %p) !prof !0 {
  %a = icmp ult i32 %x, 90
  %v = load i32, ptr %p
  %m = mul i32 %v, %v
  %n = udiv i32 %m, 77
  %b = icmp ugt i32 %n, 5
  %both = select i1 %a, i1 %b, i1 false, !prof !1
  br i1 %both, label %yes, label %no, !prof !2
yes:
  call void @use(i32 1)
  ret void
no:
  ret void
}

; CHECK-LABEL: function loaded:
; CHECK:       successors: {{.*}}; %bb.{{[0-9]+}}(10.00%), %bb.{{[0-9]+}}(90.00%)
; STOCK-LABEL: function loaded:
; STOCK:       successors: {{.*}}; %bb.{{[0-9]+}}(50.00%), %bb.{{[0-9]+}}(50.00%)
define i64 @loaded(i1 %short, ptr %p) !prof !0 {
  %long = load i64, ptr %p
  %size = select i1 %short, i64 15, i64 %long, !prof !1
  ret i64 %size
}

; Case 1 has 10 of the 100, whatever share of the default its table gets.
; CHECK-LABEL: function table:
; CHECK:       successors: {{.*}}; %bb.{{[0-9]+}}(53.00%), %bb.{{[0-9]+}}(47.00%)
; CHECK:       successors: {{.*}}; %bb.{{[0-9]+}}(21.28%),
; STOCK-LABEL: function table:
; STOCK:       successors: {{.*}}; %bb.{{[0-9]+}}(30.00%), %bb.{{[0-9]+}}(70.00%)
define void @table(i32 %x) !prof !0 {
  switch i32 %x, label %other [ i32 1, label %a
                                i32 2, label %b
                                i32 4, label %c
                                i32 5, label %d ], !prof !3
a:
  call void @use(i32 1)
  ret void
b:
  call void @use(i32 2)
  ret void
c:
  call void @use(i32 3)
  ret void
d:
  call void @use(i32 4)
  ret void
other:
  ret void
}

!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 90, i32 10}
!2 = !{!"branch_weights", i32 10, i32 90}
!3 = !{!"branch_weights", i32 60, i32 10, i32 10, i32 10, i32 10}
