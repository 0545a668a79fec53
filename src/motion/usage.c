#include "motion/usage.h"

#include <stdio.h>

struct usage usage_none(void)
{
    struct usage usage = {0};
    for (enum limit limit = 0; limit < LIMITS; limit++)
        usage.part[limit] = -1;
    return usage;
}

static void keep_greater(struct usage *usage, enum limit limit, int part, double use)
{
    if (!(use <= usage->of[limit])) {
        usage->of[limit] = isnan(use) ? INFINITY : use;
        usage->part[limit] = part;
    }
}

void usage_measure(struct usage *usage, const struct limits *limits, unsigned set,
                   const struct instant *at)
{
    struct use uses[ALL_USES];
    const int count = constraints_measure(limits, set, at, uses);
    for (const struct use *use = uses; use < uses + count; use += use_width(use))
        keep_greater(usage, use->limit, use->part, use_size(use));
}

void usage_join(struct usage *usage, const struct usage *other)
{
    for (enum limit limit = 0; limit < LIMITS; limit++)
        keep_greater(usage, limit, other->part[limit], other->of[limit]);
    if (greater(other->wave, other->residual) > greater(usage->wave, usage->residual))
        usage->vessel = other->vessel;
    usage->risk = greater(usage->risk, other->risk);
    usage->wave = greater(usage->wave, other->wave);
    usage->residual = greater(usage->residual, other->residual);
    usage->tilt = greater(usage->tilt, other->tilt);
}

static double share_of_allowed(const struct usage *usage, enum limit limit)
{
    return usage->of[limit] / (1 + 1e-9 - constraints[limit]->margin);
}

bool usage_holds(const struct usage *usage, unsigned set)
{
    return share_of_allowed(usage, usage_worst(usage, set)) <= 1;
}

enum limit usage_worst(const struct usage *usage, unsigned set)
{
    enum limit worst = __builtin_ctz(set);
    for (enum limit limit = worst; limit < LIMITS; limit++)
        if (set & LIMIT_BIT(limit) &&
            share_of_allowed(usage, limit) > share_of_allowed(usage, worst))
            worst = limit;
    return worst;
}

struct phrase usage_part_name(const struct usage *usage, const struct limits *limits,
                              enum limit limit)
{
    struct phrase name = {""};
    const int part = usage->part[limit];
    if (part >= 0 && constraints[limit]->name_part)
        constraints[limit]->name_part(limits, part, name.text, sizeof name.text);
    else if (part >= 0)
        snprintf(name.text, sizeof name.text, "%s", limits->rig->robot.links[part].name);
    return name;
}

struct phrase usage_describe(const struct usage *usage, const struct limits *limits, unsigned set)
{
    const enum limit limit = usage_worst(usage, set);
    const struct constraint *constraint = constraints[limit];
    const struct phrase part = usage_part_name(usage, limits, limit);
    const bool named = part.text[0];
    struct phrase clause;
    if (constraint->breach)
        snprintf(clause.text, sizeof clause.text, "%s%s%s", part.text, named ? " " : "",
                 constraint->breach);
    else
        snprintf(clause.text, sizeof clause.text, "%s would need %.0f %% of %s %s limit",
                 named ? part.text : "it", ceil(100 * lesser(usage->of[limit], 1e6)),
                 named ? "its" : "the", constraint->name);
    return clause;
}
