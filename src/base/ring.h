/* A queue from one thread to one other that never locks, waits or allocates once it is made. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct ring {
    unsigned char *items;
    size_t item_size, capacity;
    atomic_size_t written, taken; /* counts since the start */
};

void ring_init(struct ring *ring, size_t item_size, size_t capacity);
void ring_free(struct ring *ring);

/* The writer fills the slot in place and then commits it. NULL if the ring is full. */
void *ring_slot(struct ring *ring);
void ring_commit(struct ring *ring);

/* The reader uses the oldest item in place and then drops it. NULL if the ring is empty. */
const void *ring_peek(struct ring *ring);
void ring_drop(struct ring *ring);

/* The same by copy. False if full, or empty. */
bool ring_push(struct ring *ring, const void *item);
bool ring_pop(struct ring *ring, void *item);
