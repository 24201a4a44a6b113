#!/usr/bin/env bash
# The part of sandboxes.c that needs root. It works where any user can reach.
set -euo pipefail
trap 'echo "failed at line $LINENO" >&2' ERR
folder=$(mktemp -d -p /tmp)
trap 'rm -rf "$folder"' EXIT
cp app "$folder" && cd "$folder" && mkdir jail && chmod 755 .
nobody() { setpriv --reuid=65534 --regid=65534 --clear-groups "$@"; }
calls() { flowkeep show --function=serve app.fkprof | grep " ${1}000000  serve"; }

[[ -z $(./app user 2>&1) ]]
calls 3
[[ -z $(./app root 2>&1) && -z $(ls jail) ]]
calls 6
./app plain
calls 9

# A profile that may be written, in a folder that may not, and in a sticky one.
chmod 666 app.fkprof
[[ -z $(nobody ./app plain 2>&1) ]]
calls 12
chmod 1777 .
[[ -z $(nobody ./app plain 2>&1) ]]
calls 15
[[ $(stat -c %u:%a app.fkprof*) == 0:666 ]]

chown 65534 app.fkprof
./app plain
[[ $(stat -c %u app.fkprof) == 65534 ]]

rm app.fkprof && chmod 755 .
nobody ./app plain 2>&1 | grep 'cannot write the profile: Permission denied'
