; The IR is that of simplifycfg, with everything that it keeps.
; RUN: opt -passes=debugify -S %s -o %t.ll
; RUN: opt -passes=simplifycfg -S %t.ll -o %t.stock.ll
; RUN: flowkeep opt -passes=simplifycfg-pu -S %t.ll -o %t.ours.ll
; RUN: cmp %t.stock.ll %t.ours.ll && FileCheck %s < %t.ours.ll
; RUN: %bench drop-in --folder=%S --folder=%S/../Cases --folder=%S/../Keep

declare i32 @next(i32)
declare void @barrier() convergent

; CHECK-LABEL: @tails(
; CHECK: musttail call
define i32 @tails(i32 %x) {
entry:
  %c = icmp slt i32 %x, 0
  br i1 %c, label %may, label %must, !prof !{!"branch_weights", !"expected", i32 1, i32 2000}
may:
  %a = tail call i32 @next(i32 %x)
  ret i32 %a
must:
  %b = musttail call i32 @next(i32 %x)
  ret i32 %b
}

; CHECK-LABEL: @latches(
; CHECK: !llvm.loop
define void @latches(ptr %p) {
entry:
  br label %head
head:
  call void @barrier()
  %c = load volatile i1, ptr %p
  %d = load volatile i1, ptr %p
  br i1 %c, label %left, label %right
left:
  br i1 %d, label %head, label %out, !llvm.loop !0
right:
  br i1 %d, label %head, label %out, !llvm.loop !0
out:
  ret void
}

; By default a range of cases stays a switch.
; CHECK-LABEL: @range(
; CHECK: switch i32 %x
define void @range(i32 %x) {
entry:
  switch i32 %x, label %out [ i32 4, label %hit
                              i32 5, label %hit
                              i32 6, label %hit ]
hit:
  call void @barrier()
  br label %out
out:
  ret void
}

; CHECK: !"expected"
!0 = distinct !{!0, !{!"llvm.loop.vectorize.enable", i1 false}}
