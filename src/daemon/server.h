/* Accepts clients and gives each a thread, so that none can delay another. */
#pragma once

#include "daemon/daemon.h"

/*
 * Serves until `ending` is readable, then brakes the arm and lets the clients finish. False if one
 * is stuck on a disk and still uses the daemon, which must then not be closed.
 */
bool serve(struct daemon *daemon, int listener, int ending);
