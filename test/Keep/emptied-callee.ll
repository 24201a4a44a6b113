; The inliner empties a function once its last call is inlined. The function's
; counts must go with its body, also when that last caller never ran.
; Under valgrind the new block cannot take the address, and so the counts, of
; an old one.
; UNSUPPORTED: sanitized
; RUN: %valgrind --undef-value-errors=no opt -load-pass-plugin=%plugin \
; RUN:   -flowkeep-keep -flowkeep-verify-each-edit -S %s \
; RUN:   -passes='profile-repair,cgscc(inline),profile-verify' | FileCheck %s

; CHECK-NOT: @borrowed
; CHECK: define void @hot({{.*}} !prof ![[HOT:[0-9]+]]
; CHECK: define void @cold({{.*}} !prof ![[COLD:[0-9]+]]
; CHECK-DAG: ![[HOT]] = !{!"function_entry_count", i64 100}
; CHECK-DAG: ![[COLD]] = !{!"function_entry_count", i64 0}

declare void @effect() nounwind willreturn

; Its calls ran in a library, uncounted. Inlining it into @hot revives it.
define available_externally void @borrowed(i1 %c) alwaysinline nounwind !prof !0 {
entry:
  br i1 %c, label %then, label %done
done:
  ret void
then:
  call void @effect()
  br label %done
}

define void @hot(i1 %c) !prof !1 {
  call void @borrowed(i1 %c)
  ret void
}

define void @cold(i1 %c) !prof !0 {
  call void @borrowed(i1 %c)
  ret void
}

!0 = !{!"function_entry_count", i64 0}
!1 = !{!"function_entry_count", i64 100}
