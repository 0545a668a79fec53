/* A rig and a profile, with every override laid on top, checked and resolved. */
#pragma once

#include "control/control.h"
#include "devices/settings.h"
#include "log/expect.h"
#include "plant/faults.h"
#include "settings/chain.h"
#include "settings/cups.h"
#include "settings/keys.h"
#include "settings/scene.h"
#include "settings/sources.h"
#include "sim/sim.h"

struct settings {
    struct rig rig; /* holding the profile's cup */
    struct profile profile;
    struct control_settings control;
    struct sim_settings sim;
    struct device_settings devices;
    struct fault_schedule faults;
    struct expectations expect;
    int forecast_arms;

    /* As the files give them, where the structs above hold what follows from them. */
    struct chain chain;
    struct given_cups cups;
    struct obstacles obstacles;
    struct places places;
    double residual; /* m; NaN for a quarter of the wave limit */
    struct {
        char model[NAME_SIZE];
        struct servo given[MAX_JOINTS]; /* NaN for the model's */
        int at_gain;                    /* at which the given figures hold; 0 for arm.gain */
        double at_voltage;              /* V; NaN for the supply */
    } servos;
    int format;
};

/* In the order in which they are finished and shown. Ends with NULL. */
extern const struct key_section *const settings_sections[];

/* What a Modbus map must satisfy beyond the range of each key: the `finish` of its section. */
bool modbus_check(struct settings *settings, struct key_origins *origins);

/* The rows of them all. */
const struct key *settings_keys(void);

bool settings_load(struct settings *settings, const struct settings_sources *sources,
                   struct error *error);

/*
 * Every key as YAML that needs no other file and reads back exactly. Each line is one flat
 * `dotted.key: value`, in the table's order. The caller frees it.
 */
char *settings_text(const struct settings *settings);

/* Only these keys, and those below them, such as "servos" or "imu.delay". Ends with NULL. */
char *settings_excerpt(const struct settings *settings, const char *const *names);

/* Reads what settings_text() wrote, with all of `extra` (or NULL) but its rig on top. */
bool settings_from_text(struct settings *settings, const char *text,
                        const struct settings_sources *extra, struct error *error);

/* A copy with lists of its own. */
void settings_copy(struct settings *copy, const struct settings *settings);

/* A load that failed leaves nothing to free. */
void settings_free(struct settings *settings);
