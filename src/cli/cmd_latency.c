/* spillrig latency: what rate this machine can hold, and what to change. */
#include "base/clock.h"
#include "base/text.h"
#include "cli/cli.h"
#include "daemon/lateness.h"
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

static json_t *advice_for(struct privileges privileges, double rate)
{
    const struct {
        bool applies;
        const char *text;
    } hints[] = {
        {!privileges.realtime,
         "Allow real-time priority: add \"@dialout - rtprio 80\" to /etc/security/limits.conf and "
         "log in again, or use the systemd unit."},
        {!privileges.locked,
         "Allow locked memory: add \"@dialout - memlock unlimited\" to /etc/security/limits.conf."},
        {rate < TEST_RATE, "Set the CPU's governor to \"performance\", close busy programs, and "
                           "leave any virtual machine."},
        {rate < TEST_RATE && privileges.realtime,
         "If that is not enough, boot a PREEMPT_RT kernel, such as Debian's linux-image-rt "
         "packages."},
    };
    json_t *advice = json_array();
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (hints[i].applies)
            json_array_append_new(advice, json_string(hints[i].text));
    return advice;
}

static void print_findings(const json_t *found)
{
    static const char *const figures[][2] = {{"median", "late_p50_us"},
                                             {"99 %", "late_p99_us"},
                                             {"99.9 %", "late_p999_us"},
                                             {"worst", "late_max_us"}};
    printf("Lateness at 1 kHz, %s real-time priority:\n",
           json_is_true(json_object_get(found, "realtime")) ? "with" : "without");
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        printf("  %-7s %10.2f us\n", figures[i][0], json_number_in(found, figures[i][1]));
    printf("Waking on time took %.1f %% of a core. The daemon spends that only while the arm moves "
           "or a trial runs.\n",
           json_number_in(found, "cpu_percent"));
    double rate = json_number_in(found, "rate_hz");
    if (rate > 0)
        printf("This machine holds %g Hz. A rig's buses may set a lower limit, which spillrigd "
               "checks.\n",
               rate);
    else
        puts("This machine does not hold even 20 Hz. Do not run a real arm from it as it is.");
    const json_t *advice = json_object_get(found, "advice");
    for (size_t i = 0; i < json_array_size(advice); i++)
        printf("- %s\n", json_string_value(json_array_get(advice, i)));
}

static bool run(struct cli_options *options, struct error *error)
{
    (void)error;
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
    double rate = rate_held(&lateness);
    json_t *found = json_pack("{s:f, s:f, s:f, s:f, s:f, s:f, s:b, s:b, s:o}", "rate_hz", rate,
                              "late_p50_us", 1e6 * lateness_quantile(&lateness, 0.5), "late_p99_us",
                              1e6 * lateness_quantile(&lateness, 0.99), "late_p999_us",
                              1e6 * lateness_quantile(&lateness, 0.999), "late_max_us",
                              1e6 * lateness_quantile(&lateness, 1), "cpu_percent",
                              100.0 * (double)(clock() - cpu) / CLOCKS_PER_SEC / (double)seconds,
                              "realtime", privileges.realtime, "memory_locked", privileges.locked,
                              "advice", advice_for(privileges, rate));
    if (options->json)
        cli_print_json(json_incref(found));
    else
        print_findings(found);
    json_decref(found);
    return true;
}

const struct cli_command latency_command = {
    "latency",
    "Measure what rate this machine can hold",
    .help = "Ticks at 1 kHz as the daemon does during a trial, with no rig, and tells which rates "
            "this machine can hold. "
            "Run it under the load that the machine will have.",
    .common = CLI_JSON,
    .options = CLI_OPTIONS({"seconds", "N", "How long to measure (default 5)", .integer = &seconds,
                            .least = 1, .most = 86400}),
    .run = run,
};
