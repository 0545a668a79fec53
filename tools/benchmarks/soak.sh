#!/usr/bin/env bash
# Back-to-back trials with clients coming and going, and the daemon's memory and descriptors.
#   soak.sh [MINUTES]
# shellcheck source=tools/benchmarks/common.sh
source "$(dirname "$0")/common.sh"
minutes=${1:-20}

visit() {
    while sleep 0.3; do
        spillrig status >/dev/null
        timeout 0.02 spillrig status >/dev/null || true
    done
}

start_daemon --plant sim
visit &
started=($! "${started[@]}")
strategies=(pendulum level shaped tilt optimal)
trials=0
minute=0
printf '%6s %6s %12s %12s %8s\n' minute trials 'resident kB' descriptors threads
while ((minute <= minutes)); do
    run=(spillrig run across --set "strategy=${strategies[trials % 5]}")
    if ((++trials % 7 == 0)); then
        timeout --foreground --signal KILL 3 "${run[@]}" >/dev/null || true
    else
        "${run[@]}" >/dev/null || spillrig reset >/dev/null
    fi
    rm -f "$SPILLRIG_TRIALS"/*.ulg
    ((SECONDS >= 60 * minute)) || continue
    descriptors=("/proc/$daemon"/fd/*)
    printf '%6d %6d %12d %12d %8d\n' "$minute" "$trials" "$(awk '/^VmRSS/ { print $2 }' "/proc/$daemon/status")" \
        "${#descriptors[@]}" "$(awk '/^Threads/ { print $2 }' "/proc/$daemon/status")"
    minute=$((minute + (minutes >= 10 ? 2 : 1)))
done
