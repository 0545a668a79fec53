/* The daemon's listening socket, and who may reach it. */
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/server.h"

#define NO_GROUP ((gid_t)-1)

static bool refuse_path(const char *path, struct error *error)
{
    return FAIL(error, STATUS_BAD_INPUT,
                "cannot make %s: %s. Name a place where you may write with --socket.", path,
                strerror(errno));
}

/* The kernel drops the lock when its holder dies, which tells a stale socket from a live one. */
static bool take_lock(struct listener *listener, struct error *error)
{
    const char *socket_path = listener->address.sun_path;
    char path[sizeof listener->address.sun_path + 8];
    snprintf(path, sizeof path, "%s.lock", socket_path);
    listener->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (listener->lock < 0)
        return refuse_path(path, error);
    if (flock(listener->lock, LOCK_EX | LOCK_NB) != 0)
        return FAIL(error, STATUS_RIG_FAULT,
                    "another spillrigd is already running on %s. Use it, end it, or name another "
                    "socket with --socket.",
                    socket_path);
    struct stat status;
    if (lstat(socket_path, &status) == 0 && !S_ISSOCK(status.st_mode))
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s exists and is not a socket. Name another path with --socket.", socket_path);
    unlink(socket_path);
    return true;
}

bool listener_open(struct listener *listener, const char *given, const char *group,
                   struct error *error)
{
    *listener = (struct listener){.fd = -1, .lock = -1, .group = NO_GROUP};
    const struct group *entry = group ? getgrnam(group) : NULL;
    if (group && !entry)
        return FAIL(error, STATUS_BAD_INPUT,
                    "--group: there is no group \"%s\". \"getent group\" lists them.", group);
    if (entry)
        listener->group = entry->gr_gid;
    return address_find(&listener->address, given, error) && take_lock(listener, error);
}

bool listener_listen(struct listener *listener, struct error *error)
{
    const char *path = listener->address.sun_path;
    listener->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    /* The file takes the socket's mode, so it is never open to others, even for an instant. */
    const struct sockaddr *address = (const struct sockaddr *)&listener->address;
    if (fchmod(listener->fd, 0600) != 0 ||
        bind(listener->fd, address, sizeof listener->address) != 0 ||
        listen(listener->fd, SOMAXCONN) != 0)
        return refuse_path(path, error);
    if (listener->group != NO_GROUP &&
        (chown(path, (uid_t)-1, listener->group) != 0 || chmod(path, 0660) != 0))
        return FAIL(error, STATUS_BAD_INPUT,
                    "cannot give %s to that group: %s. Name a group that you belong to.", path,
                    strerror(errno));
    return true;
}

void listener_close(struct listener *listener)
{
    if (listener->fd >= 0) {
        unlink(listener->address.sun_path);
        close(listener->fd);
    }
    if (listener->lock >= 0)
        close(listener->lock);
}
