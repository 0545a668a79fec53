#include "plan/knots.h"

#include <stdlib.h>
#include <string.h>

#include "plan/layout.h"

static void add_swing(struct trajectory *all, const struct swing *swing, const double *from,
                      const struct robot *robot)
{
    struct swinging swinging;
    swing_begin(&swinging, swing, swing_controls(swing), from);
    trajectory_add(all, 0, &swinging.knot.joints);
    while (swinging.step < swing->steps) {
        swing_advance(&swinging, swing, swing_controls(swing), robot);
        trajectory_add(all, swinging.knot.time, &swinging.knot.joints);
    }
}

struct plan_knots plan_to_knots(const struct plan *plan, const struct rig *rig)
{
    struct knot_segment *segments = allocated(calloc(plan->segment_count + 1, sizeof *segments));
    struct trajectory all = {0};
    struct joint_state rest = joints_at_rest(plan->start);
    trajectory_add(&all, 0, &rest);
    for (size_t i = 0; i < plan->segment_count; i++) {
        const struct segment *segment = &plan->segments[i];
        const struct knot *knots = segment_data(plan, segment);
        const size_t first = all.count;
        if (segment->kind == SEGMENT_SWING)
            add_swing(&all, segment_data(plan, segment), rest.angle, &rig->robot);
        for (size_t k = 0; segment->kind == SEGMENT_TRACK && k < segment->count; k++)
            trajectory_add(&all, knots[k].time, &knots[k].joints);
        for (int k = 0; segment->kind == SEGMENT_HOLD && k < 2; k++)
            trajectory_add(&all, k * segment->duration, &rest);
        segments[i] = (struct knot_segment){segment->step, (int)first, (int)(all.count - first)};
        rest = joints_at_rest(segment->end);
    }
    return (struct plan_knots){all.knots, segments, all.count, plan->segment_count};
}

void plan_knots_free(struct plan_knots *knots)
{
    free(knots->knots);
    free(knots->segments);
    *knots = (struct plan_knots){0};
}

struct plan *plan_from_knots(const struct plan_knots *knots)
{
    if (knots->knot_count == 0)
        return NULL;
    const struct plan head = {.version = PLAN_VERSION,
                              .segment_count = (uint32_t)knots->segment_count,
                              .data_size = (uint32_t)(knots->knot_count * sizeof(struct knot))};
    struct plan *plan = memcpy(allocated(malloc(plan_size(&head))), &head, sizeof head);
    memcpy(plan->start, knots->knots->joints.angle, sizeof plan->start);
    memcpy((void *)plan_steps(plan), knots->knots, head.data_size);
    for (size_t i = 0; i < knots->segment_count; i++) {
        const struct knot_segment *run = &knots->segments[i];
        if (run->first < 0 || run->count < 2 ||
            (size_t)run->first + (size_t)run->count > knots->knot_count) {
            free(plan);
            return NULL;
        }
        const struct knot *last = &knots->knots[run->first + run->count - 1];
        plan->segments[i] = (struct segment){.kind = SEGMENT_TRACK,
                                             .step = run->step,
                                             .offset = (uint32_t)(run->first * sizeof *last),
                                             .count = (uint32_t)run->count,
                                             .begin = plan->duration,
                                             .duration = last->time};
        memcpy(plan->segments[i].end, last->joints.angle, sizeof last->joints.angle);
        plan->duration += last->time;
    }
    return plan;
}
