; RUN: %status 1 flowkeep audit --strict --passes=simplifycfg %s | FileCheck %s
; CHECK: simplifycfg: provably wrong
; CHECK: claims 10.0 : 90.0, true 80.0 : 20.0
; The select that joins two tests decides by the first, but gets the weights of
; both together.

declare void @both()

define void @check(i1 %first, i32 %n) !prof !0 {
entry:
  br i1 %first, label %more, label %done, !prof !1
more:
  %second = icmp eq i32 %n, 0
  br i1 %second, label %hit, label %done, !prof !2
hit:
  call void @both()
  br label %done
done:
  ret void
}

!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 80, i32 20}
!2 = !{!"branch_weights", i32 10, i32 70}
