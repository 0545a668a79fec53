/* The simulated table: the cups that stand on it, and its push on the one in the jaws. */
#pragma once

#include "model/standing.h"
#include "plant/plant.h"

struct sim_table {
    const struct payload *payload; /* what each cup is */
    double error;                  /* of its height, and of each shelf's, m */
    struct vec3 cup_error;         /* of where each cup is stood, m */
    struct scene scene;            /* as it really is */
    struct scene standing;         /* its cups, as the only obstacles */
    double seat;                   /* of the held cup above its place in the jaws, m */
    struct vec3 push;              /* on that cup, N */
    double steadied;               /* the share of the jaws' rattle that it keeps from that cup */
    enum mishap mishap;            /* the first */
};

/*
 * Stands the scene's cups. If it is not staged for grasping, a careful user attends: closing jaws
 * always find a full cup, and opening ones hand it back.
 */
void table_stage(struct sim_table *table, const struct scene *scene);

/* Whether jaws that closed with the cup's frame here would hold one. */
bool table_offers(const struct sim_table *table, struct vec3 place);

/* The jaws have closed. False if on nothing. */
bool table_take(struct sim_table *table, struct vec3 place);

/* They have opened on a cup at this pose. */
void table_put(struct sim_table *table, struct pose cup);

/* Sets the push on a held cup of this mass, which slides in the jaws if that is too hard. */
void table_bear(struct sim_table *table, const struct body_motion *cup, double mass);

/* Knocks over a standing cup that the arm, its jaws or its payload runs into. */
void table_strike(struct sim_table *table, const struct robot *robot,
                  const double angle[MAX_JOINTS]);
