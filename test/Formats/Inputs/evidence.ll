; It has something for each kind of record: one function in several contexts, a
; loop with few trips, an indirect call, a copy of varying size, and a switch.
source_filename = "evidence.c"

@steps = global [2 x ptr] [ptr @twice, ptr @clamp]
@sink = global i32 0
@to = global [16 x i8] zeroinitializer
@from = global [16 x i8] zeroinitializer

define internal i32 @twice(i32 %n) {
entry:
  %result = shl i32 %n, 1
  ret i32 %result
}

define internal i32 @clamp(i32 %n) {
entry:
  %large = icmp sgt i32 %n, 40
  br i1 %large, label %cut, label %done
cut:
  store volatile i32 %n, ptr @sink
  br label %done
done:
  %result = phi i32 [ 40, %cut ], [ %n, %entry ]
  ret i32 %result
}

define internal void @repeat(i32 %times) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %times
  br i1 %more, label %body, label %done
body:
  store volatile i32 %i, ptr @sink
  %next = add nsw i32 %i, 1
  br label %test
done:
  ret void
}

define internal void @middle(i32 %n) {
entry:
  %clamped = call i32 @clamp(i32 %n)
  %times = and i32 %clamped, 3
  call void @repeat(i32 %times)
  ret void
}

define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %low = urem i32 %i, 20
  call void @middle(i32 %low)
  %high = add i32 %i, 30
  call void @middle(i32 %high)
  %rare = icmp eq i32 %low, 0
  %index = zext i1 %rare to i64
  %slot = getelementptr ptr, ptr @steps, i64 %index
  %step = load volatile ptr, ptr %slot
  call i32 %step(i32 %i)
  %size = and i32 %i, 8
  call void @llvm.memcpy.p0.p0.i32(ptr @to, ptr @from, i32 %size, i1 false)
  %kind = urem i32 %i, 5
  switch i32 %kind, label %other [ i32 0, label %latch
                                   i32 3, label %latch
                                   i32 1, label %seven ]
seven:
  call void @repeat(i32 7)
  br label %latch
other:
  %odd = trunc i32 %i to i1
  %pick = select i1 %odd, i32 2, i32 3
  store volatile i32 %pick, ptr @sink
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}
