/* The socket DIR/control: one datagram with a provocation, one back with "ok" and its answer. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "emulator/inside.h"

enum { LINE_SIZE = 256 };

static const struct timespec patience = {.tv_sec = 10};
static const char ok[] = "ok\n";

/* By way of the open folder, as a socket's path may be only 107 bytes long. */
static struct sockaddr_un address_in(int folder)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/control", folder);
    return address;
}

bool remote_open(struct emulator *emulator, struct error *error)
{
    struct sockaddr_un address = address_in(emulator->folder);
    struct stat stale;
    if (lstat(address.sun_path, &stale) == 0 && S_ISSOCK(stale.st_mode))
        unlink(address.sun_path);
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    fchmod(fd, S_IRUSR | S_IWUSR);
    if (bind(fd, (struct sockaddr *)&address, sizeof address) == 0) {
        emulator->control = fd;
        return true;
    }
    error_set(error, STATUS_BAD_INPUT, "%s/control cannot be made: %s. Give an empty --dir.",
              emulator->directory, strerror(errno));
    close(fd);
    return false;
}

/* What follows the word and a space, or NULL. */
static const char *after(const char *line, const char *word)
{
    size_t length = strlen(word);
    return strncmp(line, word, length) == 0 && line[length] == ' ' ? line + length + 1 : NULL;
}

static bool provoke(struct emulator *emulator, const char *line)
{
    for (int i = 0; i < emulator->wire_count; i++) {
        const char *rest = after(line, wire_name(emulator->wires[i]));
        if (rest && wire_provoke(emulator->wires[i], rest))
            return true;
    }
    for (int d = 0; d < DEVICES; d++) {
        const char *rest = after(line, device_name(d));
        const struct emulation *emulation = emulator->devices[d].emulation;
        if (rest && emulation && emulation->provoke &&
            emulation->provoke(emulator->devices[d].self, rest))
            return true;
    }
    return world_provoke(emulator, line);
}

void remote_serve(struct emulator *emulator)
{
    struct world *world = &emulator->world;
    char line[LINE_SIZE] = "", reply[sizeof ok + sizeof world->answer.text];
    struct sockaddr_un from;
    socklen_t size = sizeof from;
    if (recvfrom(emulator->control, line, sizeof line - 1, 0, (struct sockaddr *)&from, &size) < 0)
        return;
    world_advance(emulator, clock_now());
    world->asked = world->now;
    world->answer = (struct notes){0};
    int length = provoke(emulator, line)
                     ? snprintf(reply, sizeof reply, "%s%s", ok, world->answer.text)
                     : snprintf(reply, sizeof reply, "unknown\n");
    sendto(emulator->control, reply, (size_t)length, 0, (struct sockaddr *)&from, size);
}

static bool converse(int folder, const char *line, char *reply, size_t size)
{
    struct sockaddr_un address = address_in(folder), unnamed = {.sun_family = AF_UNIX};
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool answered =
        bind(fd, (struct sockaddr *)&unnamed, sizeof unnamed.sun_family) == 0 &&
        sendto(fd, line, strlen(line), 0, (struct sockaddr *)&address, sizeof address) >= 0 &&
        ppoll(&(struct pollfd){fd, POLLIN, 0}, 1, &patience, NULL) == 1 &&
        recv(fd, reply, size - 1, 0) > 0;
    close(fd);
    return answered;
}

bool emulator_provoke(const char *directory, const char *line, struct notes *answer,
                      struct error *error)
{
    char reply[sizeof answer->text] = "";
    int folder = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    bool answered = folder >= 0 && converse(folder, line, reply, sizeof reply);
    if (folder >= 0)
        close(folder);
    if (!answered)
        return FAIL(error, STATUS_RIG_FAULT, "No emulator is running in %s.", directory);
    if (strncmp(reply, ok, strlen(ok)) != 0)
        return FAIL(
            error, STATUS_BAD_INPUT,
            "This rig's emulator does not know \"%s\". docs/hardware.md lists what it does.", line);
    *answer = (struct notes){1, ""};
    snprintf(answer->text, sizeof answer->text, "%s", reply + strlen(ok));
    return true;
}
