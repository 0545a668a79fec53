/* The simulated cup: the jaws around it, its slip in them, and its liquid. */
#pragma once

#include "model/payload.h"
#include "sim/sim.h"
#include "sim/table.h"

struct carried_cup {
    struct payload payload;
    struct payload_stepper stepper;
    struct payload_waves waves;
    struct slosh_drive drive;
    double slice;           /* s */
    double frequency_scale; /* of the liquid */
    bool held;
    struct sim_table table;
    enum jaws jaws;    /* the last order */
    double jaws_left;  /* until they have carried it out, s */
    double grip_depth; /* of the gripped point below the surface, m */
    bool has_slipped;
    struct vec3 slip, slip_rate, slip_goal; /* about the cup's own axes; rad, rad/s */
    struct body_motion motion;
    struct wave_peak peak; /* since it was last taken */
    double least_force;    /* the same, along the axis, m/s^2 */
    bool taken;
};

/* Still liquid, unless the payload is the same as before. Set `slice` and the scale first. */
void carried_cup_fill(struct carried_cup *carried, const struct payload *payload);

/* `time` is what the jaws take, s. */
void carried_cup_order(struct carried_cup *carried, enum jaws jaws, double time);
enum grip carried_cup_grip(const struct carried_cup *carried);

/* One slice, in which the jaws give the cup this motion. */
void carried_cup_advance(struct carried_cup *carried, const struct body_motion *motion);

/* The cup's part of the truth, `age` seconds after the instant of its last motion. */
void carried_cup_truth(const struct carried_cup *carried, double age, struct truth *truth);
