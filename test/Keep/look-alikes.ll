; Two equal branches are hoisted as one. The first never took its second
; successor, which says nothing of the merged one.
; RUN: %recount %s %t 'function(simplifycfg<hoist-common-insts;sink-common-insts>)' -flowkeep-keep | FileCheck %s
; CHECK: entry: 4 -> done ~{{[1-3]}}, {{.*}} ~{{[1-3]}}

@sink = global i32 0

define void @f(i1 %side, i32 %n) noinline {
entry:
  br i1 %side, label %left, label %right
left:
  %a = icmp eq i32 %n, 0
  br i1 %a, label %done, label %left.store
left.store:
  store volatile i32 1, ptr @sink
  br label %done
right:
  %b = icmp eq i32 %n, 0
  br i1 %b, label %done, label %right.store
right.store:
  store volatile i32 1, ptr @sink
  br label %done
done:
  ret void
}

define i32 @main() {
  call void @f(i1 true, i32 0)
  call void @f(i1 false, i32 1)
  call void @f(i1 false, i32 1)
  call void @f(i1 false, i32 0)
  ret i32 0
}
