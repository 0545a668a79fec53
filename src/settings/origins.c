#include "settings/origins.h"

#include <search.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "settings/document.h"

struct origin {
    uintptr_t address;
    size_t size;
    struct place place;
    struct tally tally;
    char name[];
};

static int compare_members(const void *first, const void *second)
{
    const struct origin *a = first, *b = second;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return (a->size > b->size) - (a->size < b->size);
}

void origins_note(struct key_origins *origins, const void *member, size_t size, const char *name,
                  struct place place)
{
    size_t length = strlen(name) + 1;
    struct origin *origin = allocated(malloc(sizeof *origin + length));
    *origin = (struct origin){(uintptr_t)member, size, place, {0}};
    memcpy(origin->name, name, length);
    struct origin **slot = allocated(tsearch(origin, &origins->members, compare_members));
    if (*slot != origin) {
        free(*slot);
        *slot = origin;
    }
}

static int compare_files(const void *a, const void *b)
{
    return strcmp(a, b);
}

const char *origins_keep(struct key_origins *origins, const char *file)
{
    char **slot = tfind(file, &origins->files, compare_files);
    if (!slot)
        slot = allocated(tsearch(allocated(strdup(file)), &origins->files, compare_files));
    return *slot;
}

void origins_free(struct key_origins *origins)
{
    tdestroy(origins->members, free);
    tdestroy(origins->files, free);
}

static struct origin *find(const struct key_origins *origins, const void *member, size_t size)
{
    struct origin wanted = {.address = (uintptr_t)member, .size = size};
    struct origin **slot = tfind(&wanted, &origins->members, compare_members);
    return slot ? *slot : NULL;
}

struct tally *origins_tally(struct key_origins *origins, const void *member)
{
    if (!find(origins, member, 0))
        origins_note(origins, member, 0, "", (struct place){0});
    return &find(origins, member, 0)->tally;
}

struct place key_place(const struct key_origins *origins, const void *member, size_t size)
{
    const struct origin *origin = find(origins, member, size);
    return origin ? origin->place : (struct place){0};
}

struct search {
    uintptr_t address;
    size_t size;
    const struct origin *smallest;
};

static void consider(const void *slot, VISIT visit, void *context)
{
    (void)visit;
    struct search *search = context;
    const struct origin *origin = *(const struct origin *const *)slot;
    bool holds = origin->address <= search->address &&
                 search->address + search->size <= origin->address + origin->size;
    if (holds && (!search->smallest || origin->size < search->smallest->size))
        search->smallest = origin;
}

void key_refuse(struct key_origins *origins, const void *member, size_t size, const char *format,
                ...)
{
    char text[sizeof origins->error->text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    struct search search = {(uintptr_t)member, size, find(origins, member, size)};
    if (!search.smallest)
        twalk_r(origins->members, consider, &search);
    const struct origin *origin = search.smallest;
    error_set(origins->error, STATUS_BAD_INPUT, "%s %s", origin ? origin->name : "A setting", text);
    if (origin)
        place_error(origin->place, origins->error);
}
