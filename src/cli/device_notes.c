#include "cli/device_notes.h"

#include <stdio.h>
#include <string.h>

void device_notes_print(const struct notes *notes, const char *indent)
{
    for (const char *line = notes->text, *end = NULL; (end = strchr(line, '\n')); line = end + 1)
        printf("%s%.*s\n", indent, (int)(end - line), line);
}

json_t *device_notes_json(const struct notes *notes)
{
    json_t *lines = json_array();
    for (const char *line = notes->text, *end = NULL; (end = strchr(line, '\n')); line = end + 1)
        json_array_append_new(lines, json_stringn(line, (size_t)(end - line)));
    return lines;
}
