#include "log/attachments.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static size_t index_of(const struct attachments *attachments, const char *name)
{
    size_t index = 0;
    while (index < attachments->count && strcmp(attachments->items[index].name, name) != 0)
        index++;
    return index;
}

const struct attachment *attachments_find(const struct attachments *attachments, const char *name)
{
    size_t index = index_of(attachments, name);
    return index < attachments->count ? &attachments->items[index] : NULL;
}

void attachments_take(struct attachments *attachments, const unsigned char *body, size_t size,
                      bool continued)
{
    const unsigned char *gap = size > 0 && body[0] < size ? memchr(body + 1, ' ', body[0]) : NULL;
    if (!gap)
        return;
    const unsigned char *value = body + 1 + body[0];
    char name[sizeof attachments->items->name];
    snprintf(name, sizeof name, "%.*s", (int)(value - gap - 1), gap + 1);
    size_t index = index_of(attachments, name);
    if (index == ATTACHMENTS_MAX)
        return;
    attachments->count += index == attachments->count;
    struct attachment *attachment = &attachments->items[index];
    size_t kept = continued ? attachment->size : 0, added = (size_t)(body + size - value);
    attachment->size = kept + added;
    if (attachment->size >= attachment->capacity) {
        attachment->capacity = 2 * attachment->size + 1;
        attachment->bytes = allocated(realloc(attachment->bytes, attachment->capacity));
    }
    memcpy(attachment->name, name, strlen(name) + 1);
    memcpy(attachment->bytes + kept, value, added);
    attachment->bytes[attachment->size] = '\0';
}

void attachments_free(struct attachments *attachments)
{
    for (size_t i = 0; i < attachments->count; i++)
        free(attachments->items[i].bytes);
}
