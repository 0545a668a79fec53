#include "plan/draft.h"

#include <stdlib.h>
#include <string.h>

#include "plan/check.h"

static void append(struct buffer *buffer, const void *bytes, size_t size)
{
    if (size == 0)
        return;
    if (buffer->size + size > buffer->capacity) {
        buffer->capacity = buffer->size + buffer->size / 2 + size;
        buffer->bytes = allocated(realloc(buffer->bytes, buffer->capacity));
    }
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
}

void draft_begin(struct draft *draft, const double start[MAX_JOINTS], size_t step_count)
{
    *draft = (struct draft){.summary.simulated_risk = NAN,
                            .steps = allocated(calloc(step_count + 1, sizeof *draft->steps)),
                            .step_count = step_count};
    memcpy(draft->start, start, sizeof draft->start);
    memcpy(draft->end, start, sizeof draft->end);
    for (size_t i = 0; i < step_count; i++) {
        draft->steps[i].usage = usage_none();
        draft->steps[i].slowdown = 1;
    }
}

static void add(struct draft *draft, size_t step, struct segment segment)
{
    segment.step = (int32_t)step;
    segment.begin = draft->duration;
    append(&draft->segments, &segment, sizeof segment);
    draft->duration += segment.duration;
    memcpy(draft->end, segment.end, sizeof draft->end);
}

void draft_hold(struct draft *draft, size_t step, double duration)
{
    struct segment segment = {.kind = SEGMENT_HOLD, .duration = duration};
    memcpy(segment.end, draft->end, sizeof segment.end);
    if (duration > 0)
        add(draft, step, segment);
}

struct segment draft_store(struct draft *draft, const struct piece *piece,
                           const struct vec3 *controls)
{
    const struct trajectory *track = &piece->track;
    struct segment segment = {.kind = piece->swing.steps > 0 ? SEGMENT_SWING : SEGMENT_TRACK,
                              .offset = (uint32_t)draft->data.size,
                              .duration = trajectory_duration(track)};
    memcpy(segment.end, track->knots[track->count - 1].joints.angle, sizeof segment.end);
    if (segment.kind == SEGMENT_SWING) {
        append(&draft->data, &piece->swing, sizeof piece->swing);
        append(&draft->data, controls, piece->swing.shape.controls * sizeof *controls);
    } else {
        segment.count = (uint32_t)track->count;
        append(&draft->data, track->knots, track->count * sizeof *track->knots);
    }
    return segment;
}

void draft_play(struct draft *draft, size_t step, struct segment segment, const struct piece *piece)
{
    struct plan_summary *summary = &draft->summary;
    if (summary->last_motion == 0)
        summary->first_motion = draft->duration;
    add(draft, step, segment);
    summary->last_motion = draft->duration;
    summary->wave = greater(summary->wave, greater(piece->usage.wave, piece->usage.residual));
    summary->residual = piece->usage.residual;
    usage_join(&draft->steps[step].usage, &piece->usage);
    if (piece->note[0])
        memccpy(draft->steps[step].note, piece->note, '\0', NOTE_SIZE - 1);
}

struct plan *draft_plan(const struct draft *draft)
{
    struct plan head = {.version = PLAN_VERSION,
                        .segment_count = (uint32_t)(draft->segments.size / sizeof(struct segment)),
                        .step_count = (uint32_t)draft->step_count,
                        .data_size = (uint32_t)draft->data.size,
                        .duration = draft->duration,
                        .summary = draft->summary};
    memcpy(head.start, draft->start, sizeof head.start);
    struct buffer whole = {allocated(malloc(plan_size(&head))), 0, plan_size(&head)};
    append(&whole, &head, sizeof head);
    append(&whole, draft->segments.bytes, draft->segments.size);
    append(&whole, draft->steps, draft->step_count * sizeof *draft->steps);
    append(&whole, draft->data.bytes, draft->data.size);
    return (void *)whole.bytes;
}

void draft_free(struct draft *draft)
{
    free(draft->steps);
    free(draft->segments.bytes);
    free(draft->data.bytes);
}
