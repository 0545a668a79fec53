/* The newest value, from one thread to one other. Neither ever waits: it is a triple buffer. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

struct latest {
    unsigned char *slots;
    size_t size;
    unsigned writing, reading; /* the slots that each side owns */
    atomic_uint spare;
};

/* The value starts as zeros. */
void latest_init(struct latest *latest, size_t size);
void latest_free(struct latest *latest);

void latest_put(struct latest *latest, const void *value);

/* Valid until the next call. */
const void *latest_get(struct latest *latest);
