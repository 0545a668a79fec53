/* What a trial tells of the servos: their goals, their angles, and the loads that those imply. */
#pragma once

#include "log/record.h"
#include "math/smoothing.h"

#define SERVO_LOG_STEP 0.0025   /* s */
#define SERVO_LOG_LONGEST 120.0 /* what comes later is left out, s */

struct servo_tick {
    double now;              /* s */
    double goal[MAX_JOINTS]; /* rad */
    double time[MAX_JOINTS],
        angle[MAX_JOINTS]; /* of each reading; the time is NaN if none was new */
};

/* A figure of the rig as stated, and its change for each further kg of payload. */
struct by_payload {
    double stated, per_kg;
};

/* One shaft at one step of the grid. */
struct shaft_step {
    double angle, speed;       /* smoothed */
    struct by_payload inertia; /* about its own axis, kg m^2 */
    struct by_payload load;    /* from gravity and the other joints' motion, N m */
};

/* Starts as all zero. */
struct servo_log {
    struct servo_tick *ticks;
    size_t count, capacity;
    /* From servo_log_finish(): */
    double start; /* of the grid, s */
    size_t steps;
    unsigned upright; /* mask of the joints that gravity does not load */
    struct shaft_step *shafts[MAX_JOINTS];
};

/* Keeps a record in which the servos were driven. `context` is a struct servo_log. */
void servo_log_add(void *context, const struct record *record);

/* Lays the grid. False if the trial is too short to be of use. */
bool servo_log_finish(struct servo_log *log, const struct rig *rig, const struct payload *payload);

/* Whether a joint is turning at this step. At rest, friction holds it anywhere near its goal. */
bool servo_log_moves(const struct servo_log *log, int joint, size_t step);

void servo_log_free(struct servo_log *log);
