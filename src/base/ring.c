#include "base/ring.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

void ring_init(struct ring *ring, size_t item_size, size_t capacity)
{
    *ring = (struct ring){allocated(calloc(capacity, item_size)), item_size, capacity, 0, 0};
}

void ring_free(struct ring *ring)
{
    free(ring->items);
    ring->items = NULL;
}

static void *item_at(const struct ring *ring, size_t count)
{
    return ring->items + count % ring->capacity * ring->item_size;
}

void *ring_slot(struct ring *ring)
{
    size_t written = atomic_load(&ring->written);
    return written - atomic_load(&ring->taken) < ring->capacity ? item_at(ring, written) : NULL;
}

void ring_commit(struct ring *ring)
{
    atomic_fetch_add(&ring->written, 1);
}

const void *ring_peek(struct ring *ring)
{
    size_t taken = atomic_load(&ring->taken);
    return atomic_load(&ring->written) != taken ? item_at(ring, taken) : NULL;
}

void ring_drop(struct ring *ring)
{
    atomic_fetch_add(&ring->taken, 1);
}

bool ring_push(struct ring *ring, const void *item)
{
    void *slot = ring_slot(ring);
    if (!slot)
        return false;
    memcpy(slot, item, ring->item_size);
    ring_commit(ring);
    return true;
}

bool ring_pop(struct ring *ring, void *item)
{
    const void *oldest = ring_peek(ring);
    if (!oldest)
        return false;
    memcpy(item, oldest, ring->item_size);
    ring_drop(ring);
    return true;
}
