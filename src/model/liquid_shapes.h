/* The shapes that a setting of the liquid model keeps, and their tables. For model/liquid* only. */
#pragma once

#include "model/liquid.h"

enum { SHAPE_ORDERS = 4, FINE_SHAPES = SHAPE_ORDERS * SLOSH_MODES };

/* The sloshing modes come first, then `radials` shapes of each other order, from order 0 up. */
struct shape_set {
    int orders, radials;
};

static const struct shape_set STANDARD_SET = {3, 1}, FINE_SET = {SHAPE_ORDERS, SLOSH_MODES};

static inline int shapes_of_order(struct shape_set set, int order)
{
    return order == 1 ? SLOSH_MODES : set.radials;
}

static inline int first_of_order(struct shape_set set, int order)
{
    return order == 1 ? 0 : SLOSH_MODES + (order == 0 ? 0 : order - 1) * set.radials;
}

static inline int shape_count(struct shape_set set)
{
    return SLOSH_MODES + (set.orders - 1) * set.radials;
}

/* A shape is J(order, root r / R) / J(order, root) times the cosine or sine of order x phi. */
struct shape_kind {
    int order;
    double root;    /* of the slope of J */
    double at_wall; /* J(order, root) */
};

struct shape_kind shape_kind_of(struct shape_set set, int shape);

/* Its factor along the radius at the share `r` of it, and that factor's slope by `r`. */
void shape_along_radius(struct shape_kind kind, double r, double *value, double *slope);

/* Fills in the tables that struct liquid_model describes, for any set. */
void liquid_project(struct shape_set set, const struct cup *cup, double *stiffness, double *stirs,
                    struct liquid_trade *trades);
