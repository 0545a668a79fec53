#!/usr/bin/env bash
# The steps of docs/hardware.md, by the commands themselves and on the wall clock, on an emulated
# SO-101 as it arrives: with each calibration and each supply. About 90 s each, nearly all waiting.
#
#   tools/benchmarks/first_day.sh [CALIBRATION.json VOLTS]
# shellcheck source=tools/benchmarks/common.sh
source "$(dirname "$0")/common.sh"
calibrations=$(realpath "$(dirname "$0")/../../tests/devices/calibrations")

restart_daemon() {
    kill "$daemon"
    wait "$daemon"
    start_daemon --rig rig.yaml --plant hardware "$@"
}

first_day() {
    cd "$(mktemp -d -p "$scratch")"
    spillrig-emulate first-water --factory --dir virtual --set "arm.calibration=$1" \
        --set "servos.voltage=$2 V" &
    started=($!)
    until [[ -f virtual/rig.yaml ]]; do
        kill -0 $!
        sleep 0.05
    done
    spillrig probe virtual/arm virtual/imu
    spillrig setup --rig rig.yaml --yes
    start_daemon --rig rig.yaml --plant hardware
    spillrig ready
    spillrig grip
    spillrig calibrate
    restart_daemon --with calibration.yaml
    spillrig-emulate --dir virtual --provoke wave
    spillrig run first-water
    wave=$(spillrig-emulate --dir virtual --provoke wave)
    spillrig release
    spillrig park
    spillrig disable
    stop_started
}

files=("$calibrations"/*.json) supplies=(5 7.4 12)
(($# == 0)) || files=("$(realpath "$1")") supplies=("$2")
for file in "${files[@]}"; do
    for volts in "${supplies[@]}"; do
        first_day "$file" "$volts" >"$scratch/log"
        echo "$(basename "$file"), $volts V: PASS (EMULATED), with a true wave of $wave mm"
    done
done
