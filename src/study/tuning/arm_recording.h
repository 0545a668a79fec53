/* The goals that an arm was sent and the angles that it read, and a simulated arm's answer. */
#pragma once

#include "log/record.h"
#include "model/rig.h"

enum { SETTLING_ROWS = 25 }; /* of each take, in which a simulated arm is still finding its feet */

struct recorded_row {
    double time;              /* when the goals were sent, s */
    double goal[MAX_JOINTS];  /* rad */
    double angle[MAX_JOINTS]; /* rad; NaN where no reading was new */
    double age[MAX_JOINTS];   /* of each reading at `time`, s */
    bool on_stop;             /* a joint may lie on its end stop, as in the folded rest */
    size_t in_take;           /* rows since the arm's motion was last broken off */
};

/* Whether a joint's reading is one to judge a model by. */
static inline bool row_counts(const struct recorded_row *row, int joint)
{
    return row->in_take >= SETTLING_ROWS && !row->on_stop && !isnan(row->angle[joint]);
}

/* A fit leaves the last second of every four alone, to be checked on. */
static inline bool row_is_held_out(const struct recorded_row *row)
{
    return (long)(row->time - (row - row->in_take)->time) % 4 == 3;
}

/* Starts as all zero. Free its rows. */
struct arm_recording {
    struct recorded_row *rows;
    size_t count;
};

/*
 * Adds a file of t,goal_1..goal_N,angle_1..angle_N as a take. Where its time starts again, as
 * between the episodes of a dataset, so does a take.
 */
bool arm_recording_read(struct arm_recording *recording, const char *path,
                        const struct robot *robot, struct error *error);

/* Adds a trial's record, if it drove the servos. `context` is a struct arm_recording. */
void arm_recording_add(void *context, const struct record *record);

/* Refuses a rig whose joints are exact, and so have no servos to study. */
bool arm_is_soft(const struct rig *rig, struct error *error);

/* One angle for each joint of a row, rad. */
struct played_row {
    double angle[MAX_JOINTS];
};

/*
 * Plays the goals through the rig's arm as stated, each take from rest at its first angles. If
 * `guided`, the first joint is drawn towards its readings, so that its misses are prediction
 * errors. Left free, it rattles in its play out of step with the real one, and a fit prefers too
 * little play.
 */
void arm_recording_play(const struct arm_recording *recording, const struct rig *rig, bool guided,
                        struct played_row *played);

/* Sums over the rows that count, or over those of them that are `held_out`. */
struct joint_miss {
    double rows;
    double sum, squares; /* of the simulated angle less the recorded one; rad, rad^2 */
};

struct joint_miss arm_recording_miss(const struct arm_recording *recording,
                                     const struct played_row *played, int joint, bool held_out);

/* The sum of squares about the mean miss, rad^2. */
static inline double joint_miss_scatter(struct joint_miss miss)
{
    return miss.rows > 0 ? greater(miss.squares - square(miss.sum) / miss.rows, 0) : 0;
}
