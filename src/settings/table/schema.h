/* The table of keys, told to editors. */
#pragma once

#include <jansson.h>

#include "settings/keys.h"

/* A JSON Schema, draft 7, for files of these keys. */
json_t *schema_of(const struct key *keys, const char *title);
