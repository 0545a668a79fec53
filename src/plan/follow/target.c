/*
 * Two predictors compete: an alpha-beta filter, which carries the velocity on, and a running mean.
 * The mean takes over where it has lately been the better, as it is for shaking above about 1 Hz.
 */
#include "plan/follow/target.h"

#include <string.h>

#define SILENCE 0.15     /* after which the targets have ceased, s */
#define SMOOTHING 0.035  /* of the filter: more calms jitter, and lags a turn, s */
#define AVERAGING 0.5    /* of the mean, and of the errors, s */
#define LEAD 0.2         /* over which they are judged: about what the cup needs to answer, s */
#define JUMP 5.0         /* times the usual distance, and... */
#define LEAST_JUMP 0.003 /* ...this much more, m */

struct vec3 target_brought_in(struct vec3 target)
{
    if (!isfinite(target.x) || !isfinite(target.y) || !isfinite(target.z))
        return (struct vec3){NAN, NAN, NAN};
    const double most = greater(fabs(target.x), greater(fabs(target.y), fabs(target.z)));
    return vec3_scale(target, TARGET_FURTHEST / greater(most, TARGET_FURTHEST));
}

static void restart(struct target_track *track, double time, struct vec3 place)
{
    *track = (struct target_track){true,  time,          place,           track->pace,
                                   place, .mean = place, .foretold = time};
    for (int i = 0; i < FORECASTS; i++)
        track->by_velocity[i] = track->by_mean[i] = place;
}

static void judge(struct vec3 forecasts[FORECASTS], double *error, struct vec3 came,
                  struct vec3 next)
{
    const struct vec3 miss = vec3_sub(came, forecasts[0]);
    *error += (vec3_dot(miss, miss) - *error) * LEAD / FORECASTS / AVERAGING;
    memmove(forecasts, forecasts + 1, (FORECASTS - 1) * sizeof *forecasts);
    forecasts[FORECASTS - 1] = next;
}

void target_add(struct target_track *track, double time, struct vec3 place)
{
    const double dt = time - track->time, usual = JUMP * track->pace + LEAST_JUMP;
    const double distance = track->any ? vec3_length(vec3_sub(place, track->last)) : 0;
    track->pace += (lesser(distance, usual) - track->pace) / JUMP;
    if (!track->any || dt > SILENCE || distance > usual) {
        restart(track, time, place);
        return;
    }
    track->time = time;
    track->last = place;
    const double kept = exp(-dt / SMOOTHING);
    const struct vec3 expected = vec3_add_scaled(track->place, track->velocity, dt);
    const struct vec3 surprise = vec3_sub(place, expected);
    track->place = vec3_add_scaled(expected, surprise, 1 - square(kept));
    track->velocity = vec3_add_scaled(track->velocity, surprise, square(1 - kept) / (dt + 1e-9));
    track->mean = vec3_add_scaled(track->mean, vec3_sub(place, track->mean), dt / AVERAGING);
    while (time - track->foretold >= LEAD / FORECASTS) {
        track->foretold += LEAD / FORECASTS;
        judge(track->by_velocity, &track->velocity_error, place,
              vec3_add_scaled(track->place, track->velocity, LEAD));
        judge(track->by_mean, &track->mean_error, place, track->mean);
    }
}

struct target_guess target_guess(const struct target_track *track, double now)
{
    const double age = now - track->time;
    if (age > SILENCE)
        return (struct target_guess){.place = track->last};
    const double ratio = (track->mean_error + 1e-12) / (track->velocity_error + 1e-12);
    const double trust = square(lesser(ratio, 1));
    const struct vec3 place = vec3_add_scaled(track->place, track->velocity, age);
    return (struct target_guess){vec3_add_scaled(track->mean, vec3_sub(place, track->mean), trust),
                                 vec3_scale(track->velocity, trust)};
}
