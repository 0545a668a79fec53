#include "support/wire_rig.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "daemon/request.h"
#include "support/check.h"
#include "support/virtual_clock.h"

#define LOOK_AGAIN 0.01 /* s */

struct wire_rig *wire_rig_attach(struct virtual_rig *emulated, const char *file, unsigned flags)
{
    const struct settings_sources own = {
        .rig = file, .set = {"safety.arms=1"}, .set_count = !(flags & RIG_FULL_REHEARSAL)};
    struct wire_rig *rig = allocated(calloc(1, sizeof *rig));
    rig->emulated = emulated;
    rig->daemon = daemon_open(&(struct daemon_request){.sources = &own,
                                                       .plant = CHOOSE_HARDWARE,
                                                       .trials = emulated->directory},
                              &rig->error);
    assert_succeeds(rig->daemon, rig->error);
    return rig;
}

struct wire_rig *wire_rig_start(const struct settings_sources *sources, unsigned flags,
                                uint64_t seed)
{
    struct virtual_rig *emulated = virtual_rig_open(sources, flags | RIG_VIRTUAL_CLOCK, seed);
    return wire_rig_attach(emulated, emulated->file, flags);
}

void wire_rig_stop(struct wire_rig *rig)
{
    daemon_close(rig->daemon);
    virtual_rig_stop(rig->emulated);
    free(rig);
}

json_t *wire_rig_ask(struct wire_rig *rig, const char *request)
{
    char line[128];
    snprintf(line, sizeof line, "{\"command\": \"%s\"}", request);
    request = *request == '{' ? request : line;
    json_t *reply = answer(rig->daemon, rig, request, strlen(request));
    if (!json_object_get(reply, "error"))
        return reply;
    error_set(&rig->error, (enum status)number_in(reply, "exit"), "%s", json_text(reply, "error"));
    json_decref(reply);
    return NULL;
}

void wire_rig_do(struct wire_rig *rig, const char *request)
{
    json_t *reply = wire_rig_ask(rig, request);
    assert_succeeds(reply, rig->error);
    json_decref(reply);
}

__attribute__((format(printf, 3, 4))) static void add_cue(struct wire_trial *trial, double at,
                                                          const char *format, ...)
{
    struct cue *cue = trial->cues;
    while (*cue->line)
        assert_true(++cue < trial->cues + CUES_MAX);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cue->line, sizeof cue->line, format, arguments);
    va_end(arguments);
    cue->at = at;
}

static void inject_on_joint(struct wire_trial *trial, const struct injection *fault, int joint)
{
    static const char *const verbs[INJECTION_KINDS] = {
        [INJECT_DROPOUT] = "mute", [INJECT_STUCK] = "freeze", [INJECT_OFFSET] = "offset",
        [INJECT_NOISE] = "jitter", [INJECT_DELAY] = "lag",    [INJECT_TORQUE] = "torque",
        [INJECT_JAM] = "jam"};
    enum injection_kind kind = fault->kind;
    double unit = kind == INJECT_OFFSET || kind == INJECT_NOISE ? DEGREE : 1;
    if (kind == INJECT_DROPOUT || kind == INJECT_STUCK || kind == INJECT_JAM)
        add_cue(trial, fault->at, "%s %d", verbs[kind], joint + 1);
    else if (verbs[kind])
        add_cue(trial, fault->at, "%s %d %g", verbs[kind], joint + 1, fault->amount / unit);
}

void wire_trial_inject(struct wire_trial *trial, const struct injection *fault)
{
    const char *wire = fault->imu ? "imu" : "arm";
    struct vec3 gyro = vec3_scale(fault->gyro, 1 / DEGREE), accel = fault->accel, v = fault->vector;
    double at = fault->at;
    if (fault->kind == INJECT_UNPLUG)
        add_cue(trial, at, "%s unplug", wire);
    else if (fault->kind == INJECT_CORRUPT)
        add_cue(trial, at, "%s noise %g", wire, fault->amount);
    else if (fault->kind == INJECT_PUSH)
        add_cue(trial, at, "push %g %g %g", v.x, v.y, v.z);
    else if (fault->kind == INJECT_SLIP)
        add_cue(trial, at, "slip %g %g", v.x / DEGREE, v.y / DEGREE);
    else if (fault->kind == INJECT_BROWNOUT)
        add_cue(trial, at, "brownout %g", fault->amount);
    else if (!fault->imu)
        for (unsigned left = fault->joints; left; left &= left - 1)
            inject_on_joint(trial, fault, __builtin_ctz(left));
    else if (fault->kind == INJECT_DROPOUT)
        add_cue(trial, at, "imu drop 1e9");
    else if (fault->kind == INJECT_DELAY)
        add_cue(trial, at, "imu latency %g", fault->amount);
    else if (fault->kind == INJECT_STUCK)
        add_cue(trial, at, "imu freeze");
    else
        add_cue(trial, at, "imu %s %g %g %g %g %g %g",
                fault->kind == INJECT_OFFSET ? "offset" : "jitter", gyro.x, gyro.y, gyro.z, accel.x,
                accel.y, accel.z);
    if (isfinite(fault->duration))
        add_cue(trial, at + fault->duration, "calm");
}

struct prompter {
    struct wire_rig *rig;
    const struct cue *cue;
    atomic_bool *over;
    pthread_t thread;
};

static void *prompt(void *context)
{
    const struct prompter *prompter = context;
    const char *line = prompter->cue->line;
    struct wire_rig *rig = prompter->rig;
    const struct runner *runner = &rig->daemon->loop.runner;
    for (;;) {
        double due = runner->steps_began + prompter->cue->at; /* NaN until they begin */
        if (clock_now() >= due)
            break;
        if (*prompter->over)
            return NULL;
        clock_sleep_until(fmin(due, clock_now() + LOOK_AGAIN));
    }
    if (strncmp(line, "stall ", strlen("stall ")) == 0)
        virtual_clock_stall(strtod(line + strlen("stall "), NULL), rig->emulated->thread);
    else if (*line == '{' || strcmp(line, "stop") == 0)
        json_decref(wire_rig_ask(rig, line));
    else
        provoke(rig->emulated, "%s", line);
    return NULL;
}

static char *run_request(const struct wire_trial *trial)
{
    json_t *set = json_array(), *with = json_array();
    for (int i = 0; i < trial->sources.set_count; i++)
        json_array_append_new(set, json_string(trial->sources.set[i]));
    for (int i = 0; i < trial->sources.with_count; i++)
        json_array_append_new(with, json_string(trial->sources.with[i]));
    json_t *request =
        json_pack("{s:s, s:s, s:o, s:o, s:b}", "command", "run", "profile", trial->sources.profile,
                  "set", set, "with", with, "allow_spill", trial->allow_spill);
    char *line = json_dumps(request, 0);
    json_decref(request);
    return line;
}

static struct wire_outcome outcome_of(struct wire_rig *rig, const json_t *reply)
{
    const json_t *marks = json_object_get(reply, "marks");
    struct wire_outcome outcome = {.refused = !reply,
                                   .fault_time = json_number_in(marks, "fault_s") -
                                                 json_number_in(marks, "start_s"),
                                   .true_wave = 1e-3 * provoke(rig->emulated, "wave"),
                                   .estimated_wave = 1e-3 * json_number_in(reply, "peak_wave_mm"),
                                   .wave_bound = 1e-3 * json_number_in(reply, "peak_wave_bound_mm"),
                                   .freeboard = rig->daemon->loop.snapshot.record.freeboard};
    snprintf(outcome.verdict, sizeof outcome.verdict, "%s", json_text(reply, "verdict"));
    snprintf(outcome.fault, sizeof outcome.fault, "%s", json_text(reply, "fault"));
    snprintf(outcome.log, sizeof outcome.log, "%s", json_text(reply, "log"));
    snprintf(outcome.reason, sizeof outcome.reason, "%s",
             reply ? json_text(reply, "reason") : rig->error.text);
    return outcome;
}

struct wire_outcome wire_rig_run(struct wire_rig *rig, const struct wire_trial *trial)
{
    struct prompter prompters[CUES_MAX];
    atomic_bool over = false;
    int count = 0;
    for (; count < CUES_MAX && *trial->cues[count].line; count++) {
        prompters[count] = (struct prompter){rig, &trial->cues[count], &over, 0};
        assert_int_equal(pthread_create(&prompters[count].thread, NULL, prompt, &prompters[count]),
                         0);
    }
    char *request = run_request(trial);
    json_t *reply = wire_rig_ask(rig, request);
    free(request);
    over = true;
    while (count > 0)
        pthread_join(prompters[--count].thread, NULL);
    struct wire_outcome outcome = outcome_of(rig, reply);
    json_decref(reply);
    return outcome;
}

struct wire_outcome wire_trial_run(const struct wire_trial *trial)
{
    struct wire_rig *rig = wire_rig_start(&trial->sources, trial->flags, trial->seed);
    json_decref(wire_rig_ask(rig, "enable"));
    struct wire_outcome outcome = wire_rig_run(rig, trial);
    wire_rig_stop(rig);
    return outcome;
}
