/* Finding the servos and the payload from a recording, by the joints' readings alone. */
#pragma once

#include "settings/settings.h"
#include "study/tuning/servo_fit.h"

/* Replaces the profile's steps with a gentle tour about the ready pose. */
bool identify_routine(struct settings *settings, struct error *error);

/* How a joint's model does on rows that it was not fitted to. All are RMS, rad. */
struct joint_check {
    double deviation;     /* of the angle from its goal, about the mean: what there is to explain */
    double before, after; /* miss of the rig's figures, and of those found */
};

struct identification {
    struct servo_fit fit;
    double payload; /* cup, liquid and all else in the jaws, kg */
    struct joint_check checks[MAX_JOINTS];
    bool backlash_seen[MAX_JOINTS]; /* else its load never reversed, and the figure is a guess */
    double uncertainty;             /* for servos.uncertainty */
};

/* Of a recording of an arm with these settings, `loaded` or not. A poor fit is refused. */
bool identify(const struct settings *settings, const struct arm_recording *recording, bool loaded,
              struct identification *found, struct error *error);

/* Makes them the rig's figures. If the arm was a `simulated` one, its seed still draws that arm. */
void identify_apply(struct settings *settings, const struct identification *found, bool simulated);

/* The keys that this changes; ends with NULL. */
extern const char *const identify_keys[];
