@sink = global i32 0

define void @"<script>a&amp;\22b'\5C</script>"(i32 %n) noinline {
"<b>&lt;\22":
  %rare = icmp ult i32 %n, 10
  br i1 %rare, label %"x\5Cn\22]", label %done
"x\5Cn\22]":
  store volatile i32 1, ptr @sink
  br label %done
done:
  ret void
}

define i32 @main() {
entry:
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @"<script>a&amp;\22b'\5C</script>"(i32 %n)
  %next = add i32 %n, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret i32 0
}
