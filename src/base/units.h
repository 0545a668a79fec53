/* Numbers as users write them, such as "30 mm", to and from SI. */
#pragma once

#include <stddef.h>

#include "base/error.h"

enum unit {
    UNIT_NONE,  /* a plain number */
    UNIT_SHARE, /* 0.05 or 5 % */
    UNIT_LENGTH,
    UNIT_VOLUME,
    UNIT_SPEED,
    UNIT_ACCEL,
    UNIT_TIME,
    UNIT_FREQUENCY, /* Hz or 1/s */
    UNIT_PER_SECOND,
    UNIT_ANGLE, /* must name its unit, unless it is 0 */
    UNIT_ANGULAR_SPEED,
    UNIT_ANGULAR_ACCEL,
    UNIT_ANGULAR_JERK,
    UNIT_MASS,
    UNIT_INERTIA,
    UNIT_FORCE,
    UNIT_TORQUE,
    UNIT_IMPULSE,   /* angular, N m s */
    UNIT_STIFFNESS, /* N m/rad */
    UNIT_DAMPING,   /* N m s/rad */
    UNIT_DENSITY,
    UNIT_VISCOSITY,
    UNIT_VOLTAGE,
    UNIT_CURRENT,
    UNIT_TEMPERATURE, /* deg C */
    UNITS
};

enum { QUANTITY_SIZE = 48 };

struct quantity_text {
    char text[QUANTITY_SIZE];
};

/* Gives a finite value in SI. A message reads on from the value's name: "is 3 kg, but ...". */
bool unit_parse(const char *text, enum unit unit, double *value, struct error *error);

/* Text that unit_parse() reads back to the same bits, in a handy unit. A list keeps to one. */
struct quantity_text unit_exact(double value, enum unit unit, bool in_list);

/* Four figures in the handiest unit, for a message. */
struct quantity_text unit_rounded(double value, enum unit unit);

/* Such as "a length". */
const char *unit_noun(enum unit unit);

/* The SI unit's symbol, or "". */
const char *unit_symbol(enum unit unit);

/* The accepted symbols, such as "m, cm, mm". */
struct quantity_text unit_list(enum unit unit);

/* If the bare number in `text` would be within bounds in another unit, that unit; else NULL. */
const char *unit_guess(const char *text, enum unit unit, double least, double most);
