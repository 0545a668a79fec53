/* A driver's lines for the user, as text or JSON. */
#pragma once

#include <jansson.h>

#include "devices/driver.h"

void device_notes_print(const struct notes *notes, const char *indent);

/* An array of the lines. */
json_t *device_notes_json(const struct notes *notes);
