/* How much of each limit a motion uses. */
#pragma once

#include "motion/constraint.h"

/* Plain data. Start from usage_none(). */
struct usage {
    double of[LIMITS]; /* 1 at the limit; 0 where it does not apply */
    int part[LIMITS];  /* that uses most, as in struct use */
    double wave;       /* the highest during the motion, over the spread, m */
    double residual;   /* the same in the second after it, m */
    double risk;       /* the greatest of wave over freeboard, during it or after */
    int vessel;        /* that has the highest wave */
    double tilt;       /* the greatest, rad */
};

struct usage usage_none(void);

/* Keeps the greater use of each limit in the set. NaN counts as past any limit. */
void usage_measure(struct usage *usage, const struct limits *limits, unsigned set,
                   const struct instant *at);

/* Keeps the greater of each figure. */
void usage_join(struct usage *usage, const struct usage *other);

/* Whether each limit of the set holds, with its margin. */
bool usage_holds(const struct usage *usage, unsigned set);

/* The limit of the set that is nearest to its margin, or furthest past it. */
enum limit usage_worst(const struct usage *usage, unsigned set);

struct phrase {
    char text[240];
};

/* The name of the part that uses most of a limit, such as a joint's; or empty. */
struct phrase usage_part_name(const struct usage *usage, const struct limits *limits,
                              enum limit limit);

/* The worst of the set as a clause: "elbow_flex would need 120 % of its speed limit". */
struct phrase usage_describe(const struct usage *usage, const struct limits *limits, unsigned set);
