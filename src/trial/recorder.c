#include "trial/recorder.h"

#include <stdlib.h>

#include "log/arm_writer.h"
#include "log/topics.h"
#include "trial/judge.h"

struct recorder {
    const struct profile *profile; /* if it has a `follow` step; else NULL */
    struct judge judge;
    struct outcome outcome;
    struct log_writer *writer; /* or NULL */
};

static void name_trial(struct outcome *outcome, const struct recorder_request *request)
{
    const struct settings *settings = request->settings;
    *outcome = (struct outcome){
        .plant = request->plant, .seed = request->seed, .has_imu = settings->rig.imu.fitted};
    outcome->wave_limit = settings->profile.limits.wave;
    memcpy(outcome->profile, settings->profile.name, NAME_SIZE);
    if (settings->profile.step_count) /* live targets have none */
        memcpy(outcome->strategy, settings->profile.strategy, NAME_SIZE);
    outcome->controller = request->controller;
    outcome->injected = settings->faults;
    memcpy(outcome->expected_fault, settings->expect.fault, NAME_SIZE);
    memcpy(outcome->rig, settings->rig.name, NAME_SIZE);
}

static bool open_log(struct recorder *recorder, const struct recorder_request *request,
                     struct error *error)
{
    const struct settings *settings = request->settings;
    char *text = settings_text(settings);
    struct log_request log = {.path = request->path,
                              .directory = request->directory,
                              .about = outcome_about(&recorder->outcome),
                              .settings = text,
                              .offline = request->offline};
    recorder->writer = arm_log_create(log, &settings->rig, &settings->profile.payload, error);
    free(text);
    if (recorder->writer)
        snprintf(recorder->outcome.log, sizeof recorder->outcome.log, "%s",
                 log_writer_path(recorder->writer));
    return recorder->writer != NULL;
}

struct recorder *recorder_open(const struct recorder_request *request, struct error *error)
{
    const struct settings *settings = request->settings;
    struct recorder *recorder = allocated(malloc(sizeof *recorder));
    recorder->writer = NULL;
    recorder->profile =
        steps_have(settings->profile.steps, settings->profile.step_count, STEP_FOLLOW, STEP_FOLLOW)
            ? &settings->profile
            : NULL;
    name_trial(&recorder->outcome, request);
    judge_init(&recorder->judge, &settings->rig, &settings->profile.payload, &settings->expect);
    if ((!request->path && !request->directory) || open_log(recorder, request, error))
        return recorder;
    free(recorder);
    return NULL;
}

void recorder_start(struct recorder *recorder, const struct control *start)
{
    if (recorder->writer)
        log_attach(recorder->writer, "start", start_json(start));
}

bool recorder_add(struct recorder *recorder, const struct record *record)
{
    /* A plan holds only the motion that its targets led to. */
    struct record aimed;
    const struct profile *profile = recorder->profile;
    if (profile && record->phase == PHASE_MOTION && record->control.step >= 0) {
        aimed = *record;
        aimed.target = steps_target(profile->steps, profile->step_count, (size_t)aimed.control.step,
                                    aimed.control.step_time);
        record = &aimed;
    }
    judge_add(&recorder->judge, record);
    if (!recorder->writer)
        return true;
    const struct judge *judge = &recorder->judge;
    const double time = round((record->now - judge->first) * 1e6) / 1e6;
    arm_log_add(recorder->writer, time, record);
    if (record->last || log_checkpoint_due(recorder->writer))
        arm_log_checkpoint(recorder->writer, time, judge_figures(judge),
                           judge->first_motion - judge->first);
    return log_failure(recorder->writer) == 0;
}

static void rule_on_log(struct outcome *outcome, int failure)
{
    if (failure)
        judge_rule(outcome, VERDICT_ABORTED,
                   "The log is incomplete: %s. Make room on its disk, and run the trial again.",
                   strerror(failure));
}

void recorder_finish(struct recorder *recorder, struct outcome *outcome)
{
    *outcome = recorder->outcome;
    const struct judge *judge = &recorder->judge;
    judge_finish(judge, outcome);
    if (outcome->fault != FAULT_NONE)
        fault_describe(&judge->fault, judge->rig, judge->first + outcome->start,
                       outcome->fault_text, sizeof outcome->fault_text);
    if (outcome->fault == FAULT_CONTROLLER || outcome->fault == FAULT_OVERRUN)
        judge_rule(outcome, outcome->verdict, "The controller was %s.",
                   *outcome->controller.name ? outcome->controller.name : "the built-in one");
    if (recorder->writer) {
        int earlier = log_failure(recorder->writer);
        rule_on_log(outcome, earlier);
        int failure = log_finish(recorder->writer, outcome_json(outcome));
        rule_on_log(outcome, earlier ? 0 : failure);
    }
    free(recorder);
}
