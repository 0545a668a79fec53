/* Getting the arm from where it holds to another pose. */
#pragma once

#include "daemon/handlers.h"

/* To the profile's start, which is `to` as joints: without a slosh if the arm holds a cup. */
struct plan *plan_travel(struct daemon *daemon, const struct settings *settings,
                         const struct snapshot *now, const double to[MAX_JOINTS],
                         struct error *error);

/* Why the loop refused to start a plan. Always false. */
bool refuse_start(struct daemon *daemon, struct error *error);
