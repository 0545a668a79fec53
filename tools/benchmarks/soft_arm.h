/* Identifying and learning on a simulated arm, with no logs: for the benchmark and for its tests.
 */
#pragma once

#include <stdlib.h>

#include "study/tuning/identify.h"
#include "study/tuning/learn.h"
#include "study/tuning/tune.h"
#include "trial/prepare.h"
#include "trial/simulate.h"

static const struct {
    const char *name, *start, *steps;
} standard_moves[] = {
    {"sweep", "start=[0.30, -0.18, 0.14]", "steps=[{move: {to: [0.30, 0.18, 0.14]}}]"},
    {"reach", "start=[0.28, 0, 0.14]", "steps=[{move: {to: [0.44, 0, 0.14]}}]"},
    {"shelf", "start=[0.32, -0.15, 0.09]", "steps=[{move: {to: [0.30, 0.15, 0.26]}}]"},
    {"hop", "start=[0.34, -0.04, 0.14]", "steps=[{move: {to: [0.34, 0.04, 0.14]}}]"},
};

/* The `optimal` plan on so101, in `stretch` times the shortest duration. */
static inline struct plan *plan_standard(struct settings *settings, int move, const char *set,
                                         double stretch, struct error *error)
{
    struct settings_sources sources = {.set = {"strategy=optimal", "limits.spill_risk=none", set,
                                               standard_moves[move].start,
                                               standard_moves[move].steps},
                                       .set_count = 5};
    struct plan *plan =
        settings_load(settings, &sources, error) ? prepare_plan(settings, NULL, error) : NULL;
    if (!plan || stretch <= 1)
        return plan;
    settings->profile.steps[0].duration = stretch * plan_duration(plan);
    free(plan);
    return prepare_plan(settings, NULL, error);
}

static inline void watch_learning(void *learner, struct runner *runner, const struct record *record)
{
    (void)runner;
    learner_watch(learner, record);
}

/* In m; NaN if the trial cannot begin. `learner` may be NULL. */
static inline double true_wave(const struct settings *settings, const struct plan *plan, int seed,
                               int run, struct learner *learner)
{
    struct outcome outcome;
    struct simulation simulation = {.settings = settings,
                                    .plan = plan,
                                    .seed = seed,
                                    .run = run,
                                    .watch = learner ? watch_learning : NULL,
                                    .context = learner};
    return simulate(&simulation, &outcome, &(struct error){0}) ? outcome.figures.peak_wave : NAN;
}

/* That of the last run, which has fresh noise like each. The settings keep what was learned. */
static inline double wave_after_learning(struct settings *settings, const struct plan *plan,
                                         int seed, int runs, struct error *error)
{
    struct learner *learner = learner_open(settings, plan, runs, error);
    double wave = NAN;
    for (int run = 0; run < runs && learner; run++) {
        wave = true_wave(settings, plan, seed, run, learner);
        learner_end_run(learner);
    }
    if (learner)
        learner_close(learner);
    return wave;
}

struct routines {
    struct settings settings[2];
    struct plan *plans[2];
};

static inline bool routines_plan(struct routines *routines, const struct settings *settings,
                                 struct error *error)
{
    for (int run = 0; run < 2; run++) {
        settings_copy(&routines->settings[run], settings);
        routines->plans[run] = identify_routine(&routines->settings[run], run, error);
    }
    return routines->plans[0] && routines->plans[1];
}

static inline void routines_free(struct routines *routines)
{
    for (int run = 0; run < 2; run++) {
        settings_free(&routines->settings[run]);
        free(routines->plans[run]);
    }
}

/* The greatest so far: as shares, but for backlash in rad and delay in s. */
struct identify_errors {
    double stiffness, damping, payload, backlash, delay;
};

/* Only the first joint's torque reverses in these moves, so its backlash must have been seen. */
static inline void note_errors(const struct settings *settings, int seed,
                               const struct identification *found, struct identify_errors *errors)
{
    const struct payload *held = &settings->profile.payload;
    struct plant *plant = sim_open(&(struct sim_start){
        .rig = &settings->rig, .payload = held, .settings = &settings->sim, .seed = seed});
    const struct rig *drawn = sim_drawn_rig(plant);
    double payload = drawn->grasp.cup_mass + drawn->grasp.extra_mass + payload_liquid_mass(held);
    errors->payload = greater(errors->payload, fabs(found->payload / payload - 1));
    for (int j = 0; j < JOINTS; j++) {
        const struct servo *servo = &found->fit.models[j].servo, *real = &drawn->robot.servos[j];
        errors->stiffness =
            greater(errors->stiffness, fabs(servo->stiffness / real->stiffness - 1));
        errors->damping = greater(errors->damping, fabs(servo->damping / real->damping - 1));
        errors->delay = greater(errors->delay, fabs(servo->delay - real->delay));
        if (j == 0 || found->backlash_seen[j])
            errors->backlash = greater(errors->backlash, fabs(servo->backlash - real->backlash));
    }
    plant->ops->close(plant);
}

static inline void watch_servos(void *log, struct runner *runner, const struct record *record)
{
    (void)runner;
    servo_log_add(log, record);
}

/* Puts what it finds of this seed's arm into `settings`. */
static inline bool identify_seed(const struct routines *routines, int seed,
                                 struct settings *settings, struct identify_errors *errors,
                                 struct error *error)
{
    struct servo_log logs[2] = {0};
    struct identification found;
    bool done = true;
    for (int run = 0; run < 2; run++) {
        struct simulation simulation = {.settings = &routines->settings[run],
                                        .plan = routines->plans[run],
                                        .seed = seed,
                                        .run = run,
                                        .watch = watch_servos,
                                        .context = &logs[run]};
        done = done && simulate(&simulation, &(struct outcome){0}, error);
    }
    done = done && identify(settings, &logs[0], &logs[1], &found, error);
    if (done) {
        note_errors(settings, seed, &found, errors);
        identify_apply(settings, &found, true);
    }
    servo_log_free(&logs[0]);
    servo_log_free(&logs[1]);
    return done;
}
