/* A struct that a table of keys describes, as flat YAML: one `dotted.key: value` a line. */
#pragma once

#include "settings/keys.h"

/*
 * With `names` NULL, all that it takes to get the same struct back from its defaults. Else those
 * keys and the ones below them, to lay on top of other settings. The caller frees it.
 */
char *writer_text(const struct key *keys, const void *record, size_t joints,
                  const char *const *names);
