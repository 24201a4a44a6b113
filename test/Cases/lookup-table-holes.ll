; RUN: %check-case %s %t 'simplifycfg<switch-to-lookup>' -flowkeep-keep
; RUN: %check-case %s %t 'simplifycfg-pu<switch-to-lookup>'
; RUN: %decide-case %s %t values 'simplifycfg<switch-to-lookup>' -flowkeep-keep
; RUN: %decide-case %s %t all 'simplifycfg<switch-to-lookup>' -flowkeep-keep
; RUN: %decide-case %s %t all 'simplifycfg-pu<switch-to-lookup>'
; RUN: %audit-case %s %t
; RUN: %prove-case %s %t
; PASSES: simplifycfg<switch-to-lookup>
; STOCK-22: wrong
; DERIVABLE: no
; BOUNDS: price entry -> 400..1000 0..600
; TRUE: price entry -> 900 100
; The switch becomes a range check and a table, and all 600 default calls are
; put on the out-of-range edge although 500 of them hit the hole at 2. With @mix
; = 1 the input profile is the same and only 100 hit the hole.

target triple = "x86_64-pc-linux-gnu"

@trace = global i32 1
@mix = global i32 0
@items = constant [2 x [10 x i32]] [
  [10 x i32] [i32 0, i32 1, i32 3, i32 4, i32 2, i32 2, i32 2, i32 2, i32 2, i32 9],
  [10 x i32] [i32 0, i32 1, i32 3, i32 4, i32 9, i32 9, i32 9, i32 9, i32 9, i32 2]]

define i32 @price(i32 %item) noinline {
entry:
  switch i32 %item, label %unlisted [
    i32 0, label %tea
    i32 1, label %rice
    i32 3, label %salt
    i32 4, label %oil
  ]
tea:
  br label %out
rice:
  br label %out
salt:
  br label %out
oil:
  br label %out
unlisted:
  br label %out
out:
  %cost = phi i32 [ 41, %tea ], [ 7, %rice ], [ 230, %salt ], [ 19, %oil ], [ 500, %unlisted ]
  ret i32 %cost
}

define void @note(i32 %v) noinline {
entry:
  %old = load i32, ptr @trace
  %scaled = mul i32 %old, 31
  %new = add i32 %scaled, %v
  store i32 %new, ptr @trace
  ret void
}

define i32 @main() {
entry:
  %mix = load i32, ptr @mix
  br label %again
again:
  %i = phi i32 [ 0, %entry ], [ %i.next, %again ]
  %digit = urem i32 %i, 10
  %p = getelementptr [2 x [10 x i32]], ptr @items, i32 0, i32 %mix, i32 %digit
  %item = load i32, ptr %p
  %cost = call i32 @price(i32 %item)
  call void @note(i32 %cost)
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 1000
  br i1 %more, label %again, label %done
done:
  %sum = load i32, ptr @trace
  %bad = icmp ne i32 %sum, 1382952781
  %status = zext i1 %bad to i32
  ret i32 %status
}
