; Calls @f with each number from 0 to 99.

declare i32 @f(i32)

define void @use(i32 %value) noinline {
  ret void
}

define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %result = call i32 @f(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}
