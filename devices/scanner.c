#include "devices/scanner.h"

#include <string.h>

size_t scanner_add(struct scanner *scanner, const uint8_t *bytes, size_t count)
{
    size_t kept = scanner->end - scanner->start;
    size_t taken = count < SCANNER_SIZE - kept ? count : SCANNER_SIZE - kept;
    memmove(scanner->bytes, scanner->bytes + scanner->start, kept);
    memcpy(scanner->bytes + kept, bytes, taken);
    scanner->start = 0;
    scanner->end = kept + taken;
    return taken;
}

bool scanner_next(struct scanner *scanner, frame_rule *rule, struct frame *frame)
{
    /* The search goes on past an unfinished frame, or a corrupt length would hold up good ones. */
    size_t unfinished = scanner->end;
    for (size_t at = scanner->start; at < scanner->end; at++) {
        int length = rule(scanner->bytes + at, scanner->end - at);
        if (length > 0) {
            size_t skipped = scanner->skipped + at - scanner->start;
            *frame = (struct frame){scanner->bytes + at, (size_t)length, skipped};
            scanner->start = at + (size_t)length;
            scanner->skipped = 0;
            return true;
        }
        if (length == 0 && at < unfinished)
            unfinished = at;
    }
    scanner->skipped += unfinished - scanner->start;
    scanner->start = unfinished;
    return false;
}
