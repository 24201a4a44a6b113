declare void @use(i32)

define void @route(i32 %kind, i1 %urgent) {
entry:
  br i1 %urgent, label %sort, label %done
sort:
  switch i32 %kind, label %done [
    i32 0, label %left
    i32 1, label %right
    i32 5, label %right
  ]
left:
  call void @use(i32 0)
  br label %done
right:
  call void @use(i32 1)
  br label %done
done:
  ret void
}
