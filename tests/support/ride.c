#include "support/ride.h"

#include <string.h>

#include "model/inverse.h"
#include "motion/trajectory.h"

struct ride ride_begin(const struct settings *settings, const double angle[MAX_JOINTS], double dt)
{
    const struct profile *profile = &settings->profile;
    struct ride ride = {
        .limits = {.rig = &settings->rig, .payload = &profile->payload, .of = profile->limits},
        .dt = dt,
        .usage = usage_none()};
    const struct joint_state rest = joints_at_rest(angle);
    instant_init(&ride.now, &ride.limits, &rest, NULL);
    for (int i = 0; i < 3; i++)
        memcpy(ride.angles[i], angle, sizeof ride.angles[i]);
    for (int s = 0; s < FREQUENCY_SCALES; s++)
        slosh_stepper_init(&ride.steppers[s], profile->payload.liquids, dt,
                           frequency_scale(profile->limits.spread, s));
    return ride;
}

struct ride ride_begin_at(const struct settings *settings, struct vec3 place, double dt)
{
    double angle[MAX_JOINTS];
    memcpy(angle, settings->rig.ready, sizeof angle);
    robot_solve(&settings->rig.robot, place, VEC3_UP, 0, angle);
    return ride_begin(settings, angle, dt);
}

void ride_on(struct ride *ride, const struct joint_state *joints)
{
    instant_init(&ride->now, &ride->limits, joints, NULL);
    usage_measure(&ride->usage, &ride->limits, ALL_LIMITS, &ride->now);
    struct instant differenced = {0};
    for (int j = 0; j < MAX_JOINTS; j++) {
        const double a = joints->angle[j], b = ride->angles[0][j], c = ride->angles[1][j];
        differenced.joints.speed[j] = (a - b) / ride->dt;
        differenced.joints.accel[j] = (a - 2 * b + c) / square(ride->dt);
        differenced.jerk[j] = (a - 3 * b + 3 * c - ride->angles[2][j]) / pow(ride->dt, 3);
    }
    usage_measure(&ride->usage, &ride->limits, RATE_LIMITS, &differenced);
    memmove(ride->angles[1], ride->angles[0], 2 * sizeof *ride->angles);
    memcpy(ride->angles[0], joints->angle, sizeof *ride->angles);

    const struct slosh_model *liquid = ride->limits.payload->liquids;
    const struct slosh_drive drive = slosh_drive_of(&ride->now.cup);
    for (int s = 0; s < FREQUENCY_SCALES; s++) {
        ride->wave[s] = greater(
            ride->wave[s], slosh_wave(liquid, false, &ride->steppers[s], &ride->waves[s], &drive));
    }
}

void ride_hand_over(const struct ride *ride, struct follower *follower)
{
    static _Thread_local struct motion_state state;
    state.joints = ride->now.joints;
    for (int model = 0; model < 2; model++)
        memcpy(state.waves.cases + model * FREQUENCY_SCALES, ride->waves, sizeof ride->waves);
    follower_begin(follower, &ride->limits, &state);
}

double ride_follower(struct ride *ride, struct follower *follower, double duration)
{
    const double began = follower->clock;
    for (bool moving = true; moving && follower->clock - began < duration - 1e-9;) {
        moving = follower_advance(follower, ride->dt);
        ride_on(ride, &follower->joints);
    }
    return follower->clock - began;
}

double ride_use(const struct ride *ride)
{
    double use = ride->usage.of[usage_worst(&ride->usage, ALL_LIMITS)];
    for (int s = 0; s < FREQUENCY_SCALES; s++)
        use = greater(use, greater(ride->wave[s],
                                   slosh_envelope(ride->limits.payload->liquids, &ride->waves[s]) *
                                       joints_are_at_rest(&ride->now.joints)) /
                               ride->limits.of.wave);
    return use;
}

struct stream stream_begin(enum stream_kind kind, struct vec3 centre, uint64_t seed)
{
    struct stream stream = {kind, centre, .random = random_seeded(seed, kind)};
    for (int axis = 0; axis < 3; axis++)
        for (int k = 0; k < 3; k++)
            stream.phases[axis][k] = random_between(&stream.random, 0, 2 * M_PI);
    return stream;
}

/* From -1 to 1, and from rest at 0, with frequencies of 0.15 to 0.5 Hz. */
static double wander(const struct stream *stream, int axis)
{
    double sum = 0;
    for (int k = 0; k < 3; k++)
        sum += sin((1 + 0.9 * k + 0.2 * axis) * stream->time + stream->phases[axis][k]) / 3;
    return sum * tanh(square(stream->time));
}

static struct vec3 anywhere(struct stream *stream, struct vec3 reach)
{
    const double x = random_between(&stream->random, -1, 1),
                 y = random_between(&stream->random, -1, 1);
    return (struct vec3){reach.x * x, reach.y * y,
                         reach.z * random_between(&stream->random, -1, 1)};
}

struct vec3 stream_next(struct stream *stream)
{
    const struct vec3 box = {0.05, 0.15, 0.04};
    const double time = stream->time;
    if (stream->kind == STREAM_HAND) {
        stream->offset = (struct vec3){box.x * wander(stream, 0), box.y * wander(stream, 1),
                                       box.z * wander(stream, 2)};
    } else if (stream->kind == STREAM_SHAKE) { /* rising through the liquid's frequencies */
        stream->offset =
            vec3_scale((struct vec3){0.015, 0.04, 0}, sin(2 * M_PI * time * (2.5 + 0.1 * time)));
    } else if (time >= stream->next_jump) {
        const bool wild = stream->kind == STREAM_WILD;
        stream->offset = anywhere(stream, wild ? (struct vec3){0.5, 0.5, 0.4} : box);
        stream->next_jump =
            time + random_between(&stream->random, wild ? 0 : 0.3, wild ? 0.8 : 1.8);
    }
    stream->time += STREAM_PERIOD;
    return vec3_add(stream->centre, stream->offset);
}
