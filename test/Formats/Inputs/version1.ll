; ModuleID = 'sample.ll'
source_filename = "sample.c"

define internal i32 @classify(i32 %n) !prof !29 !flowkeep !30 {
entry:
  %small = icmp ult i32 %n, 30
  br i1 %small, label %low, label %high, !prof !31, !flowkeep !32, !flowkeep.origin !33

low:                                              ; preds = %entry
  %odd = trunc i32 %n to i1
  %pick = select i1 %odd, i32 1, i32 2, !prof !34, !flowkeep !35
  br label %join, !flowkeep !36

high:                                             ; preds = %entry
  switch i32 %n, label %join [
    i32 40, label %rare
    i32 50, label %rare
  ], !prof !37, !flowkeep !38, !flowkeep.origin !39

rare:                                             ; preds = %high, %high
  br label %join, !flowkeep !40

join:                                             ; preds = %rare, %high, %low
  %class = phi i32 [ %pick, %low ], [ 3, %high ], [ 4, %rare ]
  ret i32 %class, !flowkeep !41
}

define i32 @main() !prof !42 !flowkeep !43 {
entry:
  br label %loop, !flowkeep !44

loop:                                             ; preds = %loop, %entry
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %0 = call i32 @classify(i32 %i), !flowkeep.origin !45
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done, !prof !46, !flowkeep !47, !flowkeep.origin !48

done:                                             ; preds = %loop
  ret i32 0, !flowkeep !49
}

!llvm.module.flags = !{!0}

!0 = !{i32 1, !"ProfileSummary", !1}
!1 = !{!2, !3, !4, !5, !6, !7, !8, !9, !10, !11}
!2 = !{!"ProfileFormat", !"InstrProf"}
!3 = !{!"TotalCount", i64 404}
!4 = !{!"MaxCount", i64 100}
!5 = !{!"MaxInternalCount", i64 100}
!6 = !{!"MaxFunctionCount", i64 100}
!7 = !{!"NumCounts", i64 8}
!8 = !{!"NumFunctions", i64 2}
!9 = !{!"IsPartialProfile", i64 0}
!10 = !{!"PartialProfileRatio", double 0.000000e+00}
!11 = !{!"DetailedSummary", !12}
!12 = !{!13, !14, !15, !16, !17, !18, !19, !20, !21, !22, !23, !24, !25, !26, !27, !28}
!13 = !{i32 10000, i64 100, i32 3}
!14 = !{i32 100000, i64 100, i32 3}
!15 = !{i32 200000, i64 100, i32 3}
!16 = !{i32 300000, i64 100, i32 3}
!17 = !{i32 400000, i64 100, i32 3}
!18 = !{i32 500000, i64 100, i32 3}
!19 = !{i32 600000, i64 100, i32 3}
!20 = !{i32 700000, i64 100, i32 3}
!21 = !{i32 800000, i64 70, i32 4}
!22 = !{i32 900000, i64 70, i32 4}
!23 = !{i32 950000, i64 30, i32 5}
!24 = !{i32 990000, i64 30, i32 5}
!25 = !{i32 999000, i64 1, i32 8}
!26 = !{i32 999900, i64 1, i32 8}
!27 = !{i32 999990, i64 1, i32 8}
!28 = !{i32 999999, i64 1, i32 8}
!29 = !{!"function_entry_count", i64 100}
!30 = !{i32 1, i64 9048367204771333754}
!31 = !{!"branch_weights", i32 30, i32 70}
!32 = !{!"100 -> 30 70"}
!33 = !{i64 -6472099401225905004, i64 0}
!34 = !{!"branch_weights", i32 15, i32 15}
!35 = !{!"30 -> 15 15"}
!36 = !{!"30 -> 30"}
!37 = !{!"branch_weights", i32 68, i32 1, i32 1}
!38 = !{!"70 -> 68 1 1"}
!39 = !{i64 -6472099401225905004, i64 1}
!40 = !{!"2 -> 2"}
!41 = !{!"100 exits=100"}
!42 = !{!"function_entry_count", i64 1}
!43 = !{i32 1, i64 7433011662368315992}
!44 = !{!"1 -> 1"}
!45 = !{i64 -2624081020897602054, i64 0}
!46 = !{!"branch_weights", i32 99, i32 1}
!47 = !{!"100 -> 99 1"}
!48 = !{i64 -2624081020897602054, i64 1}
!49 = !{!"1 exits=1"}
