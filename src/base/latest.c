#include "base/latest.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

enum { SLOTS = 3, UNREAD = 4 };

void latest_init(struct latest *latest, size_t size)
{
    *latest = (struct latest){allocated(calloc(SLOTS, size)), size, 0, 1, 2};
}

void latest_free(struct latest *latest)
{
    free(latest->slots);
    latest->slots = NULL;
}

void latest_put(struct latest *latest, const void *value)
{
    memcpy(latest->slots + latest->writing * latest->size, value, latest->size);
    latest->writing = atomic_exchange(&latest->spare, latest->writing | UNREAD) & ~UNREAD;
}

const void *latest_get(struct latest *latest)
{
    if (atomic_load(&latest->spare) & UNREAD)
        latest->reading = atomic_exchange(&latest->spare, latest->reading) & ~UNREAD;
    return latest->slots + latest->reading * latest->size;
}
