/* What a log's information messages have said so far, by name. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { ATTACHMENTS_MAX = 32 };

struct attachment {
    char name[32];
    char *bytes; /* with a NUL after them */
    size_t size, capacity;
};

struct attachments {
    struct attachment items[ATTACHMENTS_MAX];
    size_t count;
};

/* NULL if there is none of that name. */
const struct attachment *attachments_find(const struct attachments *attachments, const char *name);

/* The body is the key's length, the key, "TYPE[N] NAME", and the value. */
void attachments_take(struct attachments *attachments, const unsigned char *body, size_t size,
                      bool continued);

void attachments_free(struct attachments *attachments);
