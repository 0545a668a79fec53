/* A cup on an arm that follows its reference exactly, and all that is seen of their motion. */
#pragma once

#include "math/random.h"
#include "plan/follower.h"
#include "settings/settings.h"

/* Plain data, so a copy rides on from the same instant. The settings must outlast it. */
struct ride {
    struct limits limits;
    double dt; /* s */
    struct instant now;
    double angles[3][MAX_JOINTS]; /* the last ones, newest first */
    struct slosh_state waves[FREQUENCY_SCALES];
    struct slosh_stepper steppers[FREQUENCY_SCALES];
    double wave[FREQUENCY_SCALES]; /* the highest so far, m */
    struct usage usage;            /* of every other limit */
};

/* At rest on these angles, with the settings' first liquid still. */
struct ride ride_begin(const struct settings *settings, const double angle[MAX_JOINTS], double dt);

/* The same, with the cup upright at a place. */
struct ride ride_begin_at(const struct settings *settings, struct vec3 place, double dt);

/* One step. The joints' rates are judged by differences of the angles, so a jump cannot hide. */
void ride_on(struct ride *ride, const struct joint_state *joints);

/* Lets the follower take over, told of the wave at every scale. */
void ride_hand_over(const struct ride *ride, struct follower *follower);

/* Rides with the follower for a time, or until it rests. Gives how long it moved, s. */
double ride_follower(struct ride *ride, struct follower *follower, double duration);

/* The greatest use of any limit, with the wave's over the spread. */
double ride_use(const struct ride *ride);

/* Live targets about a centre, as a client would send them. */
enum stream_kind { STREAM_HAND, STREAM_JUMPS, STREAM_SHAKE, STREAM_WILD, STREAM_KINDS };

#define STREAM_PERIOD (1.0 / 30) /* s */

struct stream {
    enum stream_kind kind;
    struct vec3 centre; /* m */
    struct random random;
    double time, next_jump; /* s */
    struct vec3 offset;     /* m */
    double phases[3][3];    /* rad */
};

struct stream stream_begin(enum stream_kind kind, struct vec3 centre, uint64_t seed);
struct vec3 stream_next(struct stream *stream);
