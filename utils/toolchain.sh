# shellcheck shell=bash
# For scripts to source at the root: finds the tools that micromamba installed.
if [[ -d .toolchain ]]; then
  export PATH=$PWD/.toolchain/bin:$PATH CMAKE_PREFIX_PATH=$PWD/.toolchain
fi
