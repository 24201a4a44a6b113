; Machine-level records equal those that follow from qemu's log, in order.
; RUN: %check-trace qemu %s %t-O0.exe -Xclang -disable-llvm-passes -O0 -mno-outline-atomics
; RUN: %check-trace qemu %s %t-exclusive.exe -Xclang -disable-llvm-passes -O2 -mno-outline-atomics -static
; RUN: flowkeep trace %t-exclusive.fktrace | FileCheck %s --check-prefixes=CHECK,EXCLUSIVE
; RUN: %check-trace qemu %s %t-lse.exe -Xclang -disable-llvm-passes -O2 -march=armv8.4-a+rcpc -mllvm -aarch64-redzone
; RUN: flowkeep trace %t-lse.fktrace | FileCheck %s --check-prefixes=CHECK,LSE
; RUN: %check-trace qemu %s %t-tiny.exe -Xclang -disable-llvm-passes -O2 -mno-outline-atomics -mcmodel=tiny -fPIC -fuse-ld=bfd
; RUN: flowkeep trace %t-tiny.fktrace | grep 'R .* 8 plain .* LDRDl'
; RUN: sed s/initialexec/localexec/ %s > %t.ll
; RUN: %check-trace qemu %t.ll %t-large.exe -Xclang -disable-llvm-passes -O2 -mno-outline-atomics -mcmodel=large -fno-pic
; The linker turns the load of a thread-local offset into a constant.
; RUN: %check-trace qemu %s %t-gnu.exe -Xclang -disable-llvm-passes -O2 -mno-outline-atomics -fPIC -fuse-ld=bfd -fno-integrated-as

; A call to libgcc's atomics is recorded as the instruction that it stands for.
; RUN: flowkeep cc %aarch64 --trace=machine -O2 -Xclang -disable-llvm-passes -static -w %s -o %t-outline.exe
; RUN: env FLOWKEEP_TRACE=%t-outline.fktrace %qemu %t-outline.exe
; RUN: flowkeep trace --function=atomics %t-outline.fktrace | FileCheck %s --check-prefix=OUTLINE
; OUTLINE: R [[AT:0x[0-9a-f]+]] 1 atomic {{.*}} BL#
; OUTLINE-NEXT: W [[AT]] 1 atomic {{.*}} BL#
; OUTLINE: W [[AT]] 2 atomic {{.*}} BL#
; OUTLINE: W [[AT]] 16 atomic {{.*}} BL#

target triple = "aarch64-unknown-linux-gnu"

@bytes = global [4096 x i8] zeroinitializer, align 64
@word = dso_local global i32 5
@local = thread_local(initialexec) global [4 x i64] zeroinitializer

; CHECK-DAG: R {{.*}} 2 plain {{.*}} LDRSHXroW
; CHECK-DAG: W {{.*}} 8 plain {{.*}} STRXroW
; CHECK-DAG: R {{.*}} 1 plain {{.*}} LDRBBroX
; CHECK-DAG: R {{.*}} 4 plain {{.*}} LDURWi
; CHECK-DAG: W {{.*}} 8 thread-local
define double @modes(ptr %p, i32 %negative, i32 %positive, i64 %wide) noinline {
  %signed = sext i32 %negative to i64
  %a = getelementptr i16, ptr %p, i64 %signed
  %half = load volatile i16, ptr %a
  %long = sext i16 %half to i64
  %unsigned = zext i32 %positive to i64
  %b = getelementptr i64, ptr %p, i64 %unsigned
  store volatile i64 %long, ptr %b
  %c = getelementptr i8, ptr %p, i64 %wide
  load volatile i8, ptr %c
  %d = getelementptr i8, ptr %p, i64 -3
  load volatile i32, ptr %d, align 1
  %global = load volatile i32, ptr @word
  %own = call ptr @llvm.threadlocal.address(ptr @local)
  %e = getelementptr i64, ptr %own, i64 2
  store volatile i64 %wide, ptr %e
  %real = sitofp i32 %global to double
  %scaled = fmul double %real, 0x400921FB54442D18
  ret double %scaled
}

; CHECK-DAG: W {{.*}} 8 plain {{.*}} STRXpre
; CHECK-DAG: R {{.*}} 4 plain {{.*}} LDRWpost
define ptr @indexing(ptr %p, ptr %q) noinline {
  load volatile i32, ptr %q
  %after = getelementptr i8, ptr %q, i64 12
  %before = getelementptr i8, ptr %p, i64 -24
  store volatile ptr %after, ptr %before
  ret ptr %before
}

; CHECK-DAG: R {{.*}} 16 plain {{.*}} LDPXi
; CHECK-DAG: W {{.*}} 32 plain {{.*}} STPQi
define i64 @pairs(ptr %p, <8 x i32> %v) noinline {
  %next = getelementptr i64, ptr %p, i64 1
  %a = load i64, ptr %p
  %b = load i64, ptr %next
  %far = getelementptr i8, ptr %p, i64 64
  store <8 x i32> %v, ptr %far, align 16
  %sum = add i64 %a, %b
  ret i64 %sum
}

; CHECK-DAG: R {{.*}} 48 plain {{.*}} LD3Threev4s_POST
; CHECK-DAG: W {{.*}} 16 plain {{.*}} ST2Twov8b
; CHECK-DAG: R {{.*}} 8 plain {{.*}} LD4Rv8h
; CHECK-DAG: W {{.*}} 8 plain {{.*}} ST2i32
define ptr @structures(ptr %p, ptr %q, i64 %step, <8 x i8> %v) noinline {
  %three = call {<4 x i32>, <4 x i32>, <4 x i32>} @llvm.aarch64.neon.ld3.v4i32.p0(ptr %p)
  %next = getelementptr i8, ptr %p, i64 %step
  %first = extractvalue {<4 x i32>, <4 x i32>, <4 x i32>} %three, 0
  call void @llvm.aarch64.neon.st2.v8i8.p0(<8 x i8> %v, <8 x i8> %v, ptr %q)
  %four = call {<8 x i16>, <8 x i16>, <8 x i16>, <8 x i16>} @llvm.aarch64.neon.ld4r.v8i16.p0(ptr %q)
  %last = extractvalue {<8 x i16>, <8 x i16>, <8 x i16>, <8 x i16>} %four, 3
  %second = bitcast <8 x i16> %last to <4 x i32>
  call void @llvm.aarch64.neon.st2lane.v4i32.p0(<4 x i32> %first, <4 x i32> %second, i64 1, ptr %q)
  ret ptr %next
}

; EXCLUSIVE-DAG: R {{.*}} 1 atomic {{.*}} LDAXRB
; EXCLUSIVE-DAG: W {{.*}} 1 atomic {{.*}} STLXRB
; EXCLUSIVE-DAG: W {{.*}} 16 atomic {{.*}} STLXPX
; LSE-DAG: R {{.*}} 1 atomic {{.*}} LDADDALB
; LSE-DAG: W {{.*}} 1 atomic {{.*}} LDADDALB
; LSE-DAG: W {{.*}} 16 atomic {{.*}} CASPALX
; LSE-DAG: W {{.*}} 2 atomic {{.*}} STLURHi
; CHECK-DAG: R {{.*}} 4 atomic {{.*}} LDA
define void @atomics(ptr %p) noinline {
  atomicrmw add ptr %p, i8 1 seq_cst
  atomicrmw nand ptr %p, i64 9 monotonic
  atomicrmw xchg ptr %p, i32 2 acquire
  cmpxchg ptr %p, i32 2, i32 3 seq_cst seq_cst
  cmpxchg ptr %p, i32 2, i32 4 release monotonic
  cmpxchg weak ptr %p, i16 3, i16 5 acq_rel acquire
  cmpxchg ptr %p, i128 0, i128 1 seq_cst seq_cst
  atomicrmw or ptr %p, i128 8 seq_cst
  %near = getelementptr i8, ptr %p, i64 6
  store atomic i16 1, ptr %near release, align 2
  load atomic volatile i32, ptr %p acquire, align 4
  fence seq_cst
  ret void
}

; CHECK-DAG: R {{.*}} 4 plain {{.*}} JumpTableDest32
define void @table(ptr %p, i32 %way) noinline {
  %slot = alloca [4 x i32]
  switch i32 %way, label %none [
    i32 0, label %a   i32 1, label %b   i32 2, label %c   i32 3, label %d
    i32 4, label %a   i32 5, label %c   i32 6, label %b   i32 7, label %d
    i32 8, label %b   i32 9, label %a   i32 10, label %d  i32 11, label %c
    i32 12, label %a  i32 13, label %b  i32 14, label %c]
a:
  store volatile i8 1, ptr %p
  ret void
b:
  store volatile i16 1, ptr %p
  ret void
c:
  %on.stack = getelementptr i32, ptr %slot, i32 2
  store volatile i32 1, ptr %on.stack
  ret void
d:
  store volatile i64 1, ptr %p
  ret void
none:
  ret void
}

define i32 @main() {
  %p = getelementptr i8, ptr @bytes, i64 1024
  %q = getelementptr i8, ptr @bytes, i64 2048
  call double @modes(ptr %p, i32 -7, i32 9, i64 -100)
  call ptr @indexing(ptr %p, ptr %q)
  call i64 @pairs(ptr %p, <8 x i32> zeroinitializer)
  call ptr @structures(ptr %p, ptr %q, i64 100, <8 x i8> zeroinitializer)
  call void @atomics(ptr %p)
  call void @table(ptr %p, i32 5)
  call void @table(ptr %p, i32 13)
  ret i32 0
}
