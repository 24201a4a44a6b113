; Control height reduction joins biased tests into one, and clones the slow way.
; RUN: %recount %s %t 'require<profile-summary>,function(chr)' -flowkeep-keep | FileCheck %s
; CHECK: function check: 1000 calls
; Two calls take the slow way. The counts cannot say that they are different ones.
; CHECK-NEXT: entry: 1000 -> entry.split ~99{{[7-9]}}, entry.split.nonchr ~{{[1-3]$}}
; CHECK-NEXT: select {{.*}}: true ~1000, false ~0
; CHECK-NEXT: select {{.*}}: true ~999, false ~1
; CHECK-NEXT: entry.split: ~99{{.}} -> first ~99{{.}}, middle 0
; CHECK: first.nonchr: ~{{[12]}} ->
; CHECK: done: 1000
; RUN: flowkeep audit --passes='require<profile-summary>,function(chr)' --run --keep --threshold=0.5 %s

@sink = global i32 0

define void @check(i32 %n) {
entry:
  %a = icmp ne i32 %n, 7
  %b = icmp ne i32 %n, 500
  br i1 %a, label %first, label %middle
first:
  store volatile i32 1, ptr @sink
  br label %middle
middle:
  br i1 %b, label %second, label %done
second:
  store volatile i32 2, ptr @sink
  br label %done
done:
  ret void
}

define i32 @main() {
entry:
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @check(i32 %n)
  %next = add i32 %n, 1
  %more = icmp ult i32 %next, 1000
  br i1 %more, label %loop, label %exit
exit:
  ret i32 0
}
