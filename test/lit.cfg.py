import os
import platform
import shlex
import shutil
import subprocess
import sys

import lit.formats

config = globals()["config"]
config.name = "FlowKeep"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll", ".c", ".cpp", ".test"]
config.excludes = ["Inputs", "support", "unit"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.flowkeep_build, "test")

build, tests = config.flowkeep_build, config.test_source_root
root = os.path.dirname(tests)
config.environment.update(
    PATH=os.pathsep.join([f"{build}/bin", config.llvm_bin,
                          # conda-forge has FileCheck here.
                          f"{config.llvm_bin}/../libexec/llvm",
                          os.environ["PATH"]]),
    PYTHONPATH=f"{root}/bench", PYTHONDONTWRITEBYTECODE="1",
    FLOWKEEP_BUILD=build)

if config.sanitized:
    config.available_features.add("sanitized")
    # For the programs that load FlowKeep and have no script to load ASan.
    config.environment["ASAN_OPTIONS"] = (
        "verify_asan_link_order=0:allow_user_poisoning=0")
if config.has_fuzzers:
    config.available_features.add("fuzzers")

if os.geteuid() == 0:
    config.available_features.add("root")

if platform.machine() == "x86_64":
    config.available_features.add("x86-64")
    with open("/proc/cpuinfo") as processor:
        config.available_features |= {"avx2"} & set(processor.read().split())

if (shutil.which("qemu-aarch64") and shutil.which("aarch64-linux-gnu-g++")
        and os.path.isdir(f"{build}/lib/flowkeep/aarch64-linux-gnu")):
    config.available_features.add("qemu-aarch64")
else:
    globals()["lit_config"].note(
        "skipping the runs on AArch64: they need qemu-user and a cross g++")
if os.path.isdir(f"{build}/lib/flowkeep/arm-linux-gnueabihf"):
    config.available_features.add("arm32")

# conda-forge lacks these, and its clang does not see Debian's headers.
is_debian = not os.path.isdir(f"{config.llvm_bin}/../conda-meta")
for feature, is_present in [
        ("chromium", shutil.which("chromium")),
        ("csmith", shutil.which("csmith") and is_debian),
        ("dpkg", shutil.which("dpkg-deb") and is_debian),
        ("corpus", os.path.isdir("/usr/share/duktape") and is_debian)]:
    if is_present:
        config.available_features.add(feature)
    else:
        globals()["lit_config"].note(f"skipping the tests that need {feature}")

rustc = shutil.which("rustc")
if rustc and "LLVM version: 22." in subprocess.run(
        [rustc, "-vV"], capture_output=True, text=True).stdout:
    config.available_features.add("rustc")
    config.environment.update({name: os.environ[name] for name in
                               ("HOME", "RUSTUP_HOME") if name in os.environ})
else:
    globals()["lit_config"].note(
        "skipping the Rust recipe: there is no rustc whose LLVM is 22")

config.substitutions += [(name, shlex.join(words)) for name, words in [
    ("%plugin", [f"{build}/lib/FlowKeep.so"]),
    ("%runtime", [f"{build}/lib/libflowkeep_rt.a"]),
    ("%model-example", [f"{build}/lib/BranchToSwitch.so"]),
    ("%example", [f"{build}/lib/SplitHotEdges.so"]),
    ("%planted", [f"{build}/lib/Planted.so"]),
    ("%careless", [f"{build}/lib/Careless.so"]),
    ("%flowkeep", [f"{build}/bin/flowkeep"]),
    ("%python", [sys.executable]),
    ("%audit-case", [sys.executable, f"{tests}/support/audit_case.py"]),
    ("%check-trace", [sys.executable, f"{tests}/support/check_trace.py"]),
    ("%check-paths", [sys.executable, f"{tests}/support/check_paths.py"]),
    ("%tracer", [f"{build}/lib/libflowkeep_trace.a"]),
    ("%replay", [sys.executable, f"{tests}/support/replay.py"]),
    ("%browse", [sys.executable, f"{tests}/support/browse.py"]),
    ("%guide", [sys.executable, f"{tests}/support/guide.py"]),
    # Under conda-forge's Valgrind, the loader does not expand $ORIGIN.
    ("%valgrind", ["env", f"LD_LIBRARY_PATH={config.llvm_bin}/../lib",
                   "valgrind", "-q"]),
    ("%build", [build]),
    ("%root", [root]),
    ("%bench", [sys.executable, "-m", "flowbench", "--build", build]),
    ("%recount", [sys.executable, f"{tests}/support/recount.py"]),
    ("%check-case", [sys.executable, f"{tests}/support/check_case.py"]),
    ("%decide-case", [sys.executable, f"{tests}/support/decide_case.py"]),
    ("%prove-case", [sys.executable, f"{tests}/support/prove_case.py"]),
    ("%cut-each", [sys.executable, f"{tests}/support/cut_each.py"]),
    ("%from-clang", [sys.executable, f"{tests}/support/from_clang.py"]),
    ("%damage", [sys.executable, f"{tests}/support/damage.py"]),
    ("%status", [sys.executable, f"{tests}/support/status.py"]),
]]
