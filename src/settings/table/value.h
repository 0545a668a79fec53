/* One number, word or text, to and from the member that a row describes. */
#pragma once

#include <stdio.h>

#include "settings/keys.h"

/* A path is taken from the folder of `file`, if any. A message reads on from the key's name. */
bool value_read(const struct key *key, void *item, const char *text, const char *file,
                struct error *error);

/* As YAML that value_read() turns back into the same value. */
void value_write(FILE *out, const struct key *key, const void *item);

/* Whether value_read() would take a member that is still all zero. */
bool value_may_be_zero(const struct key *key);
