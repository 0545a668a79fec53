/* An arm's geometry and masses from a URDF file. */
#pragma once

#include "settings/chain.h"

/*
 * Fills in the joints that lead to the link `tool`, and the tool's frame. With `tool` empty it is
 * the end of the longest chain, fingers apart. Every other link is carried at its joints' zero.
 */
bool urdf_load(struct chain *chain, const char *path, const char *tool, struct error *error);

/* The same from text. `path` is for messages. */
bool urdf_parse(struct chain *chain, const char *text, size_t size, const char *path,
                const char *tool, struct error *error);
