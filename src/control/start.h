/*
 * What a trial inherits from the time before it. Every trial begins by forgetting all else, so a
 * log needs only these few named values to replay from, whatever the controller holds inside.
 */
#pragma once

#include "base/field.h"
#include "control/control.h"

/* A member of struct control: `count` values of the field's type, one after another. */
struct inherited {
    struct field field;
    size_t count;
};

extern const struct inherited inherited[];
extern const size_t inherited_count;

/* Starts afresh, holding still, with only the setup and the inherited members kept. */
void control_restart(struct control *control);
