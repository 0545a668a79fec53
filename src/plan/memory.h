/* What one planning of a profile keeps for the next, which differs only in its slowdowns. */
#pragma once

#include "plan/task.h"

enum { PARTS_MAX = 3 /* motions in one step */ };

/* Of one motion that has no duration. Empty at first. */
struct remembered {
    double shortest; /* s */
    double factor;   /* on that, with which the piece was planned */
    struct piece piece;
};

struct plan_memory {
    size_t count;
    struct remembered motions[]; /* PARTS_MAX for each step */
};

struct plan_memory *plan_memory_new(size_t step_count);
void plan_memory_free(struct plan_memory *memory);

/* Replaces what `piece` held. */
void piece_copy(struct piece *piece, const struct piece *source);
