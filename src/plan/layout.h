/* How a plan lies in its one block of memory: this head, its segments, its steps, then their data.
 */
#pragma once

#include <stdint.h>

#include "plan/plan.h"

enum { PLAN_VERSION = 1 };

enum segment_kind {
    SEGMENT_HOLD,  /* no data */
    SEGMENT_TRACK, /* `count` knots */
    SEGMENT_SWING, /* a struct swing, then the control points of its path */
};

/* From rest to rest. The runs of a repeat may share their data. */
struct segment {
    int32_t kind, step;
    uint32_t offset, count; /* within the data, in bytes; and of knots */
    double begin, duration; /* s */
    double end[MAX_JOINTS]; /* rad */
};

struct plan {
    uint32_t version, segment_count, step_count, data_size;
    double duration;          /* s */
    double start[MAX_JOINTS]; /* rad */
    struct plan_summary summary;
    struct segment segments[];
};

static inline const struct step_summary *plan_steps(const struct plan *plan)
{
    return (const void *)&plan->segments[plan->segment_count];
}

static inline const void *segment_data(const struct plan *plan, const struct segment *segment)
{
    return (const char *)&plan_steps(plan)[plan->step_count] + segment->offset;
}

static inline const struct vec3 *swing_controls(const struct swing *swing)
{
    return (const void *)(swing + 1);
}
