/* The programs that interpreter.c runs. Each finds its size on the stack.

   `12` pushes a number, `a` pushes a local, `=a` pops into it, `+a` adds one to
   it, and `name:` is a label. Any other word is an opcode. Operands are pushed
   from left to right, and a store takes the address before the value. */

#ifndef FLOWKEEP_BENCH_HELD_OUT_BYTECODE_H
#define FLOWKEEP_BENCH_HELD_OUT_BYTECODE_H

/* Counts the primes below n. */
static const char Sieve[] =
    "=n 0 =c 0 n 0 fill 2 =i "
    "outer: i loadb jnz next +c i dup mul =j "
    "inner: j n jge next j 1 storeb j i add =j jmp inner "
    "next: +i i n jlt outer c emit halt";

/* Sorts n random words, and hashes the result. */
static const char Quicksort[] =
    "=n 0 =i make: i 100000 random store +i i n jlt make "
    "0 n 1 sub call sort 0 =h 0 =i "
    "sum: h 31 mul i load add =h +i i n jlt sum h emit halt "
    "sort: =h =l l h jge done l h add 1 shr load =p l =i h =j "
    "up: i load p jge down +i jmp up "
    "down: j load p jle meet j 1 sub =j jmp down "
    "meet: i j jgt split i load i j load store j swap store +i j 1 sub =j "
    "i j jle up "
    "split: l j call sort i h call sort "
    "done: ret";

/* The edit distance of two random strings of n letters, a row at a time. */
static const char EditDistance[] =
    "=n 0 =i make: i 4 random storeb +i i n 2 mul jlt make "
    "0 =j first: j j store +j j n jle first 0 =i "
    "row: 0 load =d 0 i 1 add store 0 =j "
    "cell: d i loadb n j add loadb eq not add j load 1 add min "
    "+j j load dup =d 1 add min j swap store j n jlt cell "
    "+i i n jlt row n load emit halt";

/* Counts the ways to place n queens, with masks of the attacked squares. */
static const char Queens[] =
    "=n 1 n shl 1 sub 0 0 0 call place emit halt "
    "place: =r =l =c =a c a jne search 1 ret "
    "search: 0 =s c l or r or a and a xor =f "
    "try: f jz done f f neg and =b f b xor =f "
    "a c b or l b or 1 shl r b or 1 shr call place s add =s jmp try "
    "done: s ret";

/* Counts n skewed keys in a table with linear probing. A key is at an even
   address, and its count follows it. */
static const char Histogram[] =
    "=n 0 =i clear: i 0 store +i i 2048 jlt clear 0 =m 0 =u "
    "draw: 900 random 1 add random 1 add =k k k mul 40503 mul 7 shr =h "
    "probe: h 1024 mod 2 mul =s s load dup jz new k jeq found +h jmp probe "
    "new: drop s k store +u "
    "found: +s s s load 1 add dup m max =m store "
    "n 1 sub dup =n jnz draw u emit m emit halt";

/* Sums the escape times on an n by n grid, with 12 bits of fraction. */
static const char Mandelbrot[] =
    "=n 0 =s 0 =v "
    "row: 0 =u "
    "point: u 12288 mul n div 8192 sub =a v 8192 mul n div 4096 sub =b "
    "0 =x 0 =y 0 =i "
    "step: x x mul 12 shr =p y y mul 12 shr =q 16384 p q add lt jnz out "
    "x y mul 2048 div b add =y p q sub a add =x +i i 40 jlt step "
    "out: s i add =s +u u n jlt point +v v n jlt row s emit halt";

#endif
