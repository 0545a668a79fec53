#include "plan/plan.h"

#include <string.h>

#include "plan/layout.h"

size_t plan_size(const struct plan *plan)
{
    return sizeof *plan + (size_t)plan->segment_count * sizeof(struct segment) +
           (size_t)plan->step_count * sizeof(struct step_summary) + plan->data_size;
}

double plan_duration(const struct plan *plan)
{
    return plan->duration;
}

void plan_start(const struct plan *plan, double angle[MAX_JOINTS])
{
    memcpy(angle, plan->start, sizeof plan->start);
}

struct plan_summary plan_summary(const struct plan *plan)
{
    return plan->summary;
}

void plan_set_simulated_risk(struct plan *plan, double risk)
{
    plan->summary.simulated_risk = risk;
}

const struct step_summary *plan_step(const struct plan *plan, size_t index)
{
    return index < plan->step_count ? &plan_steps(plan)[index] : NULL;
}

static bool swing_is_sound(const struct swing *swing, size_t room, double duration)
{
    if (room < sizeof *swing)
        return false;
    const struct path_shape *shape = &swing->shape;
    size_t controls = (room - sizeof *swing) / sizeof(struct vec3);
    if (shape->kind == PATH_SPLINE &&
        (shape->controls < SPLINE_REACH || (size_t)shape->controls > controls))
        return false;
    return swing->timing.boxes >= 0 && swing->timing.boxes <= TIMING_BOXES && swing->steps > 0 &&
           swing->timing.duration == duration &&
           swing->steps < 2 * duration / SWING_LONGEST_STEP + 1000;
}

static bool segment_is_sound(const struct plan *plan, const struct segment *segment)
{
    if (segment->offset > plan->data_size || segment->offset % sizeof(double) != 0 ||
        !(segment->duration > 0 && segment->duration <= PLAN_LONGEST) || segment->step < 0 ||
        (uint32_t)segment->step >= plan->step_count)
        return false;
    size_t room = plan->data_size - segment->offset;
    if (segment->kind == SEGMENT_SWING)
        return swing_is_sound(segment_data(plan, segment), room, segment->duration);
    if (segment->kind == SEGMENT_TRACK)
        return segment->count >= 2 && segment->count <= room / sizeof(struct knot);
    return segment->kind == SEGMENT_HOLD;
}

bool plan_is_sound(const void *bytes, size_t size)
{
    const struct plan *plan = bytes;
    if (size < sizeof *plan || (uintptr_t)bytes % _Alignof(struct plan) != 0 ||
        plan->version != PLAN_VERSION || plan->segment_count > size / sizeof(struct segment) ||
        plan->step_count > size / sizeof(struct step_summary) || plan->data_size > size ||
        plan_size(plan) != size)
        return false;
    double time = 0;
    for (size_t i = 0; i < plan->segment_count; i++) {
        if (plan->segments[i].begin != time || !segment_is_sound(plan, &plan->segments[i]))
            return false;
        time += plan->segments[i].duration;
    }
    for (size_t i = 0; i < plan->step_count; i++)
        if (!memchr(plan_steps(plan)[i].note, '\0', NOTE_SIZE))
            return false;
    return plan->duration == time;
}
