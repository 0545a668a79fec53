/* What emulated devices share. All runs in one thread, on the time of clock_now(). */
#pragma once

#include "base/ring.h"
#include "emulator/emulator.h"

enum { WIRES_MAX = RIG_BUSES_MAX + 1 };

/* It is brought up to the present before any call into an emulation. */
struct world {
    struct emulator_request request;
    struct settings settings;
    struct settings written;   /* to the rig file: no profile, and the devices' ports */
    char directory[PORT_SIZE]; /* its whole path */
    bool parked;               /* the arm starts limp; else it holds `drives`, gripping the cup */
    struct wire *wires[WIRES_MAX + 1]; /* ends with NULL */

    struct plant *plant;
    struct sensors sensors;              /* joints as they are now; IMU samples new in this step */
    struct sim_drive drives[MAX_JOINTS]; /* as last given to world_drive() */
    struct ring delayed[MAX_JOINTS];     /* those that are yet to act */
    double now, next_step;               /* s */
    double asked;                        /* when the host wrote what is being received, s */
    double peak_wave;                    /* since it was last told, m */

    /* Provoked. */
    struct fault_schedule faults;
    struct injector injector; /* of those, between the plant and the devices */
    bool unpowered;           /* the supply is too low for any servo to run */
    unsigned muted;           /* mask of joints whose servos send nothing */
    struct notes answer;      /* to a provocation that has one */
};

void world_open(struct world *world);
void world_advance(struct world *world, double now);
void world_close(struct world *world);

/* Acts one servo delay after the host asked, less what the device's own ramp makes of that, s. */
void world_drive(struct world *world, int joint, const struct sim_drive *drive, double ramp_lag);

/* Writes a file in the emulator's folder. It appears whole, so that it can be waited for. */
bool world_write(const struct world *world, const char *name, const char *text,
                 struct error *error);

/* Carries out a line of the manual's table. False if it is unknown. */
bool world_provoke(struct world *world, const char *line);

/* Whether the line is `verb` and then exactly `count` finite numbers, which it stores. */
bool line_is(const char *line, const char *verb, int count, double *numbers);

/* Whether the line is `verb` alone, in which case it sets the flag. */
bool line_sets(const char *line, const char *verb, bool *flag);
