#!/usr/bin/env bash
# guides.sh ROOT BUILD: makes the files that the guides' commands take as given.
set -euo pipefail
ln -s "$1/examples" examples
ln -s "$2" build
cp examples/demo.c app.c
echo 'int unused(void) { return 1; }' >util.c
touch input.txt
# shellcheck disable=SC2016 # This is make's syntax.
printf 'app: app.c\n\t$(CC) -O2 app.c -o app\nclean:\n\trm -f app\n' >Makefile
clang -O2 -Xclang -disable-llvm-passes -emit-llvm -S app.c -o test.ll
echo '; RUN: opt -passes=sroa,simplifycfg -S %s' >>test.ll
clang -O2 -fprofile-generate app.c -o stock
LLVM_PROFILE_FILE=app.profraw ./stock >/dev/null
llvm-profdata merge app.profraw -o app.profdata
