/* The sections that make up the table of keys for struct settings. */
#pragma once

#include "settings/keys.h"

/* In the order in which they are finished and shown. Ends with NULL. */
extern const struct key_section *const settings_sections[];

/* The row for all of struct settings, with theirs as its members. */
const struct key *settings_root(void);
