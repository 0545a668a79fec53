/* The daemon's listening socket, and who may reach it. */
#pragma once

#include <sys/types.h>

#include "base/socket_path.h"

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
