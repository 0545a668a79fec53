/* Seeded random moves, cups and wave limits, for the benchmark of `optimal` and for its tests. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "math/random.h"
#include "plan/plan.h"
#include "settings/settings.h"

/* The rig, with the standard sweep as the profile's one step. */
static inline bool load_sweep(struct settings *settings, const char *rig, struct error *error)
{
    struct settings_sources sources = {
        .rig = rig,
        .set = {"start=[0.3, -0.18, 0.14]", "steps=[{move: {to: [0.3, 0.18, 0.14]}}]"},
        .set_count = 2};
    return settings_load(settings, &sources, error);
}

/* NULL if the strategy has no plan for the settings' profile. */
static inline struct plan *plan_by(const struct settings *settings, const char *strategy)
{
    struct profile profile = settings->profile;
    struct rig rig = settings->rig;
    struct error error;
    snprintf(profile.strategy, sizeof profile.strategy, "%s", strategy);
    rig_hold(&rig, &profile.payload, true);
    return plan_profile(&(struct plan_request){.rig = &rig, .profile = &profile}, &error);
}

/* Infinite if it has no plan. */
static inline double duration_by(const struct settings *settings, const char *strategy)
{
    struct plan *plan = plan_by(settings, strategy);
    double duration = plan ? plan_duration(plan) : INFINITY;
    free(plan);
    return duration;
}

static inline struct vec3 random_place(struct random *random)
{
    double x = random_between(random, 0.15, 0.45), y = random_between(random, -0.3, 0.3);
    return (struct vec3){x, y, random_between(random, 0.04, 0.35)};
}

/*
 * Makes the profile, which must have one step, the move of this number. Any two places count that
 * the arm can carry a level cup between, however near a limit of its range.
 */
static inline void draw_random_move(struct settings *settings, int number)
{
    struct random random = random_seeded(number, 0);
    struct profile *profile = &settings->profile;
    do {
        double radius = random_between(&random, 0.015, 0.060);
        double fill = radius * random_between(&random, 0.5, 4);
        payload_release(&profile->payload);
        profile->payload.vessels[0] = vessel_cylinder(radius, fill, fill + 0.020);
        payload_prepare(&profile->payload, &(struct error){0});
        profile->limits.wave = 0.0005 * pow(20, random_between(&random, 0, 1));
        profile->limits.residual = profile->limits.wave / 4;
        profile->start = random_place(&random);
        profile->steps[0] = (struct step){.kind = STEP_MOVE, .to = random_place(&random)};
    } while (isinf(duration_by(settings, "level")));
}
