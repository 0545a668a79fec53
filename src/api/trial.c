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
    spillrig_signals signals; /* read when first asked for */
};

/* A file that exists only in memory, which the log's writer and reader take by its path. */
struct memory_file {
    int descriptor;
    char path[32];
};

static bool memory_file_open(struct memory_file *file, struct error *error)
{
    file->descriptor = memfd_create("trial", MFD_CLOEXEC);
    snprintf(file->path, sizeof file->path, "/dev/fd/%d", file->descriptor);
    return file->descriptor >= 0 ||
           FAIL(error, STATUS_RIG_FAULT, "no room for a log in memory: %s.", strerror(errno));
}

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
    struct memory_file file;
    if (!memory_file_open(&file, error))
        return NULL;
    simulation.path = file.path;
    struct sim_trial *running = sim_trial_begin(&simulation, error);
    struct outcome outcome;
    if (running) {
        drive(running, context);
        sim_trial_finish(running, &outcome);
        *outcome.log = '\0';
    }
    spillrig_trial *trial = trial_of(running ? outcome_json(&outcome) : NULL, file.path, error);
    close(file.descriptor);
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
    char *path = trial_find(trial_folder(), name, &call.error);
    json_t *summary = path ? trial_summary(path, &call.error) : NULL;
    spillrig_trial *trial = trial_of(summary, path, &call.error);
    free(path);
    return call_end(&call, trial, error);
}

static bool write_log(const spillrig_trial *trial, const char *path, const char *mode,
                      struct error *error)
{
    FILE *out = fopen(path, mode);
    if (!out)
        return FAIL(error, STATUS_BAD_INPUT, "cannot make %s: %s. Name a new file.", path,
                    strerror(errno));
    fwrite(trial->log, 1, trial->size, out);
    return output_close(out, path, error);
}

bool spillrig_trial_save(const spillrig_trial *trial, const char *path, spillrig_error *error)
{
    struct call call = call_begin();
    output_make_folders(path);
    return call_end(&call, write_log(trial, path, "wxe", &call.error) ? &call : NULL, error);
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

static bool take_signals(spillrig_signals *table, struct log_reader *reader, struct error *error)
{
    const struct topic *topic = log_topic(reader, "signals");
    double *values = log_read_signals(reader, &table->rows);
    if (!log_sound(reader, error)) {
        free(values);
        return false;
    }
    table->count = topic ? topic->count : 0;
    char **names = allocated(calloc(table->count + 1, sizeof *names));
    for (size_t i = 0; i < table->count; i++)
        names[i] = allocated(strdup(topic->fields[i].name));
    table->names = (const char *const *)names;
    table->values = values;
    return true;
}

static bool read_signals(spillrig_trial *trial, struct error *error)
{
    struct memory_file file;
    if (!memory_file_open(&file, error))
        return false;
    struct log_reader *reader =
        write_log(trial, file.path, "we", error) ? log_open(file.path, error) : NULL;
    const bool read = reader && take_signals(&trial->signals, reader, error);
    log_close(reader);
    close(file.descriptor);
    return read;
}

const spillrig_signals *spillrig_trial_signals(spillrig_trial *trial, spillrig_error *error)
{
    struct call call = call_begin();
    const bool read = trial->signals.names || read_signals(trial, &call.error);
    return call_end(&call, read ? &trial->signals : NULL, error);
}

void spillrig_trial_free(spillrig_trial *trial)
{
    if (!trial)
        return;
    for (size_t i = 0; i < trial->signals.count; i++)
        free((void *)trial->signals.names[i]);
    free((void *)trial->signals.names);
    free((void *)trial->signals.values);
    json_decref(trial->summary);
    free(trial->json);
    free(trial->log);
    free(trial);
}
