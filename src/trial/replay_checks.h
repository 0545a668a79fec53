/*
 * A CRC shows that a log is as it was written, not that spillrig wrote it. These check whatever the
 * controller uses as an index, a count or the bound of a loop; plan_is_sound() does so for plans.
 */
#pragma once

#include "log/record.h"

/* As a trial begins: holding still. */
bool state_is_sound(const struct control *control);

bool record_is_sound(const struct record *record);
