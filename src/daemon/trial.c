/* A trial, from a client's request to its verdict: planned, rehearsed and logged off the tick. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/parallel.h"
#include "base/text.h"
#include "daemon/fixed_keys.h"
#include "daemon/step_lines.h"
#include "daemon/travel.h"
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

static bool passes_rehearsal(const struct trial *trial, bool loaded, struct error *error)
{
    struct settings *stage = allocated(malloc(sizeof *stage));
    *stage = trial->settings;
    stand_in_for_running_plant(stage, &trial->daemon->settings);
    bool passes = rehearse(&(struct rehearsal){stage, trial->approach, trial->plan, loaded,
                                               trial->request->permissions, &trial->daemon->cancel,
                                               trial->daemon->controller},
                           error);
    free(stage);
    return passes;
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
    struct snapshot now;
    loop_view(&daemon->loop, &now);
    if (!keep_fixed_keys(&daemon->settings, &trial->settings, daemon->plant->kind, error) ||
        !require_holding(daemon, &now, error) ||
        !hand_suits(&trial->settings, now.record.control.loaded, error))
        return false;
    int threads = (int)greater(parallel_cores() - 1, 1); /* one core is left to the tick */
    trial->plan = prepare_plan_on(threads, &trial->settings, &daemon->cancel, error);
    if (trial->plan) {
        double start[MAX_JOINTS];
        plan_start(trial->plan, start);
        trial->approach = plan_travel(daemon, &trial->settings, &now, start, error);
    }
    if (atomic_load(&daemon->cancel))
        return refuse_start(daemon, error);
    return trial->approach && (daemon->plant->kind == PLANT_SIM ||
                               passes_rehearsal(trial, now.record.control.loaded, error));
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
    pthread_mutex_lock(&daemon->lock);
    payload_replace(&daemon->payload, payload);
    daemon->obstacles = settings->obstacles;
    daemon->acting = settings->control.tracking.gains;
    memcpy(daemon->profile, settings->profile.name, NAME_SIZE);
    pthread_mutex_unlock(&daemon->lock);
    return true;
}

static void log_until_over(struct loop *loop, struct recorder *recorder)
{
    for (bool over = false; !over;) {
        clock_sleep_until(clock_now() + DRAIN_PERIOD);
        over = atomic_load(&loop->trial_over);
        for (const struct record *record; (record = ring_peek(&loop->trial_records));
             ring_drop(&loop->trial_records))
            if (!recorder_add(recorder, record))
                atomic_store(&loop->log_failed, true);
    }
}

/* A trial's gains and guards end with it. Its cup stays in the jaws. */
static void restore_settings(struct trial *trial)
{
    struct settings own;
    daemon_settings(trial->daemon, &own);
    control_setup_init(&trial->setup, &own.rig, &own.profile.payload, &own.control);
    loop_order(&trial->daemon->loop, (struct order){.setup = &trial->setup});
    pthread_mutex_lock(&trial->daemon->lock);
    trial->daemon->acting = own.control.tracking.gains;
    pthread_mutex_unlock(&trial->daemon->lock);
    settings_free(&own);
}

static void remember(struct daemon *daemon, const json_t *outcome)
{
    pthread_mutex_lock(&daemon->lock);
    daemon->trial_count++;
    json_array_append_new(daemon->recent, json_deep_copy(outcome));
    if (json_array_size(daemon->recent) > RECENT_TRIALS)
        json_array_remove(daemon->recent, 0);
    pthread_mutex_unlock(&daemon->lock);
    printf("trial on %s: %s, %s\n", outcome_plant(outcome), json_text(outcome, "verdict"),
           json_text(outcome, "log"));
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
    return trial->plan || atomic_load(&daemon->cancel) ? refuse_start(daemon, error)
                                                       : refuse_leaning(error);
}

static bool begin_controller(struct trial *trial, struct error *error)
{
    const struct outside_controller *controller = trial->daemon->controller;
    if (controller)
        trial->controller_state = controller->begin(controller, &trial->settings.rig, true, error);
    return !controller || trial->controller_state;
}

static struct trial *trial_new(struct daemon *daemon, const struct request *request)
{
    struct trial *trial = allocated(calloc(1, sizeof *trial));
    trial->daemon = daemon;
    trial->request = request;
    return trial;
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
    struct outcome outcome;
    log_until_over(&trial->daemon->loop, trial->recorder);
    recorder_finish(trial->recorder, &outcome);
    restore_settings(trial);
    json_t *reply = outcome_json(&outcome);
    remember(trial->daemon, reply);
    trial_free(trial);
    return reply;
}

struct trial *trial_follow(struct daemon *daemon, const struct request *request,
                           struct error *error)
{
    struct snapshot now;
    loop_view(&daemon->loop, &now);
    if (!require_holding(daemon, &now, error))
        return NULL;
    struct trial *trial = trial_new(daemon, request);
    daemon_settings(daemon, &trial->settings);
    snprintf(trial->settings.profile.name, NAME_SIZE, "follow");
    if (begin_and_log(trial, error))
        return trial;
    trial_free(trial);
    return NULL;
}

json_t *handle_run(struct daemon *daemon, const struct request *request, struct error *error)
{
    struct trial *trial = trial_new(daemon, request);
    if (!settings_for_request(daemon, request, &trial->settings, error)) {
        free(trial);
        return NULL;
    }
    struct profile *profile = &trial->settings.profile;
    if (request->file) {
        snprintf(profile->file, sizeof profile->file, "%s", request->file);
        step_lines_restore(profile, request->lines);
    }
    if (plan_trial(trial, error) && begin_controller(trial, error) && begin_and_log(trial, error))
        return trial_finish(trial);
    trial_free(trial);
    return NULL;
}
