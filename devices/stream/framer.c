#include "devices/stream/framer.h"

#include <string.h>

size_t framer_add(struct framer *framer, const uint8_t *bytes, size_t count)
{
    size_t kept = framer->end - framer->start;
    size_t taken = count < FRAMER_SIZE - kept ? count : FRAMER_SIZE - kept;
    memmove(framer->bytes, framer->bytes + framer->start, kept);
    memcpy(framer->bytes + kept, bytes, taken);
    framer->start = 0;
    framer->end = kept + taken;
    return taken;
}

bool framer_next(struct framer *framer, struct frame *frame)
{
    /* The search goes on past an unfinished frame, or a corrupt length would hold up good ones. */
    size_t unfinished = framer->end;
    for (size_t at = framer->start; at < framer->end; at++) {
        int length = framer->rule(framer->bytes + at, framer->end - at);
        if (length > 0) {
            size_t skipped = framer->skipped + at - framer->start;
            *frame = (struct frame){framer->bytes + at, (size_t)length, skipped};
            framer->start = at + (size_t)length;
            framer->skipped = 0;
            return true;
        }
        if (length == 0 && at < unfinished)
            unfinished = at;
    }
    framer->skipped += unfinished - framer->start;
    framer->start = unfinished;
    return false;
}
