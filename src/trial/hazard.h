/* What one simulated run shows against a plan: a spill, a guard's stop, an overload, a touch. */
#pragma once

#include "trial/runner.h"

enum hazard_kind {
    HAZARD_NONE,
    /* --allow-spill waives these. Of two, the later in this list is told. */
    HAZARD_SPILL_GUARD,
    HAZARD_FREE_FALL,
    HAZARD_SPILL,
    /* Nothing waives these. */
    HAZARD_GUARD,
    HAZARD_TOUCH,
    HAZARD_OVERLOAD,
    HAZARD_MISHAP,
};

struct hazard {
    enum hazard_kind kind;
    double time;  /* since the steps began, s */
    double value; /* a spill risk, or a share of a servo's torque */
    int joint;
    enum fault_cause guard;
    enum mishap mishap;
};

/* The gravest of each class. */
struct hazards {
    struct hazard spill, harm;
};

/* Starts as {0}. */
struct hazard_watch {
    struct hazards found;     /* that the guards would not prevent */
    struct hazards stops;     /* that would only end or fail the trial, with the cup dry */
    bool grave;               /* the last tick's was more than the liquid's being lively */
    double heavy[MAX_JOINTS]; /* time spent near full effort without a break, s */
    double next_look;         /* at the arm's clearance, s */
    double least_headroom;    /* that is allowed, m */
};

/* From the arm and its payload to the table or the nearest obstacle, m. */
double hazard_gap(const struct rig *rig, const double angle[MAX_JOINTS]);

/* Looks at one tick of a simulation whose guards are passive. True if it shows a hazard. */
bool hazard_watch_add(struct hazard_watch *watch, const struct control *control,
                      const struct record *record);

void hazards_add(struct hazards *hazards, struct hazard hazard);

/* False, with the cause and the remedy, if one is not waived. `part` is such as "the trial". */
bool hazards_allow(const struct hazards *hazards, bool may_spill, const struct rig *rig,
                   const char *part, struct error *error);
