/* The sections that make up the table of keys for struct settings. */
#pragma once

#include "settings/keys.h"

/* In the order in which they are finished and shown. Ends with NULL. */
extern const struct key_section *const settings_sections[];

/* All their rows in one table. The caller frees it. */
struct key *sections_join(const struct key_section *const *sections);
