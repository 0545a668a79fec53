#include "plan/plan.h"

#include <stdlib.h>
#include <string.h>

#define TIME_ROUNDING 1e-9 /* s; ticks that add up to the duration should end the plan */

void plan_knots_free(struct plan_knots *knots)
{
    free(knots->knots);
    free(knots->segments);
    *knots = (struct plan_knots){0};
}

static void *put(char **next, const void *part, size_t size)
{
    *next += size;
    return size ? memcpy(*next - size, part, size) : NULL;
}

struct plan *plan_copy(const struct plan *plan)
{
    const size_t knots = plan->motion.knot_count * sizeof *plan->motion.knots;
    const size_t steps = plan->step_count * sizeof *plan->steps;
    const size_t segments = plan->motion.segment_count * sizeof *plan->motion.segments;
    struct plan *copy = allocated(malloc(sizeof *plan + knots + steps + segments));
    char *next = (char *)(copy + 1);
    *copy = *plan;
    copy->motion.knots = put(&next, plan->motion.knots, knots);
    copy->steps = put(&next, plan->steps, steps);
    copy->motion.segments = put(&next, plan->motion.segments, segments);
    return copy;
}

struct plan *plan_from_knots(const struct plan_knots *knots)
{
    struct plan plan = {.motion = *knots};
    for (size_t i = 0; i < knots->segment_count; i++) {
        const struct knot_segment *run = &knots->segments[i];
        if (run->first < 0 || (unsigned)run->action >= ACTIONS || run->count < 2 ||
            (size_t)run->first + (size_t)run->count > knots->knot_count ||
            !(knots->knots[run->first + run->count - 1].time > 0))
            return NULL;
        plan.duration += knots->knots[run->first + run->count - 1].time;
    }
    return knots->knot_count > 0 && plan.duration <= PLAN_LONGEST ? plan_copy(&plan) : NULL;
}

void plan_start(const struct plan *plan, double angle[MAX_JOINTS])
{
    memcpy(angle, plan->motion.knots->joints.angle, MAX_JOINTS * sizeof *angle);
}

void plan_cursor_begin(struct plan_cursor *cursor, const struct plan *plan)
{
    *cursor = (struct plan_cursor){.joints = plan->motion.knots->joints};
    cursor->step = plan->motion.segment_count ? plan->motion.segments->step : 0;
}

bool plan_cursor_advance(struct plan_cursor *cursor, const struct plan *plan, double dt)
{
    cursor->time += dt;
    for (; cursor->segment < plan->motion.segment_count; cursor->segment++) {
        const struct knot_segment *segment = &plan->motion.segments[cursor->segment];
        const struct knot *knots = plan->motion.knots + segment->first;
        const struct knot *last = &knots[segment->count - 1];
        const double time = cursor->time - cursor->begin;
        cursor->step = segment->step;
        if (time < last->time - TIME_ROUNDING) {
            if (time <= 0)
                return true;
            if (cursor->knot == 0 || time > cursor->span.to) {
                while (cursor->knot == 0 || knots[cursor->knot].time < time)
                    cursor->knot++;
                span_between(&cursor->span, &knots[cursor->knot - 1], &knots[cursor->knot]);
            }
            span_at(&cursor->span, time, &cursor->joints);
            return true;
        }
        cursor->begin += last->time;
        cursor->knot = 0;
        cursor->joints = last->joints;
    }
    return false;
}
