; RUN: %status 1 flowkeep audit --strict --passes=aggressive-instcombine %s | FileCheck %s
; CHECK: aggressive-instcombine: missing
; CHECK: block 'sub_0'
; A compare with a short string becomes a branch for each character, and none
; has weights.

target triple = "x86_64-unknown-linux-gnu"

@word = constant [3 x i8] c"ok\00"

declare i32 @strcmp(ptr, ptr)

define i1 @is_ok(ptr %text) !prof !0 {
  %order = call i32 @strcmp(ptr %text, ptr @word)
  %same = icmp eq i32 %order, 0
  ret i1 %same
}

!0 = !{!"function_entry_count", i64 100}
