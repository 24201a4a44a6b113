; Every kind of IR access, with its address and value. The data is mapped at a
; fixed place, so that the addresses can be spelled out.
; RUN: flowkeep opt -passes='trace-gen<values>,verify' %s -o %t.bc
; RUN: clang -O1 -w -Xclang -disable-llvm-passes %t.bc %tracer -o %t.exe
; RUN: env FLOWKEEP_TRACE=%t.fktrace %t.exe
; RUN: flowkeep trace --function=touch %t.fktrace 2> %t.err | FileCheck %s --implicit-check-not=touch
; RUN: FileCheck %s --check-prefix=MISSED < %t.err

; Optimising afterwards loses nothing.
; RUN: clang -O2 -w %t.bc %tracer -Wl,--gc-sections -fuse-ld=lld -o %t.exe
; RUN: env FLOWKEEP_TRACE=%t.fktrace %t.exe
; RUN: flowkeep trace --function=touch %t.fktrace | FileCheck %s --implicit-check-not=touch

; Probes are not traced in their turn, and they compile for Arm.
; RUN: flowkeep opt -passes=trace-gen %t.bc -o - | llvm-dis | tail -n +2 > %t.twice
; RUN: llvm-dis < %t.bc | tail -n +2 | cmp - %t.twice
; RUN: flowkeep opt -mtriple=aarch64-linux-gnu -passes=trace-gen %s | llc -verify-machineinstrs -o %t.s

define void @touch(ptr %p, i64 %n, <4 x i1> %mask) noinline {
  %p8 = getelementptr i8, ptr %p, i64 8
  %p64 = getelementptr i8, ptr %p, i64 64

; CHECK:      1 W 0x50000000 4 plain 0 touch store#2 {{.*}} = 0x00000007
; CHECK-NEXT: 1 R 0x50000000 1 plain 1 touch load#3 {{.*}} = 0x07
; CHECK-NEXT: 1 W 0x50000040 16 plain {{.*}} = 0x00000004000000030000000200000001
  store i32 7, ptr %p
  %byte = load volatile i8, ptr %p
  store <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr %p64

; CHECK-NEXT: 1 R 0x50000000 4 atomic {{.*}} = 0x00000007
; CHECK-NEXT: 1 W 0x50000000 4 atomic {{.*}} = 0x00000009
  %old = atomicrmw add ptr %p, i32 2 seq_cst

; A comparison that fails writes nothing.
; CHECK-NEXT: 1 R 0x50000000 4 atomic {{.*}} = 0x00000009
; CHECK-NEXT: 1 R 0x50000000 4 atomic {{.*}} = 0x00000009
; CHECK-NEXT: 1 W 0x50000000 4 atomic {{.*}} = 0x00000005
  %no = cmpxchg ptr %p, i32 1, i32 5 seq_cst seq_cst
  %yes = cmpxchg ptr %p, i32 9, i32 5 seq_cst seq_cst

; CHECK-NEXT: 1 R 0x50000040 12 bulk {{.*}} llvm.memcpy#8
; CHECK-NEXT: 1 W 0x50000008 12 bulk {{.*}} llvm.memcpy#8
; CHECK-NEXT: 1 W 0x50000000 3 bulk {{.*}} llvm.memset#9
  call void @llvm.memcpy.p0.p0.i64(ptr %p8, ptr %p64, i64 %n, i1 false)
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 3, i1 false)
  %none = sub i64 %n, 12
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %none, i1 false)

; CHECK-NEXT: 1 R 0x50000044 4 lane {{.*}} = 0x00000002
; CHECK-NEXT: 1 R 0x5000004c 4 lane {{.*}} = 0x00000004
; CHECK-NEXT: 1 W 0x50000108 4 lane {{.*}} = 0x00000002
; CHECK-NEXT: 1 W 0x50000190 4 lane {{.*}} = 0x00000004
; CHECK-NEXT: 1 W 0x50000008 8 lane {{.*}} llvm.masked.compressstore
  %lanes = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %p64, <4 x i1> %mask, <4 x i32> zeroinitializer)
  %places = getelementptr i32, ptr %p, <4 x i64> <i64 99, i64 66, i64 77, i64 100>
  call void @llvm.masked.scatter.v4i32.v4p0(<4 x i32> %lanes, <4 x ptr> align 4 %places, <4 x i1> %mask)
  call void @llvm.masked.compressstore.v4i32(<4 x i32> %lanes, ptr %p8, <4 x i1> %mask)

; CHECK-NEXT: 1 R 0x50000040 24 bulk {{.*}} call#
  call void @byCopy(ptr byval([3 x i64]) %p64)

; An offset too large for a site stays in the address.
; CHECK-NEXT: 1 W 0x50000009 1 plain {{.*}} store#
  %far = getelementptr i8, ptr %p, i64 u0x100000000
  %back = getelementptr i8, ptr %far, i64 -4294967288
  %next = getelementptr i8, ptr %back, i64 1
  store i8 0, ptr %next

; MISSED: warning: {{.*}}are not recorded (executions: 1)
  call void asm sideeffect "nop", "~{memory}"()
  ret void
}

define void @byCopy(ptr byval([3 x i64]) %copy) noinline {
  ret void
}

declare ptr @mmap(ptr, i64, i32, i32, i32, i64)

define i32 @main() {
  %p = call ptr @mmap(ptr inttoptr (i64 u0x50000000 to ptr), i64 4096, i32 3, i32 u0x32, i32 -1, i64 0)
  call void @touch(ptr %p, i64 12, <4 x i1> <i1 false, i1 true, i1 false, i1 true>)
  ret i32 0
}
