#!/usr/bin/env bash
# The steps of docs/tuning.md, in real time, on an emulated SO-101. It takes about three minutes.
set -euo pipefail
PATH=$(cd "$(dirname "$0")/../../build" && pwd):$PATH
folder=$(mktemp -d)
cd "$folder"
export SPILLRIG_SOCKET=$folder/socket SPILLRIG_TRIALS=$folder/trials
daemon=''

spillrig-emulate --dir virtual &
emulator=$!
trap 'kill $daemon $emulator; wait; rm -rf "$folder"' EXIT
until [ -f virtual/rig.yaml ]; do
    kill -0 "$emulator"
    sleep 0.05
done
spillrigd --rig virtual/rig.yaml --plant hardware &
daemon=$!
until spillrig status >/dev/null 2>&1; do
    kill -0 "$daemon"
    sleep 0.1
done

move=(across --set strategy=optimal --with identified.yaml --with gains.yaml)
spillrig ready
spillrig identify
spillrig tune --with identified.yaml
spillrig learn "${move[@]}" --runs 4
spillrig run "${move[@]}" --with learned.yaml
