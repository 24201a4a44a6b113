; RUN: %check-case %s %t 'require<profile-summary>,cgscc(inline)' -flowkeep-keep
; RUN: %audit-case %s %t
; PASSES: require<profile-summary>,cgscc(inline)
; STOCK-22: wrong
; DERIVABLE: yes
; TRUE: emit entry -> 20 180
; The 800 calls that pass true are inlined, and the callee's entry count drops
; to 200 but its branch keeps 820:180. The inlined calls must be subtracted from
; its true edge.

@trace = global i32 1

define void @emit(i1 %wide) {
entry:
  br i1 %wide, label %long, label %short
long:
  call void @note(i32 1)
  ret void
short:
  call void @note(i32 2)
  ret void
}

define void @format(i32 %n) noinline {
entry:
  %usual = icmp ult i32 %n, 800
  br i1 %usual, label %fixed, label %varied
fixed:
  call void @emit(i1 true)
  ret void
varied:
  %wide = icmp uge i32 %n, 980
  call void @emit(i1 %wide) noinline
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
  call void @format(i32 %i)
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 1000
  br i1 %more, label %again, label %done
done:
  %sum = load i32, ptr @trace
  %bad = icmp ne i32 %sum, 1163412673
  %status = zext i1 %bad to i32
  ret i32 %status
}
