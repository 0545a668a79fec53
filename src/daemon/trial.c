/* A trial, from a client's request to its verdict: planned, rehearsed and logged off the tick. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/parallel.h"
#include "daemon/request.h"
#include "trial/prepare.h"
#include "trial/recorder.h"

#define DRAIN_PERIOD 0.02  /* s */
#define SAFE_TO_BEGIN 0.25 /* share of the freeboard: plans and rehearsals assume still liquid */

struct trial {
    struct daemon *daemon;
    const struct request *request;
    struct settings settings;
    struct plan *approach, *plan;
    struct control_setup setup;
    struct control start;
    struct recorder *recorder;
    void *controller_state; /* or NULL, if the built-in one steers */
};

/* It simulates the daemon's own servos and load, whatever the trial says of them. */
static bool passes_rehearsal(const struct trial *trial, bool loaded, struct error *error)
{
    const struct daemon *daemon = trial->daemon;
    const struct settings *running = &daemon->settings;
    struct settings stage = trial->settings;
    /* A daemon on hardware has no drawn plant to keep, so its own rig is its best knowledge. */
    stage.sim = running->sim;
    memcpy(stage.sim.centre, running->rig.robot.servos, sizeof stage.sim.centre);
    stage.sim.centre_extra_mass =
        running->rig.grasp.extra_mass + running->rig.grasp.cup_mass - stage.rig.grasp.cup_mass;
    if (!isnan(running->control.tracking.uncertainty))
        stage.sim.mismatch = running->control.tracking.uncertainty;
    stage.control.tracking.uncertainty = NAN;
    return rehearse(&(struct rehearsal){&stage, trial->approach, trial->plan, loaded,
                                        trial->request->permissions, &daemon->cancel,
                                        daemon->controller},
                    error);
}

static bool hand_suits(const struct settings *settings, bool loaded, struct error *error)
{
    if (!settings->rig.scene.staged || loaded == settings->profile.holding)
        return true;
    return FAIL(error, STATUS_BAD_INPUT, "%s: it starts with %s", settings->profile.file,
                loaded ? "an empty hand, but the arm holds a cup. Take hold of that, and run "
                         "\"spillrig release\"."
                       : "the cup in the jaws, but they are empty. Run \"spillrig grip\" on it, or "
                         "set \"holding: false\".");
}

static bool plan_trial(struct trial *trial, struct error *error)
{
    struct daemon *daemon = trial->daemon;
    if (!keep_fixed_keys(daemon, &trial->settings, error) || !require_holding(daemon, error))
        return false;
    struct telemetry control = loop_view(&daemon->loop).record.control;
    if (!hand_suits(&trial->settings, control.loaded, error))
        return false;
    int threads = (int)greater(parallel_cores() - 1, 1); /* one core is left to the tick */
    trial->plan = prepare_trial(&trial->settings,
                                (struct workload){threads, .cancel = &daemon->cancel}, NULL, error);
    if (trial->plan) {
        double start[MAX_JOINTS];
        plan_start(trial->plan, start);
        trial->approach = plan_travel(daemon, &trial->settings, &control, start, error);
    }
    if (atomic_load(&daemon->cancel))
        return refuse_start(daemon, true, error);
    return trial->approach &&
           (daemon->plant->kind == PLANT_SIM || passes_rehearsal(trial, control.loaded, error));
}

static bool begin(struct trial *trial)
{
    struct daemon *daemon = trial->daemon;
    const struct request *request = trial->request;
    const struct settings *settings = &trial->settings;
    const struct payload *payload = &settings->profile.payload;
    double calm = SAFE_TO_BEGIN * payload_freeboard(payload);
    struct runner_trial course = {
        .approach = trial->approach,
        .plan = trial->plan,
        .target = request->to,
        .faults = &settings->faults,
        .controller = trial->controller_state ? daemon->controller : NULL,
        .controller_state = trial->controller_state,
        .seed = (uint64_t)request->seed,
        .may_spill = request->permissions.spill ||
                     (daemon->plant->kind == PLANT_SIM && settings->faults.count == 0),
        .calm = lesser(request->calm > 0 ? request->calm : settings->profile.limits.wave, calm)};
    control_setup_init(&trial->setup, &settings->rig, payload, &settings->control);
    if (!loop_order(&daemon->loop, (struct order){.setup = &trial->setup,
                                                  .trial = &course,
                                                  .start = &trial->start,
                                                  .cancel = &daemon->cancel}))
        return false;
    HOLD_LOCK(&daemon->lock);
    payload_replace(&daemon->payload, payload);
    daemon->obstacles = settings->obstacles;
    daemon->acting = settings->control.tracking.gains;
    memcpy(daemon->profile, settings->profile.name, NAME_SIZE);
    return true;
}

/* A trial's gains and guards end with it. Its cup stays in the jaws. */
static void restore_settings(struct trial *trial)
{
    __attribute__((cleanup(settings_free))) struct settings own;
    daemon_settings(trial->daemon, &own);
    control_setup_init(&trial->setup, &own.rig, &own.profile.payload, &own.control);
    loop_order(&trial->daemon->loop, (struct order){.setup = &trial->setup});
    HOLD_LOCK(&trial->daemon->lock);
    trial->daemon->acting = own.control.tracking.gains;
}

static bool begin_and_log(struct trial *trial, struct error *error)
{
    struct daemon *daemon = trial->daemon;
    bool simulated = daemon->plant->kind == PLANT_SIM;
    struct recorder_request request = {.settings = &trial->settings,
                                       .plant = daemon->plant->kind,
                                       .seed = simulated ? daemon->seed
                                                         : (uint64_t)trial->request->seed,
                                       .directory = daemon->trials};
    if (trial->controller_state)
        request.controller = daemon->controller->label;
    trial->recorder = recorder_open(&request, error);
    if (!trial->recorder)
        return false;
    if (begin(trial)) {
        recorder_start(trial->recorder, &trial->start);
        return true;
    }
    struct outcome outcome;
    recorder_finish(trial->recorder, &outcome);
    restore_settings(trial);
    remove(outcome.log); /* it holds no tick */
    return refuse_start(daemon, trial->plan, error);
}

static void trial_free(struct trial *trial)
{
    if (trial->controller_state)
        trial->daemon->controller->end(trial->controller_state);
    settings_free(&trial->settings);
    free(trial->approach);
    free(trial->plan);
    free(trial);
    malloc_trim(0); /* each thread would else keep the most that a plan ever took */
}

json_t *trial_finish(struct trial *trial)
{
    struct daemon *daemon = trial->daemon;
    struct ring *records = &daemon->loop.trial_records;
    for (bool over = false; !over;) {
        clock_sleep_until(clock_now() + DRAIN_PERIOD);
        over = atomic_load(&daemon->loop.trial_over);
        for (const struct record *record; (record = ring_peek(records)); ring_drop(records))
            if (!recorder_add(trial->recorder, record))
                atomic_store(&daemon->loop.log_failed, true);
    }
    struct outcome outcome;
    recorder_finish(trial->recorder, &outcome);
    restore_settings(trial);
    json_t *reply = outcome_json(&outcome);
    trial_free(trial);
    printf("trial on %s: %s, %s\n", outcome_plant(reply), json_text(reply, "verdict"),
           json_text(reply, "log"));
    HOLD_LOCK(&daemon->lock);
    daemon->trial_count++;
    json_array_append_new(daemon->recent, json_deep_copy(reply));
    if (json_array_size(daemon->recent) > RECENT_TRIALS)
        json_array_remove(daemon->recent, 0);
    return reply;
}

static struct trial *trial_new(struct daemon *daemon, const struct request *request)
{
    struct trial *trial = allocated(calloc(1, sizeof *trial));
    trial->daemon = daemon;
    trial->request = request;
    return trial;
}

struct trial *trial_follow(struct daemon *daemon, const struct request *request,
                           struct error *error)
{
    struct trial *trial = trial_new(daemon, request);
    daemon_settings(daemon, &trial->settings);
    snprintf(trial->settings.profile.name, NAME_SIZE, "follow");
    if (require_holding(daemon, error) && begin_and_log(trial, error))
        return trial;
    trial_free(trial);
    return NULL;
}

/* The client sent the line of the start, and then that of each step. Gives the next to be used. */
static size_t restore_lines(struct step *steps, size_t count, const json_t *lines, size_t next)
{
    for (size_t i = 0; i < count; i++) {
        steps[i].line = (int)json_integer_value(json_array_get(lines, next));
        next = restore_lines(steps[i].body, steps[i].body_count, lines, next + 1);
    }
    return next;
}

bool handle_run(struct daemon *daemon, struct request *request, struct error *error)
{
    struct trial *trial = trial_new(daemon, request);
    struct profile *profile = &trial->settings.profile;
    AUTO_FREE char *own = request->settings ? NULL : text_for_clients(daemon, NULL);
    bool good = settings_from_text(&trial->settings, own ? own : request->settings,
                                   &request->sources, error);
    if (good && request->file) {
        snprintf(profile->file, sizeof profile->file, "%s", request->file);
        profile->start_line = (int)json_integer_value(json_array_get(request->lines, 0));
        restore_lines(profile->steps, profile->step_count, request->lines, 1);
    }
    good = good && plan_trial(trial, error);
    const struct outside_controller *controller = daemon->controller;
    if (good && controller) {
        trial->controller_state = controller->begin(controller, &trial->settings.rig, true, error);
        good = trial->controller_state;
    }
    if (good && begin_and_log(trial, error))
        request->reply = trial_finish(trial);
    else
        trial_free(trial);
    return request->reply;
}
