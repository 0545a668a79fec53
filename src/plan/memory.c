#include "plan/memory.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

struct plan_memory *plan_memory_new(size_t step_count)
{
    const size_t count = step_count * PARTS_MAX;
    struct plan_memory *memory =
        allocated(calloc(1, sizeof *memory + count * sizeof *memory->motions));
    memory->count = count;
    return memory;
}

void plan_memory_free(struct plan_memory *memory)
{
    for (size_t i = 0; i < memory->count; i++)
        trajectory_free(&memory->motions[i].piece.track);
    free(memory);
}

void piece_copy(struct piece *piece, const struct piece *source)
{
    struct trajectory track = piece->track;
    track.count = 0;
    for (size_t i = 0; i < source->track.count; i++)
        trajectory_add(&track, source->track.knots[i].time, &source->track.knots[i].joints);
    memcpy(piece, source, sizeof *piece); /* with the swing's padding, which goes into the log */
    piece->track = track;
}
