; The module inliner deletes a caller once it has inlined it. What had been
; inlined into that caller has lost its calls all the same.
; RUN: %recount %s %t 'module-inline' -flowkeep-keep | FileCheck %s
; CHECK: function leaf: {{~?}}0 calls

@sink = global i32 0

define void @leaf() {
  store volatile i32 1, ptr @sink
  ret void
}

define internal void @middle() {
  call void @leaf()
  store volatile i32 2, ptr @sink
  store volatile i32 3, ptr @sink
  ret void
}

define i32 @main() {
  call void @middle()
  call void @middle()
  ret i32 0
}
