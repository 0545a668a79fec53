/* Accepts clients and gives each a thread, so that none can delay another. */
#pragma once

#include "base/socket_path.h"
#include "daemon/daemon.h"

struct listener {
    struct sockaddr_un address;
    int fd, lock;
    gid_t group; /* or -1 */
};

/* Admits its owner, and `group` unless that is NULL. Refused if another daemon is there. */
bool listener_open(struct listener *listener, const char *given, const char *group,
                   struct error *error);

/* The socket exists only from here on, so that its presence means that the daemon is ready. */
bool listener_listen(struct listener *listener, struct error *error);

void listener_close(struct listener *listener);

/*
 * Serves until `ending` is readable, then brakes the arm and lets the clients finish. False if one
 * is stuck on a disk and still uses the daemon, which must then not be closed.
 */
bool serve(struct daemon *daemon, int listener, int ending);
