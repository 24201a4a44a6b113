; ModuleID = '<stdin>'
source_filename = "evidence.c"

@steps = global [2 x ptr] [ptr @twice, ptr @clamp]
@sink = global i32 0
@to = global [16 x i8] zeroinitializer
@from = global [16 x i8] zeroinitializer

define internal i32 @twice(i32 %n) !prof !29 !flowkeep !30 !flowkeep.origin !31 !PGOFuncName !32 {
entry:
  %result = shl i32 %n, 1
  ret i32 %result, !flowkeep !33
}

define internal i32 @clamp(i32 %n) !prof !34 !flowkeep !35 !flowkeep.origin !36 !PGOFuncName !37 !flowkeep.inlined.by !38 {
entry:
  %large = icmp sgt i32 %n, 40
  br i1 %large, label %cut, label %done, !prof !40, !flowkeep !41, !flowkeep.origin !42

cut:                                              ; preds = %entry
  store volatile i32 %n, ptr @sink, align 4
  br label %done, !flowkeep !43

done:                                             ; preds = %cut, %entry
  %result = phi i32 [ 40, %cut ], [ %n, %entry ]
  ret i32 %result, !flowkeep !44
}

define i32 @main() !prof !45 !flowkeep !46 !flowkeep.origin !47 {
entry:
  br label %loop, !flowkeep !48

loop:                                             ; preds = %latch, %entry
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %low = urem i32 %i, 20
  %times.i = and i32 %low, 3
  br label %test.i.i, !flowkeep !49

test.i.i:                                         ; preds = %body.i.i, %loop
  %i.i.i = phi i32 [ 0, %loop ], [ %next.i.i, %body.i.i ]
  %more.i.i = icmp slt i32 %i.i.i, %times.i
  br i1 %more.i.i, label %body.i.i, label %middle.exit, !prof !50, !flowkeep !51, !flowkeep.origin !52

body.i.i:                                         ; preds = %test.i.i
  store volatile i32 %i.i.i, ptr @sink, align 4
  %next.i.i = add nsw i32 %i.i.i, 1
  br label %test.i.i, !flowkeep !55

middle.exit:                                      ; preds = %test.i.i
  %high = add i32 %i, 30
  %large.i.i = icmp sgt i32 %high, 40
  br i1 %large.i.i, label %cut.i.i, label %clamp.exit.i, !prof !56, !flowkeep !57, !flowkeep.origin !58

cut.i.i:                                          ; preds = %middle.exit
  store volatile i32 %high, ptr @sink, align 4
  br label %clamp.exit.i, !flowkeep !61

clamp.exit.i:                                     ; preds = %cut.i.i, %middle.exit
  %result.i.i = phi i32 [ 40, %cut.i.i ], [ %high, %middle.exit ]
  %times.i1 = and i32 %result.i.i, 3
  br label %test.i.i2, !flowkeep !49

test.i.i2:                                        ; preds = %body.i.i5, %clamp.exit.i
  %i.i.i3 = phi i32 [ 0, %clamp.exit.i ], [ %next.i.i6, %body.i.i5 ]
  %more.i.i4 = icmp slt i32 %i.i.i3, %times.i1
  br i1 %more.i.i4, label %body.i.i5, label %middle.exit7, !prof !62, !flowkeep !63, !flowkeep.origin !64

body.i.i5:                                        ; preds = %test.i.i2
  store volatile i32 %i.i.i3, ptr @sink, align 4
  %next.i.i6 = add nsw i32 %i.i.i3, 1
  br label %test.i.i2, !flowkeep !66

middle.exit7:                                     ; preds = %test.i.i2
  %rare = icmp eq i32 %low, 0
  %index = zext i1 %rare to i64
  %slot = getelementptr ptr, ptr @steps, i64 %index
  %step = load volatile ptr, ptr %slot, align 8
  %0 = call i32 %step(i32 %i), !prof !67, !flowkeep.origin !68
  %size = and i32 %i, 8
  call void @llvm.memcpy.p0.p0.i32(ptr @to, ptr @from, i32 %size, i1 false), !prof !69
  %kind = urem i32 %i, 5
  switch i32 %kind, label %other [
    i32 0, label %latch
    i32 3, label %latch
    i32 1, label %seven
  ], !prof !70, !flowkeep !71, !flowkeep.origin !72

seven:                                            ; preds = %middle.exit7
  br label %test.i, !flowkeep !73

test.i:                                           ; preds = %body.i, %seven
  %i.i = phi i32 [ 0, %seven ], [ %next.i, %body.i ]
  %more.i = icmp slt i32 %i.i, 7
  br i1 %more.i, label %body.i, label %repeat.exit, !prof !74, !flowkeep !75, !flowkeep.origin !76

body.i:                                           ; preds = %test.i
  store volatile i32 %i.i, ptr @sink, align 4
  %next.i = add nsw i32 %i.i, 1
  br label %test.i, !flowkeep !78

repeat.exit:                                      ; preds = %test.i
  br label %latch, !flowkeep !73

other:                                            ; preds = %middle.exit7
  %odd = trunc i32 %i to i1
  %pick = select i1 %odd, i32 2, i32 3, !prof !79, !flowkeep !80
  store volatile i32 %pick, ptr @sink, align 4
  br label %latch, !flowkeep !81

latch:                                            ; preds = %other, %repeat.exit, %middle.exit7, %middle.exit7
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done, !prof !82, !flowkeep !83, !flowkeep.origin !84

done:                                             ; preds = %latch
  ret i32 0, !flowkeep !85
}

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i32(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i32, i1 immarg) #0

attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }

!llvm.module.flags = !{!0}

!0 = !{i32 1, !"ProfileSummary", !1}
!1 = !{!2, !3, !4, !5, !6, !7, !8, !9, !10, !11}
!2 = !{!"ProfileFormat", !"InstrProf"}
!3 = !{!"TotalCount", i64 2332}
!4 = !{!"MaxCount", i64 527}
!5 = !{!"MaxInternalCount", i64 527}
!6 = !{!"MaxFunctionCount", i64 220}
!7 = !{!"NumCounts", i64 15}
!8 = !{!"NumFunctions", i64 5}
!9 = !{!"IsPartialProfile", i64 0}
!10 = !{!"PartialProfileRatio", double 0.000000e+00}
!11 = !{!"DetailedSummary", !12}
!12 = !{!13, !14, !15, !16, !17, !18, !19, !20, !21, !22, !23, !24, !25, !26, !27, !28}
!13 = !{i32 10000, i64 527, i32 1}
!14 = !{i32 100000, i64 527, i32 1}
!15 = !{i32 200000, i64 527, i32 1}
!16 = !{i32 300000, i64 307, i32 2}
!17 = !{i32 400000, i64 220, i32 4}
!18 = !{i32 500000, i64 220, i32 4}
!19 = !{i32 600000, i64 205, i32 6}
!20 = !{i32 700000, i64 205, i32 6}
!21 = !{i32 800000, i64 200, i32 7}
!22 = !{i32 900000, i64 95, i32 10}
!23 = !{i32 950000, i64 91, i32 11}
!24 = !{i32 990000, i64 40, i32 12}
!25 = !{i32 999000, i64 20, i32 13}
!26 = !{i32 999900, i64 1, i32 15}
!27 = !{i32 999990, i64 1, i32 15}
!28 = !{i32 999999, i64 1, i32 15}
!29 = !{!"function_entry_count", i64 95}
!30 = !{i32 1, i64 -4072596861322023719}
!31 = !{i64 -7536509000846671872}
!32 = !{!"evidence.c;twice"}
!33 = !{!"95 exits=95"}
!34 = !{!"function_entry_count", i64 5}
!35 = !{i32 1, i64 -6860609330594545836}
!36 = !{i64 4688853116416688128}
!37 = !{!"evidence.c;clamp"}
!38 = !{!39, i64 0, i64 0, i64 1065353216}
!39 = !{i64 -4052988574570643456}
!40 = !{!"branch_weights", i32 91, i32 114}
!41 = !{!"5 -> ~2 ~3"}
!42 = !{!36, i64 0, i64 0, i64 1065353216, !36, i64 1, i64 0, i64 1065353216}
!43 = !{!"~2 -> ~2"}
!44 = !{!"5 exits=5"}
!45 = !{!"function_entry_count", i64 1}
!46 = !{i32 1, i64 8025661997709013945}
!47 = !{i64 -52324170905681920}
!48 = !{!"1 -> 1"}
!49 = !{!"100 -> 100"}
!50 = !{!"branch_weights", i32 150, i32 100}
!51 = !{!"~250 -> ~150 100"}
!52 = !{!53, i64 1, i64 0, i64 1065353216, !53, i64 2, i64 0, i64 1065353216}
!53 = !{i64 -2517091043514515456, i64 1, !54}
!54 = !{i64 -4052988574570643456, i64 0, !47}
!55 = !{!"~150 -> ~150"}
!56 = !{!"branch_weights", i32 89, i32 11}
!57 = !{!"100 -> ~89 ~11"}
!58 = !{!59, i64 0, i64 0, i64 1065353216, !59, i64 1, i64 0, i64 1065353216}
!59 = !{i64 4688853116416688128, i64 0, !60}
!60 = !{i64 -4052988574570643456, i64 1, !47}
!61 = !{!"~89 -> ~89"}
!62 = !{!"branch_weights", i32 17, i32 100}
!63 = !{!"~117 -> ~17 100"}
!64 = !{!65, i64 1, i64 0, i64 1065353216, !65, i64 2, i64 0, i64 1065353216}
!65 = !{i64 -2517091043514515456, i64 1, !60}
!66 = !{!"~17 -> ~17"}
!67 = !{!"VP", i32 0, i64 100, i64 -7209634654247933230, i64 95, i64 -5898271329359911653, i64 5}
!68 = !{!47, i64 2, i64 0, i64 1065353216}
!69 = !{!"VP", i32 1, i64 100, i64 0, i64 52, i64 8, i64 48}
!70 = !{!"branch_weights", i32 40, i32 20, i32 20, i32 20}
!71 = !{!"100 -> 40 20 20 20"}
!72 = !{!47, i64 1, i64 0, i64 1065353216, !47, i64 2, i64 0, i64 1065353216, !47, i64 3, i64 0, i64 1065353216, !47, i64 4, i64 0, i64 1065353216}
!73 = !{!"20 -> 20"}
!74 = !{!"branch_weights", i32 140, i32 20}
!75 = !{!"~160 -> ~140 20"}
!76 = !{!77, i64 1, i64 0, i64 1065353216, !77, i64 2, i64 0, i64 1065353216}
!77 = !{i64 -2517091043514515456, i64 3, !47}
!78 = !{!"~140 -> ~140"}
!79 = !{!"branch_weights", i32 20, i32 20}
!80 = !{!"40 -> 20 20"}
!81 = !{!"40 -> 40"}
!82 = !{!"branch_weights", i32 99, i32 1}
!83 = !{!"100 -> 99 1"}
!84 = !{!47, i64 7, i64 0, i64 1065353216, !47, i64 8, i64 0, i64 1065353216}
!85 = !{!"1 exits=1"}
