/* The emulator's folder: its ports, its rig file, and the socket that takes provocations. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"
#include "emulator/wire.h"

enum { PRIORITY = 60, LONGEST_NAME = 32, LINE_SIZE = 256 };

extern const struct emulation feetech_emulation, dynamixel_emulation, modbus_arm_emulation,
    witmotion_emulation, hipnuc_emulation, modbus_imu_emulation, leader_emulation;

static const struct emulation *const emulations[] = {&feetech_emulation,    &dynamixel_emulation,
                                                     &modbus_arm_emulation, &witmotion_emulation,
                                                     &hipnuc_emulation,     &modbus_imu_emulation};

static const char rig_file[] = "rig.yaml";
static const char rig_mark[] = "# Written by spillrig-emulate, and true only while it runs.\n";
static const char ok[] = "ok\n"; /* begins the reply to a provocation that is known */

struct emulator {
    struct world world;
    int folder, control; /* descriptors; the first holds a lock */
    bool bound;          /* so what is in the folder is ours to remove */
};

bool world_write(const struct world *world, const char *name, const char *text, struct error *error)
{
    AUTO_FREE char *path = file_format("%s/%s", world->directory, name);
    AUTO_FREE char *draft = file_format("%s.%d", path, getpid());
    FILE *stream = fopen(draft, "wxe");
    bool written = stream && fputs(text, stream) >= 0;
    if (stream && fclose(stream) == 0 && written && rename(draft, path) == 0)
        return true;
    error_set(error, STATUS_BAD_INPUT, "%s cannot be written: %s.", path, strerror(errno));
    unlink(draft);
    return false;
}

/* False if there is one that a user wrote. */
static bool remove_rig_file(int folder)
{
    char start[sizeof rig_mark] = "";
    int fd = openat(folder, rig_file, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return true;
    bool ours = read(fd, start, sizeof start - 1) > 0 && strcmp(start, rig_mark) == 0;
    close(fd);
    return ours && unlinkat(folder, rig_file, 0) == 0;
}

static bool take_folder(struct emulator *emulator, const char *directory, struct error *error)
{
    char real[PATH_MAX];
    mkdir(directory, S_IRWXU);
    emulator->folder = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (emulator->folder < 0 || !realpath(directory, real))
        return FAIL(error, STATUS_BAD_INPUT, "--dir %s: %s.", directory, strerror(errno));
    if (flock(emulator->folder, LOCK_EX | LOCK_NB) != 0)
        return FAIL(error, STATUS_RIG_FAULT, "Another emulator is running in %s.", directory);
    if (snprintf(emulator->world.directory, PORT_SIZE, "%s", real) + LONGEST_NAME >= PORT_SIZE)
        return FAIL(error, STATUS_BAD_INPUT, "--dir %s: its whole path is too long.", directory);
    return remove_rig_file(emulator->folder) ||
           FAIL(error, STATUS_BAD_INPUT, "%s/%s is not an emulator's. Give another --dir.",
                directory, rig_file);
}

/* By way of the open folder, as a socket's path may be only 107 bytes long. */
static struct sockaddr_un control_address(int folder)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/control", folder);
    return address;
}

static bool open_control(struct emulator *emulator, struct error *error)
{
    struct sockaddr_un address = control_address(emulator->folder);
    struct stat stale;
    if (lstat(address.sun_path, &stale) == 0 && S_ISSOCK(stale.st_mode))
        unlink(address.sun_path);
    int fd = emulator->control = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    emulator->bound = fchmod(fd, S_IRUSR | S_IWUSR) == 0 &&
                      bind(fd, (struct sockaddr *)&address, sizeof address) == 0;
    return emulator->bound ||
           FAIL(error, STATUS_BAD_INPUT, "%s/control cannot be made: %s. Give an empty --dir.",
                emulator->world.directory, strerror(errno));
}

/* Opens the wire of bus number `index`, and names it in the rig file. */
static bool start_bus(struct world *world, const struct bus_place *place, int index,
                      struct error *error)
{
    struct device_settings *written = &world->written.devices;
    size_t i = 0;
    while (i < COUNT_OF(emulations) && emulations[i]->driver != place->driver)
        i++;
    if (i == COUNT_OF(emulations))
        return FAIL(error, STATUS_BAD_INPUT, "There is no emulation of %s.", place->driver->name);
    AUTO_FREE char *name = place->joints && index
                               ? file_format("arm%d", index + 1)
                               : file_format("%s", device_name(place->driver->device));
    if (!wire_open(world, emulations[i], place, name, error))
        return false;
    const char *port = world->wires[index]->place.port;
    if (!place->joints || !index)
        memcpy(place->joints ? written->arm.link.port : written->imu.link.port, port, PORT_SIZE);
    for (int j = 0; j < MAX_JOINTS; j++)
        if (place->joints >> j & 1)
            snprintf(written->arm.modbus.ports[j], PORT_SIZE, "%s", index ? port : SHARED_PORT);
    return true;
}

static bool start_devices(struct world *world, struct error *error)
{
    struct bus_place places[RIG_BUSES_MAX];
    int count = drivers_place(&world->settings.rig, &world->settings.devices, places, error);
    if (count < 0)
        return false;
    if (count == 0 || !places[0].joints)
        return FAIL(
            error, STATUS_BAD_INPUT,
            "The rig \"%s\" has no arm.driver to emulate. Use so101, wx250, vx300s or modbus-arm.",
            world->settings.rig.name);
    world_open(world);
    for (int i = 0; i < count; i++)
        if (!start_bus(world, &places[i], i, error))
            return false;
    if (world->request.leader &&
        !wire_open(world, &leader_emulation, &(struct bus_place){.driver = &feetech_driver},
                   "leader", error))
        return false;
    world->written.devices.emulated = true;
    AUTO_FREE char *keys = settings_text(&world->written);
    AUTO_FREE char *text = file_format("%s%s", rig_mark, keys);
    return world_write(world, rig_file, text, error);
}

struct emulator *emulator_open(const struct emulator_request *request, struct error *error)
{
    struct emulator *emulator = allocated(calloc(1, sizeof *emulator));
    struct world *world = &emulator->world;
    struct settings_sources rig_alone = *request->sources;
    rig_alone.profile = NULL;
    emulator->folder = emulator->control = -1;
    world->request = *request;
    if (settings_load(&world->settings, request->sources, error) &&
        settings_load(&world->written, &rig_alone, error) &&
        take_folder(emulator, request->directory, error) && open_control(emulator, error) &&
        start_devices(world, error))
        return emulator;
    emulator_close(emulator);
    return NULL;
}

/* One datagram with a provocation, and one back. False for "quit". */
static bool serve_control(struct emulator *emulator)
{
    struct world *world = &emulator->world;
    char line[LINE_SIZE] = "";
    struct sockaddr_un from;
    socklen_t size = sizeof from;
    if (recvfrom(emulator->control, line, sizeof line - 1, 0, (struct sockaddr *)&from, &size) < 0)
        return true;
    bool quit = line_is(line, "quit", 0, NULL), known = world_provoke(world, line) || quit;
    AUTO_FREE char *reply = file_format("%s%s", known ? ok : "unknown\n", world->answer.text);
    sendto(emulator->control, reply, strlen(reply), 0, (struct sockaddr *)&from, size);
    return !quit;
}

/* Gives when it must next wake. The plant is stepped only when a device or its timers need it. */
static double catch_up(struct world *world)
{
    double now = clock_now();
    for (struct wire **wire = world->wires; *wire; wire++)
        wire_deliver(*wire, now);
    world->asked = now;
    if (now >= world->next_step)
        world_advance(world, now);
    double wake = world->next_step;
    for (struct wire **wire = world->wires; *wire; wire++)
        wake = lesser(wake, wire_deliver(*wire, now));
    return wake;
}

void emulator_run(struct emulator *emulator, int stop_fd)
{
    struct wire **wires = emulator->world.wires;
    /* A device does not wait for a busy computer. Both are best efforts. */
    pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){PRIORITY});
    prctl(PR_SET_TIMERSLACK, 1UL);
    for (;;) {
        double wake = catch_up(&emulator->world);
        struct pollfd waits[2 + WIRES_MAX] = {{stop_fd, POLLIN, 0}, {emulator->control, POLLIN, 0}};
        nfds_t count = 0;
        for (struct wire *wire = NULL; (wire = wires[count]); count++)
            waits[2 + count] = (struct pollfd){wire->fd >= 0 ? wire->fd : wire->standby,
                                               ring_slot(&wire->heard) ? POLLIN : 0, 0};
        struct timespec patience = clock_timespec(greater(wake - clock_now(), 0));
        ppoll(waits, 2 + count, &patience, NULL);
        for (nfds_t i = 0; i < count; i++)
            if (waits[2 + i].revents)
                wire_take(wires[i]);
        if (waits[0].revents || (waits[1].revents && !serve_control(emulator)))
            return;
    }
}

void emulator_close(struct emulator *emulator)
{
    if (emulator->bound) {
        remove_rig_file(emulator->folder);
        unlinkat(emulator->folder, "control", 0);
    }
    close(emulator->control);
    world_close(&emulator->world);
    close(emulator->folder);
    free(emulator);
}

bool emulator_provoke(const char *directory, const char *line, struct notes *answer,
                      struct error *error)
{
    const struct timespec patience = {.tv_sec = 10};
    char reply[sizeof answer->text] = "";
    int folder = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = control_address(folder), unnamed = {.sun_family = AF_UNIX};
    bool answered =
        bind(fd, (struct sockaddr *)&unnamed, sizeof unnamed.sun_family) == 0 &&
        sendto(fd, line, strlen(line), 0, (struct sockaddr *)&address, sizeof address) >= 0 &&
        ppoll(&(struct pollfd){fd, POLLIN, 0}, 1, &patience, NULL) == 1 &&
        recv(fd, reply, sizeof reply - 1, 0) > 0;
    close(fd);
    close(folder);
    if (!answered)
        return FAIL(error, STATUS_RIG_FAULT, "No emulator is running in %s.", directory);
    *answer = (struct notes){1, ""};
    snprintf(answer->text, sizeof answer->text, "%s", reply + strlen(ok));
    return strncmp(reply, ok, strlen(ok)) == 0 ||
           FAIL(error, STATUS_BAD_INPUT,
                "This rig's emulator does not know \"%s\". docs/hardware.md lists what it does.",
                line);
}
