/* spillrig_trial: a trial's log, in a file or in memory. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "api/handles.h"
#include "api/plugin.h"
#include "base/files.h"
#include "base/text.h"
#include "log/log_reader.h"
#include "log/output.h"
#include "study/compare/catalogue.h"

struct spillrig_trial {
    json_t *summary;
    char *json;
    char *log; /* its bytes: a descriptor for each trial would soon run out */
    size_t size;
    struct log_reader *reader; /* of them, from when the signals are first asked for */
    spillrig_signals signals;
};

/* Takes over the summary, which is NULL if it could not be made. */
static spillrig_trial *trial_of(json_t *summary, const char *path, struct error *error)
{
    size_t size = 0;
    char *log = summary ? file_read(path, SIZE_MAX / 2, &size, error) : NULL;
    if (!log) {
        json_decref(summary);
        return NULL;
    }
    spillrig_trial *trial = allocated(malloc(sizeof *trial));
    *trial =
        (spillrig_trial){summary, json_release_as_text(json_incref(summary)), log, .size = size};
    return trial;
}

spillrig_trial *trial_record(struct simulation simulation,
                             void (*drive)(struct sim_trial *trial, const void *context),
                             const void *context, struct error *error)
{
    const int file = memfd_create("trial", MFD_CLOEXEC);
    if (file < 0) {
        error_set(error, STATUS_RIG_FAULT, "no room for a log in memory: %s.", strerror(errno));
        return NULL;
    }
    AUTO_FREE char *path = file_format("/dev/fd/%d", file);
    simulation.path = path;
    struct sim_trial *running = sim_trial_begin(&simulation, error);
    struct outcome outcome;
    if (running) {
        drive(running, context);
        sim_trial_finish(running, &outcome);
        *outcome.log = '\0';
    }
    spillrig_trial *trial = trial_of(running ? outcome_json(&outcome) : NULL, path, error);
    close(file);
    return trial;
}

static void run_to_end(struct sim_trial *trial, const void *context)
{
    (void)context;
    while (sim_trial_step(trial, NULL))
        continue;
}

spillrig_trial *spillrig_trial_run(const spillrig_plan *plan, uint64_t seed, const char *controller,
                                   spillrig_error *error)
{
    struct call call = call_begin();
    struct simulation simulation = plan_simulation(plan, seed);
    struct outside_controller *own = controller ? plugin_open(controller, &call.error) : NULL;
    simulation.controller = own;
    spillrig_trial *trial =
        own || !controller ? trial_record(simulation, run_to_end, NULL, &call.error) : NULL;
    plugin_close(own);
    return call_end(&call, trial, error);
}

spillrig_trial *spillrig_trial_load(const char *name, spillrig_error *error)
{
    struct call call = call_begin();
    AUTO_FREE char *path = trial_find(trial_folder(), name, &call.error);
    json_t *summary = path ? trial_summary(path, &call.error) : NULL;
    return call_end(&call, trial_of(summary, path, &call.error), error);
}

bool spillrig_trial_save(const spillrig_trial *trial, const char *path, spillrig_error *error)
{
    struct call call = call_begin();
    output_make_folders(path);
    FILE *out = fopen(path, "wxe");
    if (out)
        fwrite(trial->log, 1, trial->size, out);
    else
        error_set(&call.error, STATUS_BAD_INPUT, "cannot make %s: %s. Name a new file.", path,
                  strerror(errno));
    return call_end(&call, out && output_close(out, path, &call.error) ? &call : NULL, error);
}

const char *spillrig_trial_json(const spillrig_trial *trial)
{
    return trial->json;
}

const char *spillrig_trial_verdict(const spillrig_trial *trial)
{
    return json_text(trial->summary, "verdict");
}

double spillrig_trial_figure(const spillrig_trial *trial, const char *name)
{
    return outcome_figure(trial->summary, name);
}

static bool read_signals(spillrig_trial *trial, struct error *error)
{
    const char *path = json_text(trial->summary, "log");
    trial->reader = log_open_bytes(*path ? path : "the log", trial->log, trial->size, error);
    if (!trial->reader)
        return false;
    const struct topic *topic = log_topic(trial->reader, "signals");
    const char **names = allocated(calloc(topic->count + 1, sizeof *names));
    for (size_t i = 0; i < topic->count; i++)
        names[i] = topic->fields[i].name;
    trial->signals = (spillrig_signals){topic->count, .names = names};
    trial->signals.values = log_read_signals(trial->reader, &trial->signals.rows);
    return true;
}

const spillrig_signals *spillrig_trial_signals(spillrig_trial *trial, spillrig_error *error)
{
    struct call call = call_begin();
    const bool read = (trial->reader || read_signals(trial, &call.error)) &&
                      log_sound(trial->reader, &call.error);
    return call_end(&call, read ? &trial->signals : NULL, error);
}

void spillrig_trial_free(spillrig_trial *trial)
{
    if (!trial)
        return;
    log_close(trial->reader);
    free((void *)trial->signals.names);
    free((void *)trial->signals.values);
    json_decref(trial->summary);
    free(trial->json);
    free(trial->log);
    free(trial);
}
