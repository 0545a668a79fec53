/* Plays a plan in the tick. */
#include "plan/layout.h"

#define TIME_ROUNDING 1e-9 /* s; ticks that add up to the duration should end the plan */

static const double *segment_start(const struct plan *plan, size_t segment)
{
    return segment == 0 ? plan->start : plan->segments[segment - 1].end;
}

static void enter(struct plan_cursor *cursor, const struct plan *plan, size_t index)
{
    cursor->segment = index;
    cursor->knot = 0;
    cursor->span.to = -1;
    cursor->joints = joints_at_rest(segment_start(plan, index));
    if (index == plan->segment_count)
        return;
    const struct segment *segment = &plan->segments[index];
    cursor->step = segment->step;
    if (segment->kind == SEGMENT_SWING) {
        const struct swing *swing = segment_data(plan, segment);
        swing_begin(&cursor->swinging, swing, swing_controls(swing), cursor->joints.angle);
    }
}

void plan_cursor_begin(struct plan_cursor *cursor, const struct plan *plan)
{
    *cursor = (struct plan_cursor){0};
    enter(cursor, plan, 0);
}

static void seek_track(struct plan_cursor *cursor, const struct knot *knots, size_t count,
                       double time)
{
    while (cursor->knot + 2 < count && knots[cursor->knot + 1].time < time)
        cursor->knot++;
    span_between(&cursor->span, &knots[cursor->knot], &knots[cursor->knot + 1]);
}

static void seek_swing(struct plan_cursor *cursor, const struct swing *swing,
                       const struct robot *robot, double time)
{
    struct swinging *swinging = &cursor->swinging;
    struct knot last;
    do {
        last = swinging->knot;
        /* Planning took these very steps on this arm, so none can be out of reach. */
        swing_advance(swinging, swing, swing_controls(swing), robot);
    } while (swinging->knot.time < time && swinging->step < swing->steps);
    span_between(&cursor->span, &last, &swinging->knot);
}

bool plan_cursor_advance(struct plan_cursor *cursor, const struct plan *plan, const struct rig *rig,
                         double dt)
{
    cursor->time += dt;
    const struct segment *segment = &plan->segments[cursor->segment];
    for (; cursor->segment < plan->segment_count; segment++) {
        if (cursor->time < segment->begin + segment->duration - TIME_ROUNDING)
            break;
        enter(cursor, plan, cursor->segment + 1);
    }
    if (cursor->segment == plan->segment_count)
        return false;
    double time = cursor->time - segment->begin;
    if (segment->kind == SEGMENT_HOLD || time <= 0)
        return true;
    if (time > cursor->span.to && segment->kind == SEGMENT_TRACK)
        seek_track(cursor, segment_data(plan, segment), segment->count, time);
    else if (time > cursor->span.to)
        seek_swing(cursor, segment_data(plan, segment), &rig->robot, time);
    span_at(&cursor->span, time, &cursor->joints);
    return true;
}
