; The inlined loop is thought never to run. Its weights say that it never ends,
; which would give it a huge frequency.
; RUN: flowkeep opt -flowkeep-keep -passes='cgscc(inline),profile-verify' -S %s | FileCheck %s
; CHECK-LABEL: define void @f
; CHECK: br i1 %{{.*}}, label %loop.i, label %{{[a-z.]+}}, !flowkeep ![[#]]{{$}}

@more = global i1 false

define internal void @wait() alwaysinline !prof !{!"function_entry_count", i64 0} {
entry:
  br label %loop
loop:
  %again = load volatile i1, ptr @more
  br i1 %again, label %loop, label %done, !prof !{!"branch_weights", i32 1000, i32 0}
done:
  ret void
}

define void @f(i1 %c) "use-sample-profile" !prof !{!"function_entry_count", i64 100} {
entry:
  br i1 %c, label %rare, label %done, !prof !{!"branch_weights", i32 0, i32 100}
rare:
  call void @wait()
  br label %done
done:
  ret void
}
