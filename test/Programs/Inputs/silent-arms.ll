; Nothing in the arms shows how often they run.
define i32 @f(i1 %c) !prof !{!"function_entry_count", i64 100} {
entry:
  br i1 %c, label %yes, label %no, !prof !{!"branch_weights", i32 30, i32 70}
yes:
  ret i32 1
no:
  ret i32 2
}
