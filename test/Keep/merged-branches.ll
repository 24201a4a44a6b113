; Two branches are merged, and the one whose tag is kept never ran.
; RUN: %recount %s %t 'function(simplifycfg<hoist-common-insts>)' -flowkeep-keep | FileCheck %s
; CHECK-LABEL: function sort: 90 calls
; CHECK-NEXT: entry: 90 -> small.one 30, large.one 60

@sink = global i32 0

define void @sort(i1 %unused, i1 %small) {
entry:
  br i1 %unused, label %never, label %always
never:
  br i1 %small, label %small.one, label %large.one
always:
  br i1 %small, label %via.small, label %via.large
via.small:
  br label %small.one
via.large:
  br label %large.one
small.one:
  store volatile i32 1, ptr @sink
  ret void
large.one:
  store volatile i8 2, ptr @sink
  ret void
}

define i32 @main() {
entry:
  br label %again
again:
  %i = phi i32 [ 0, %entry ], [ %next, %again ]
  %small = icmp ult i32 %i, 30
  call void @sort(i1 false, i1 %small)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 90
  br i1 %more, label %again, label %end
end:
  ret i32 0
}
