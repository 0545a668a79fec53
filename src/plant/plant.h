/* The one interface behind which both the simulated plant and the hardware sit. */
#pragma once

#include "base/error.h"
#include "control/sensors.h"
#include "model/motion.h"

enum plant_kind { PLANT_SIM, PLANT_EMULATED, PLANT_HARDWARE };

enum mishap { MISHAP_NONE, MISHAP_MISSED, MISHAP_KNOCKED, MISHAP_DROPPED };

/* Such as "a cup was knocked over". */
const char *mishap_text(enum mishap mishap);

/* What really happened. Only a simulated plant knows it, and the controller never sees it. */
struct truth {
    double angle[MAX_JOINTS];  /* rad */
    double effort[MAX_JOINTS]; /* share of what each servo can give at its speed */
    struct vec3 position;      /* centre of the still surface, m */
    struct vec3 axis;
    double wave;        /* the highest since the last tick, m */
    double spill_risk;  /* the same, of wave over freeboard */
    double wave_range;  /* and of wave over the highest that the model covers */
    int vessel;         /* which has that risk */
    double axial_force; /* the least since the last tick, in g */
    struct vec3 slope;  /* of the surface at the wall, along the base frame's x and y, m */
    enum mishap mishap; /* the first since the scene was staged */
};

/* Physical faults, which act until replaced. All zero for none. */
struct disturbance {
    struct vec3 push;          /* on the cup, in the base frame, N */
    double torque[MAX_JOINTS]; /* N m */
    struct vec3 slip;          /* turn of the cup in the grip, about its own axes, rad */
    unsigned jammed;           /* mask of joints that cannot turn */
    double supply_drop;        /* share of the voltage lost; past a half the servos restart, limp */
};

struct plant;

/* `read` and `write` run in the control thread: they never allocate, lock or wait. */
struct plant_ops {
    void (*read)(struct plant *plant, double now, struct sensors *sensors);
    void (*write)(struct plant *plant, double now, const struct goals *goals);
    void (*close)(struct plant *plant); /* leaves torque as it is */
    /* Hardware only, else NULL: why torque-on was refused. Not for the control thread. */
    void (*explain)(struct plant *plant, struct error *error);
    /* Simulation only, else NULL. The truth is that at the last read. */
    void (*truth)(struct plant *plant, struct truth *truth);
    void (*disturb)(struct plant *plant, const struct disturbance *disturbance);
};

struct plant {
    const struct plant_ops *ops;
    enum plant_kind kind;
};

/* "sim", "emulated" or "hardware". */
const char *plant_kind_name(enum plant_kind kind);
