/* A plan while it grows. */
#pragma once

#include "plan/layout.h"

struct buffer {
    char *bytes;
    size_t size, capacity;
};

struct draft {
    double start[MAX_JOINTS], end[MAX_JOINTS]; /* rad */
    double duration;                           /* s */
    struct plan_summary summary;
    struct step_summary *steps;
    size_t step_count;
    struct buffer segments, data;
};

void draft_begin(struct draft *draft, const double start[MAX_JOINTS], size_t step_count);
void draft_hold(struct draft *draft, size_t step, double duration);

/* Stores a piece's motion, for draft_play(). `controls` are those of its path, if it has any. */
struct segment draft_store(struct draft *draft, const struct piece *piece,
                           const struct vec3 *controls);

/* Adds stored motion at the end, and counts what it uses towards its step. */
void draft_play(struct draft *draft, size_t step, struct segment segment,
                const struct piece *piece);

/* The plan so far. */
struct plan *draft_plan(const struct draft *draft);
void draft_free(struct draft *draft);
