; RUN: %check-case %s %t 'tailcallelim' -flowkeep-keep
; RUN: %audit-case %s %t
; PASSES: tailcallelim
; STOCK-22: right
; DERIVABLE: yes
; TRUE: unwind <calls> -> 700
; TRUE: unwind tailrecurse -> 700 2100
; Tail recursion becomes a loop, and the entry count drops from 2800 to the 700
; outside calls. LLVM 19 leaves it at 2800.

@trace = global i32 1

define void @unwind(i32 %depth) noinline {
entry:
  %bottom = icmp eq i32 %depth, 0
  br i1 %bottom, label %base, label %deeper
deeper:
  call void @note(i32 %depth)
  %less = sub i32 %depth, 1
  call void @unwind(i32 %less)
  ret void
base:
  ret void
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
  br label %again
again:
  %i = phi i32 [ 0, %entry ], [ %i.next, %again ]
  %depth = urem i32 %i, 7
  call void @unwind(i32 %depth)
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 700
  br i1 %more, label %again, label %done
done:
  %sum = load i32, ptr @trace
  %bad = icmp ne i32 %sum, -1963429503
  %status = zext i1 %bad to i32
  ret i32 %status
}
