/* A pendulum experiment, as its file and any overrides describe it. */
#pragma once

#include "control/pid.h"
#include "math/integrate.h"
#include "model/plane.h"
#include "model/robot.h"
#include "settings/keys.h"
#include "settings/sources.h"

enum pendulum_model { MODEL_SIMPLE, MODEL_DOUBLE, MODEL_SPHERICAL };

enum { EXPERIMENT_STEPS_MAX = 50000000 };

/* A spherical pendulum has two angles: its swing towards +x, then its swing towards +y. */
enum { ANGLES = PLANE_LINKS };

struct experiment_link {
    struct plane_link body;
    double angle, rate;           /* rad, rad/s */
    double side_angle, side_rate; /* spherical */
};

enum push_kind { PUSH_TORQUE, PUSH_STEP, PUSH_SINE, PUSH_NOISE, PUSH_IMPULSE, PUSH_KINDS };

/* A generalised torque on one angle. */
struct push {
    bool on;
    int link;         /* the angle's number, from 1 */
    double amount;    /* N m; N m s for an impulse */
    double at, until; /* s */
    double frequency; /* of a sine, or of the noise's fresh draws, Hz */
};

struct hold {
    bool on;
    double angle[ANGLES]; /* rad; NaN for one that is left free */
    int angle_count;
    struct pid_gains gains; /* giving N m */
    double rate;            /* Hz */
};

/* How a spherical pendulum's pivot is driven. */
struct pivot_drive {
    struct vec3 move;         /* rest to rest with least jerk, m */
    double time;              /* of that move, s */
    struct vec3 shake, phase; /* m, rad */
    double frequency;         /* Hz */
};

struct experiment {
    int format;
    char name[NAME_SIZE];
    enum pendulum_model model;
    double gravity; /* m/s^2 */
    struct experiment_link links[PLANE_LINKS];
    int link_count;
    double ratio, cup_height; /* set a spherical pendulum's rod */
    struct pivot_drive pivot;
    double duration, sample; /* s */
    enum ode_method method;
    double step, tolerance;
    double twin; /* added to the first angle of a second run, rad; 0 for no such run */
    struct push pushes[PUSH_KINDS];
    struct hold hold;
    /* What follows from the above: */
    struct plane_pendulum pendulum;
    int angles;
};

extern const struct key experiment_keys[];
extern const char *const pendulum_model_names[], *const ode_method_names[];

/* `sources->profile` is its file, or the name of an example. */
bool experiment_load(struct experiment *experiment, const struct settings_sources *sources,
                     struct error *error);

/* As settings_text() does for an arm's trial. The caller frees it. */
char *experiment_text(const struct experiment *experiment);
