#!/bin/bash
# Through the emulator and the daemon, in real time:
#   imus.sh trials      modbus-arm's sweep with each map on RTU and TCP, beside its simulation
#   imus.sh calibrate [RIG]   how far "spillrig calibrate" misses an IMU that is mounted 5 deg off
# With no argument it does both.
# shellcheck source=tools/benchmarks/common.sh
source "$(dirname "$0")/common.sh"

# A setting for the daemon alone, then the emulator's options.
start_rig() {
    spillrig-emulate --dir "$scratch/rig" "${@:2}" >/dev/null &
    started=($!)
    until [ -e "$scratch/rig/rig.yaml" ]; do
        kill -0 "${started[0]}"
        sleep 0.05
    done
    start_daemon --rig "$scratch/rig/rig.yaml" --plant hardware --set "$1"
    spillrig enable >/dev/null
}

row() {
    printf '%-26s %-8s %8.2f %10.3f\n' "$1" "$(grep -oP '"verdict": "\K\w+' <<<"$2")" \
        "$(member peak_wave_mm <<<"$2")" "$(member rms_tilt_error_deg <<<"$2")"
}

trials() {
    printf '%-26s %-8s %8s %10s\n' "modbus-arm, sweep" verdict "wave, mm" "error, deg"
    row "simulated" "$(spillrig sim sweep --rig modbus-arm --json)"
    for map in leadshine mks-servo42d; do
        for link in RTU TCP; do
            options=(--rig modbus-arm --set "arm.modbus.map=$map")
            [ $link = RTU ] || options+=(--set arm.port=tcp://127.0.0.1:0 --set arm.modbus.ports=shared)
            start_rig emulated=true "${options[@]}"
            row "emulated $map $link" "$(spillrig run sweep --json)"
            stop_started
        done
    done
}

# The true mounting is 3 deg about x and 4 about y. The daemon is told of none.
calibrate() {
    start_rig 'imu.rotation=[0,0,0]' --rig "$1" --set sim.imu_mounting=0 \
        --set 'imu.rotation=[3deg,4deg,0]' --set safety.trust_imu=false
    found=$(spillrig calibrate --json --out "$scratch/calibration.yaml")
    tr -d ' \n' <<<"$found" | grep -oP '"rotation_deg":\[\K[^]]*' | awk -F, -v rig="$1" '{
        printf "calibrate, emulated %s: 5 deg of mounting error, missed by %.2f deg\n", rig,
            sqrt(($1 - 3)^2 + ($2 - 4)^2 + $3^2) }'
    stop_started
}

[ "${1:-}" = calibrate ] || trials
[ "${1:-}" = trials ] || calibrate "${2:-so101}"
