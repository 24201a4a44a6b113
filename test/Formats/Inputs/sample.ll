source_filename = "sample.c"

define internal i32 @classify(i32 %n) {
entry:
  %small = icmp ult i32 %n, 30
  br i1 %small, label %low, label %high
low:
  %odd = trunc i32 %n to i1
  %pick = select i1 %odd, i32 1, i32 2
  br label %join
high:
  switch i32 %n, label %join [ i32 40, label %rare
                               i32 50, label %rare ]
rare:
  br label %join
join:
  %class = phi i32 [ %pick, %low ], [ 3, %high ], [ 4, %rare ]
  ret i32 %class
}

define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call i32 @classify(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}
