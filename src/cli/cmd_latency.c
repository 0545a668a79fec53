/* spillrig latency: what rate this machine can hold, and what to change. */
#include "base/clock.h"
#include "cli/command.h"
#include "daemon/pacer.h"

#define TEST_RATE 1000.0 /* Hz */
#define USUAL_SHARE 0.25 /* of a period, that 999 ticks in 1000 may be late */
#define WORST_SHARE 5.0  /* periods, that any tick may be late */

static long seconds = 5;

static double rate_held(const struct lateness *lateness)
{
    static const double rates[] = {1000, 500, 250, 200, 100, 50, 20};
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        if (lateness_quantile(lateness, 0.999) * rates[i] <= USUAL_SHARE &&
            lateness_quantile(lateness, 1) * rates[i] <= WORST_SHARE)
            return rates[i];
    return 0;
}

static void advise(bool applies, const char *advice)
{
    if (!applies)
        return;
    json_append_to(cli.result, "advice", json_string(advice));
    say("- %s\n", advice);
}

static void tell(const struct lateness *lateness, struct privileges privileges, double cpu_percent)
{
    const double rate = rate_held(lateness);
    struct table *table = NULL;
    add_result(members_row(
        &table,
        MEMBERS({"rate_hz", .number = rate},
                {"late_p50_us", ">median", 2, .number = lateness_quantile(lateness, 0.5)},
                {"late_p99_us", ">99 %", 2, .number = lateness_quantile(lateness, 0.99)},
                {"late_p999_us", ">99.9 %", 2, .number = lateness_quantile(lateness, 0.999)},
                {"late_max_us", ">worst", 2, .number = lateness_quantile(lateness, 1)},
                {"cpu_percent", .number = cpu_percent},
                {"realtime", .json = json_boolean(privileges.realtime)},
                {"memory_locked", .json = json_boolean(privileges.locked)},
                {"advice", .json = json_array()})));
    say("Lateness in us at 1 kHz, %s real-time priority:\n",
        privileges.realtime ? "with" : "without");
    table_print(table, cli.text, 2);
    say("Waking on time took %.1f %% of a core. The daemon spends that only while the arm moves "
        "or a trial runs.\n",
        cpu_percent);
    if (rate > 0)
        say("This machine holds %g Hz. A rig's buses may set a lower limit, which spillrigd "
            "checks.\n",
            rate);
    else
        say("This machine does not hold even 20 Hz. Do not run a real arm from it as it is.\n");
    advise(
        !privileges.realtime,
        "Allow real-time priority: add \"@dialout - rtprio 80\" to /etc/security/limits.conf and "
        "log in again, or use the systemd unit.");
    advise(
        !privileges.locked,
        "Allow locked memory: add \"@dialout - memlock unlimited\" to /etc/security/limits.conf.");
    advise(rate < TEST_RATE, "Set the CPU's governor to \"performance\", close busy programs, and "
                             "leave any virtual machine.");
    advise(rate < TEST_RATE && privileges.realtime,
           "If that is not enough, boot a PREEMPT_RT kernel, such as Debian's linux-image-rt "
           "packages.");
}

static void run(void)
{
    struct lateness lateness = {0};
    struct privileges privileges = pacer_claim_privileges();
    struct pacer pacer;
    pacer_init(&pacer, TEST_RATE);
    clock_t cpu = clock();
    while (pacer_deadline(&pacer) < pacer.start + (double)seconds) {
        double late = pacer_wait(&pacer, true);
        lateness_add(&lateness, late);
        pacer_skip(&pacer, late);
    }
    tell(&lateness, privileges, 100.0 * (double)(clock() - cpu) / CLOCKS_PER_SEC / (double)seconds);
}

const struct cli_command latency_command = {
    "latency",
    "Measure what rate this machine can hold",
    .help = "Ticks at 1 kHz as the daemon does during a trial, with no rig, and tells which rates "
            "this machine can hold. Run it under the load that the machine will have.",
    .common = CLI_JSON,
    .options = CLI_OPTIONS({"seconds", "N", "How long to measure (default 5)", .integer = &seconds,
                            .least = 1, .most = 86400}),
    .run = run,
};
