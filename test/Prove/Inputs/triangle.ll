define i32 @pick(i1 %first) {
entry:
  br i1 %first, label %side, label %join
side:
  br label %join
join:
  %value = phi i32 [ 1, %side ], [ 2, %entry ]
  ret i32 %value
}
