#!/usr/bin/env bash
# The daemon's tick lateness at 1 kHz, with logging and a console, beside cyclictest (Debian's
# rt-tests) at the same priority; and what that costs in CPU.
#   lateness.sh [SECONDS]
# shellcheck source=tools/benchmarks/common.sh
source "$(dirname "$0")/common.sh"
seconds=${1:-20}

cpu_seconds() {
    cat "/proc/$1"/task/*/schedstat | awk '{ sum += $1 } END { printf "%.6f", sum / 1e9 }'
}

# The share of a core that each process takes over some seconds.
cpu_shares() {
    local daemon_before console_before
    daemon_before=$(cpu_seconds "$daemon")
    console_before=$(cpu_seconds "$console")
    sleep "$1"
    echo "daemon $(calculate "($(cpu_seconds "$daemon") - $daemon_before) * 100 / $1") %," \
        "console $(calculate "($(cpu_seconds "$console") - $console_before) * 100 / $1") %"
}

cat >"$scratch/sway.yaml" <<END
start: [0.33, 0, 0.24]
steps:
  - sine: {axis: y, amplitude: 40 mm, frequency: 0.5 Hz, duration: $seconds s}
END
start_daemon --plant sim --set rate=1000
console=$(tmux -u -f /dev/null -S "$scratch/tmux" new -dP -F '#{pane_pid}' -x 80 -y 24 'exec spillrig console')
started+=("$console")
sleep 1
echo "CPU while idle:      $(cpu_shares 3)"
spillrig run "$scratch/sway.yaml" >/dev/null &
trial=$!
sleep 3
echo "CPU during a trial:  $(cpu_shares $((seconds - 3)))"
wait "$trial"
status=$(spillrig status --json)
stop_started
echo "late, us     median   p99"
printf 'spillrigd  %8.2f %8.2f   (%s overruns, real-time %s)\n' "$(member late_p50_us <<<"$status")" \
    "$(member late_p99_us <<<"$status")" "$(member overruns <<<"$status")" "$(grep -oP '"realtime": \K\w+' <<<"$status")"
cyclictest --mlockall --priority 80 --interval 1000 --duration "$seconds" --nsecs --verbose 2>/dev/null |
    awk -F: '/^ *0: *[0-9]+: *[0-9]+$/ { print $3 / 1000 }' | sort -g |
    awk '{ late[NR] = $1 } END { printf "cyclictest %8.2f %8.2f\n", late[int(NR / 2)], late[int(NR * 0.99)] }'
