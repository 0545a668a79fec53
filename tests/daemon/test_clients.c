/* What the daemon's clients do: loading the cup, campaigns, the stream and the Python example. */
#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/check.h"
#include "support/live_daemon.h"

#define IDEAL "exec spillrigd --rig ideal --set rate=200 >/dev/null"

static void assert_refused(const char *command, int status, const char *remedy)
{
    struct ran ran = shell("%s", command);
    assert_contains(ran.err, remedy);
    assert_int_equal(ran.status, status);
}

static void from_parked_to_loaded_and_back(void **state)
{
    (void)state;
    start_daemon("exec spillrigd --plant sim --set sim.parked=true >/dev/null");
    assert_refused("spillrig run across", STATUS_RIG_FAULT, "spillrig ready");
    assert_below(number_in(shell_json("spillrig ready --json"), "tilt_deg"), 2);
    assert_true(json_is_true(json_object_get(shell_json("spillrig grip --json"), "loaded")));
    assert_refused("spillrig park", STATUS_RIG_FAULT, "spillrig release");
    assert_refused("spillrig disable", STATUS_BAD_INPUT, "--yes");
    assert_refused("spillrig run across --set rate=100", STATUS_BAD_INPUT,
                   "rate belongs to the running plant");
    scratch_file("far.yaml",
                 "start: [0.3, 0, 0.2]\nsteps:\n  - dwell: 1\n  - move: {to: [0.9, 0, 0.2]}\n");
    assert_refused("spillrig run $SCRATCH/far.yaml", STATUS_BAD_INPUT, "far.yaml:4");
    assert_int_equal(shell("cd $SCRATCH; { spillrig status | sed -n 's/^  start/start/p'; echo "
                           "'steps: [{dwell: 1}]'; } >here.yaml; spillrig plan here.yaml")
                         .status,
                     0);
    assert_contains(shell("spillrig release && spillrig run $SCRATCH/here.yaml").out,
                    "with NO CUP");
    assert_int_equal(shell("spillrig park").status, 0);
    assert_string_equal(text_in(shell_json("spillrig disable --json"), "state"), "disabled");
}

static void a_campaign_interleaves_pauses_for_a_refill_and_resumes(void **state)
{
    (void)state;
    start_daemon(IDEAL);
    scratch_file(
        "hop.yaml",
        "start: [0.34, 0, 0.24]\nsteps:\n  - move: {to: [0.34, 0.04, 0.24], duration: 0.4}\n");
    const char *sweep = "spillrig sweep $SCRATCH/hop.yaml --daemon --set strategy=level --vary "
                        "cup.height=68mm,99mm --set limits.residual=20mm --set limits.wave=20mm";
    struct ran paused = shell("%s", sweep);
    assert_contains(paused.err, "paused for a refill after trial 1");
    assert_int_equal(paused.status, STATUS_RIG_FAULT);
    json_t *summary = shell_json("%s --json", sweep);
    assert_int_equal(number_in(summary, "resumed"), 1);
    assert_int_equal(number_in(summary, "passed"), 1);
    assert_contains(text_in(json_object_get(summary, "worst"), "command"), "spillrig run");
}

static void a_campaign_passes_over_a_refusal_and_ends_at_the_first_fault(void **state)
{
    (void)state;
    start_daemon(IDEAL);
    const char *faulty =
        scratch_file("faulty.yaml", SHORT_TRIAL "faults:\n  - dropout: {target: imu, at: 0.1}\n");
    struct ran ran =
        shell("spillrig sweep %s --daemon --vary steps.1.move.duration=0.01,1,2", faulty);
    assert_int_equal(ran.status, STATUS_RIG_FAULT);
    assert_contains(ran.err, "trial 2 ended the campaign");
    assert_string_equal(text_in(shell_json("spillrig status --json"), "fault_name"), "imu_silent");
}

static void the_stream_carries_the_signals(void **state)
{
    (void)state;
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int udp = socket(AF_INET, SOCK_DGRAM, 0);
    assert_int_equal(bind(udp, (struct sockaddr *)&address, size), 0);
    getsockname(udp, (struct sockaddr *)&address, &size);
    char text[16384];
    snprintf(text, sizeof text, IDEAL " --stream=%d", ntohs(address.sin_port));
    start_daemon(text);
    ssize_t length = recv(udp, text, sizeof text, 0);
    close(udp);
    json_t *signals = json_loadb(text, (size_t)length, 0, NULL);
    assert_near(number_in(signals, "tilt_deg"), 0, 1e-6);
    assert_above(number_in(signals, "timestamp"), 0);
    json_decref(signals);
}

static void latency_tells_a_rate_or_what_to_change(void **state)
{
    (void)state;
    json_t *found = shell_json("spillrig latency --seconds 1 --json");
    assert_between(number_in(found, "late_p99_us"), number_in(found, "late_p50_us"),
                   number_in(found, "late_max_us"));
    assert_true(number_in(found, "rate_hz") == 1000 ||
                json_array_size(json_object_get(found, "advice")) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(from_parked_to_loaded_and_back, end_daemon),
        cmocka_unit_test_teardown(a_campaign_interleaves_pauses_for_a_refill_and_resumes,
                                  end_daemon),
        cmocka_unit_test_teardown(a_campaign_passes_over_a_refusal_and_ends_at_the_first_fault,
                                  end_daemon),
        cmocka_unit_test_teardown(the_stream_carries_the_signals, end_daemon),
        cmocka_unit_test_teardown(latency_tells_a_rate_or_what_to_change, end_daemon),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
