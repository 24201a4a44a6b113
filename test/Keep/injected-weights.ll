; prof-inject gives weights to a branch that never ran, and changes nothing else.
; RUN: printf 'function f\nentry 100\nblock never 0\n' > %t.txt
; RUN: flowkeep opt -passes=profile-load -flowkeep-profile=%t.txt %s -o %t.bc
; RUN: flowkeep opt -flowkeep-keep -passes='function(prof-inject),profile-verify' -S %t.bc | FileCheck %s
; CHECK: br i1 %second, label %left, label %done{{$}}

declare void @effect() nounwind willreturn

define void @f(i1 %first, i1 %second) {
entry:
  br i1 %first, label %never, label %done
never:
  br i1 %second, label %left, label %done
left:
  call void @effect()
  br label %done
done:
  ret void
}
