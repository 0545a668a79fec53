#include "base/socket_path.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static bool set_path(struct sockaddr_un *address, const char *start, const char *rest,
                     struct error *error)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    size_t room = sizeof address->sun_path;
    if ((size_t)snprintf(address->sun_path, room, "%s%s", start, rest) < room)
        return true;
    return FAIL(error, STATUS_BAD_INPUT,
                "the socket's path %s%s is longer than the %zu bytes that Linux allows. Give a "
                "shorter one with --socket.",
                start, rest, room - 1);
}

bool address_find(struct sockaddr_un *address, const char *given, struct error *error)
{
    const char *path = given && *given ? given : getenv("SPILLRIG_SOCKET");
    if (path && *path)
        return set_path(address, path, "", error);
    const char *runtime = getenv("XDG_RUNTIME_DIR");
    if (runtime && *runtime)
        return set_path(address, runtime, "/spillrig.sock", error);

    char folder[64];
    struct stat status;
    snprintf(folder, sizeof folder, "/tmp/spillrig-%u", getuid());
    mkdir(folder, 0700);
    if (lstat(folder, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != getuid() ||
        (status.st_mode & 077))
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s is not a folder that only you can reach. Remove it, or name another socket "
                    "with --socket.",
                    folder);
    return set_path(address, folder, "/spillrig.sock", error);
}
