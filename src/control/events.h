/* What the tick shares with the commands: the steps of the supervisor. */
#pragma once

#include "control/control.h"

/* Steps the supervisor, and does what entering its new state takes. False if it is refused. */
bool control_happen(struct control *control, enum rig_event event);

/* The same for a fault, which is kept only if it is the first, or explains that one. */
void control_latch(struct control *control, enum rig_event event, struct fault fault);
