; Stock passes lower the callee's entry count, and rebuild its `ret`. The counts
; that they leave behind then need repair, but repair must not make them exact.
; RUN: flowkeep opt -passes=profile-load %s | opt -passes='require<profile-summary>,cgscc(inline),deadargelim' \
; RUN:   | flowkeep show --function=callee - 2>&1 | FileCheck %s
; CHECK: warning: {{.*}}its !prof has changed
; CHECK: function callee: ~100 calls

@sink = global i32 0

define internal i32 @callee(i32 %n) !prof !{!"function_entry_count", i64 1100} {
entry:
  store volatile i32 %n, ptr @sink
  br label %done
done:
  ret i32 %n
}

define void @inlines() !prof !{!"function_entry_count", i64 1000} {
  call i32 @callee(i32 1)
  ret void
}

define void @calls() !prof !{!"function_entry_count", i64 100} {
  call i32 @callee(i32 2) noinline
  ret void
}
