#!/usr/bin/env bash
# seed.sh FOLDER: puts the first inputs of each fuzz target into FOLDER/TARGET.
# LLVM's programs must be on the PATH.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
samples=$here/../Formats/Inputs
mkdir -p "$1"/{arguments,audit,metadata,profile,records,side,trace}
cd "$1"

cp -r "$here"/Inputs/. .
cp "$samples"/*.fkprof records
head -c 16384 "$samples"/*.counts >side/killed
cp "$samples"/*.fktrace trace
cp "$samples"/*.json audit
cp "$samples"/*.txt profile

opt -passes=pgo-instr-gen,instrprof "$samples/sample.ll" -o counted.bc
clang -w -fprofile-generate counted.bc -o counted
LLVM_PROFILE_FILE=counted.profraw ./counted
llvm-profdata merge counted.profraw -o profile/counted.profdata
for form in binary extbinary; do
  llvm-profdata merge --sample --$form profile/sampled.txt -o profile/sampled.$form
done
rm counted*
