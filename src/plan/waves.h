/* The planner's three liquids, one for each pitch, carried from one step to the next. */
#pragma once

#include "plan/task.h"

/* Runs them over a stretch of time in equal steps, each driven by the motion at its start. */
struct waves {
    const struct task *task;
    struct liquid *liquid;
    struct liquid_stepper steppers[PITCHES];
    double heave; /* the furthest that the force along the axis has been from 1 g, in g */
};

/* The cup is at rest on `axis` when they begin, and when they end. */
void waves_begin(struct waves *waves, const struct task *task, struct liquid liquid[PITCHES],
                 struct vec3 axis, double dt);

/* Gives the highest wave of the three, m. */
double waves_step(struct waves *waves, const struct cup_motion *cup);
void waves_end(struct waves *waves, struct vec3 axis);

/* The step that the fine check takes, s. */
double waves_fine_step(const struct task *task);

/* The highest wave in the second from now, if the cup stays still on this axis, m. */
double waves_left(const struct task *task, const struct liquid liquid[PITCHES], struct vec3 axis,
                  double dt);

/* Lets the task's liquids run on in a still cup. */
void waves_wait(struct task *task, struct vec3 axis, double duration);

/* Makes the task's liquids still and level, in a cup on this axis. */
void waves_settle(struct task *task, struct vec3 axis);

/* The wave that tilt alone shows at the wall, m. */
double waves_of_tilt(const struct task *task, double tilt);
