/* Where the daemon's socket is. */
#pragma once

#include <sys/un.h>

#include "base/error.h"

/* `given` if it is not NULL, else $SPILLRIG_SOCKET, else a place that only this user can reach. */
bool address_find(struct sockaddr_un *address, const char *given, struct error *error);
