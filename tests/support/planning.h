/* Plans from profiles written in a test, and a judge of them that sees only the joint angles. */
#pragma once

#include "settings/settings.h"
#include "support/shell.h"

#define ACROSS "start: [0.30, -0.18, 0.14]\n"

struct planned {
    struct settings settings;
    struct plan *plan; /* NULL if loading or planning failed */
    struct error error;
};

/* Skips the calling test under a sanitizer, where planning is twenty times as slow. */
void only_in_release(void);

/* With no slowing for a soft arm. The result is valid until the next call. */
__attribute__((format(printf, 2, 3))) const struct planned *try_plan(const char *rig,
                                                                     const char *format, ...);

/* The same, and the test fails if there is no plan. */
#define must_plan(...) check_planned(try_plan(__VA_ARGS__), __FILE__, __LINE__)
const struct planned *check_planned(const struct planned *planned, const char *file, int line);

/* By differences of the angles at 1 kHz, from rest before the plan to a second after it. */
struct judgement {
    double speed, accel, jerk; /* the greatest share of a joint's limit */
    double wave, residual;     /* over the spread, m */
    double heave, tilt;        /* in g; rad */
    double lowest;             /* of the surface's centre, m */
    bool in_range;
    struct vec3 end; /* m */
    double end_tilt; /* rad */
};

struct judgement judge_plan(const struct settings *settings, const struct plan *plan);

/* Asserts that the joints keep their limits, and gives the rest. */
struct judgement judge_joints(const struct planned *planned);

/* Asserts the limits on the liquid too. */
struct judgement judge_all(const struct planned *planned);

/* Gives each place of the surface's centre at 200 Hz, with its time. */
void trace_plan(const struct planned *planned,
                void (*visit)(void *context, double time, const struct joint_state *joints,
                              struct vec3 place),
                void *context);
