; loop-idiom makes a table loop of a CRC, and reports that it changed nothing.
; RUN: %recount %s %t 'function(loop(loop-idiom))' -flowkeep-keep | FileCheck %s
; CHECK: bit: 100 -> {{.*}} 50, {{.*}} 50
; RUN: %status 1 flowkeep audit --passes='function(loop(loop-idiom))' --run %s | grep '^loop-idiom'

define i16 @crc(i16 %start) {
entry:
  br label %bit
bit:
  %n = phi i32 [ 0, %entry ], [ %n.next, %bit ]
  %crc = phi i16 [ %start, %entry ], [ %crc.next, %bit ]
  %shifted = shl i16 %crc, 1
  %reduced = xor i16 %shifted, 4129
  %top = icmp slt i16 %crc, 0
  %crc.next = select i1 %top, i16 %reduced, i16 %shifted
  %n.next = add nuw nsw i32 %n, 1
  %more = icmp ult i32 %n, 15
  br i1 %more, label %bit, label %done
done:
  ret i16 %crc.next
}

define i32 @main() {
entry:
  br label %again
again:
  %i = phi i16 [ 0, %entry ], [ %next, %again ]
  call i16 @crc(i16 %i)
  %next = add i16 %i, 1
  %more = icmp ult i16 %next, 50
  br i1 %more, label %again, label %end
end:
  ret i32 0
}
