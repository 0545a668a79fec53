#!/usr/bin/env bash
# The steps of docs/hardware.md on an emulated SO-101 as it arrives. Run in an empty folder.
set -euo pipefail
export SPILLRIG_SOCKET=$PWD/socket SPILLRIG_TRIALS=$PWD/trials
daemon=''

start_daemon() {
    if [ -n "$daemon" ]; then
        kill "$daemon"
        wait "$daemon"
    fi
    spillrigd --rig rig.yaml --plant hardware "$@" &
    daemon=$!
    until spillrig status >/dev/null 2>&1; do
        kill -0 "$daemon"
        sleep 0.1
    done
}

spillrig-emulate --factory --dir virtual first-water &
emulator=$!
trap 'kill $daemon $emulator; wait' EXIT
until [ -f virtual/rig.yaml ]; do
    kill -0 "$emulator"
    sleep 0.05
done

spillrig probe virtual/arm virtual/imu
spillrig setup --rig rig.yaml --yes
start_daemon
spillrig ready
spillrig grip
spillrig calibrate
start_daemon --with calibration.yaml
spillrig run first-water
spillrig park && exit 1 # refused while it holds the cup
spillrig release
spillrig park
spillrig disable
spillrig status
echo "torque $(spillrig-emulate --dir virtual --provoke 'arm 2 peek 40 1')"
