#include "cli/routine.h"

#include "report/page.h"
#include "trial/prepare.h"
#include "trial/simulate.h"

struct settings *routine_settings(void)
{
    REQUIRE(cli.offline || !cli.sources.rig,
            "--rig goes with --plant sim. Without that, the rig is the daemon's.");
    return cli.offline ? own_settings() : remote_settings();
}

static json_t *run_offline(const struct settings *settings, const struct plan *plan)
{
    static uint64_t runs; /* each has the same arm, and fresh noise */
    AUTO_FREE struct plan *own = plan ? NULL : prepare_plan(settings, NULL, &cli.error);
    struct simulation simulation = {settings, plan ? plan : own, cli.seed, runs++,
                                    .directory = cli.trials};
    struct outcome outcome;
    return simulation.plan && simulate(&simulation, &outcome, &cli.error) ? outcome_json(&outcome)
                                                                          : NULL;
}

json_t *routine_run(const struct settings *settings, const struct plan *plan, double calm)
{
    static long stops; /* the daemon's count before the first trial: any later stop ends them all */
    if (!cli.offline && !stops)
        stops = daemon_stops();
    struct client_trial trial = {settings, .seed = cli.seed, .calm = calm, .stops = stops};
    json_auto_t *outcome =
        cli.offline ? run_offline(settings, plan) : client_run(cli.socket, &trial, &cli.error);
    if (!outcome || client_verdict(outcome) != STATUS_RIG_FAULT)
        return json_incref(outcome);
    error_set(&cli.error, STATUS_RIG_FAULT, "The trial %s was aborted: %s",
              json_text(outcome, "log"), json_text(outcome, "reason"));
    return NULL;
}

json_t *routine_trial(struct settings *(*prepare)(void), const char *doing, double calm)
{
    const struct settings *settings = cli.from ? NULL : prepare();
    if (settings && !cli.offline && !cli.json)
        fprintf(stderr, "%s about the ready pose. Ctrl-C stops it.\n", doing);
    json_t *trial =
        settings ? routine_run(settings, NULL, calm) : trial_summary(log_of(cli.from), &cli.error);
    check(trial);
    return trial;
}

char *routine_read(const json_t *trial, void (*take)(void *context, const struct record *record),
                   void *context)
{
    struct arm_reader reader;
    check(arm_reader_open(&reader, log_of(json_text(trial, "log")), &cli.error));
    char *settings = allocated(strdup(log_settings(reader.log)));
    for (struct record record; arm_reader_next(&reader, &record);)
        take(context, &record);
    check(arm_reader_close(&reader, &cli.error));
    return settings;
}

const char *routine_save(const struct settings *settings, const char *const *keys, const char *name,
                         const char *plant)
{
    AUTO_FREE char *text = settings_excerpt(settings, keys);
    AUTO_FREE char *comment =
        file_format("From \"spillrig %s\"%s%s on the %s rig %s.", cli.command,
                    cli.sources.profile ? " for " : "",
                    cli.sources.profile ? settings->profile.name : "", plant, settings->rig.name);
    cli.out = file_save(cli.out ? cli.out : name, comment, text, &cli.error);
    check(cli.out);
    add_result(json_pack("{s:o}", "file", json_path(cli.out)));
    return cli.out;
}

const char *routine_save_page(const struct settings *settings, const char *plant, json_t *page)
{
    const char *dot = strrchr(cli.out, '.');
    const size_t stem = dot && !strchr(dot, '/') ? (size_t)(dot - cli.out) : strlen(cli.out);
    AUTO_FREE char *path = file_format("%.*s.charts.html", (int)stem, cli.out);
    check(page_write_charts(path, settings->rig.name, plant, page, &cli.error));
    add_result(json_pack("{s:o}", "page", json_path(path)));
    return json_text(cli.result, "page");
}
