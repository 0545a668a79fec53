#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "emulator/inside.h"

enum { PRIORITY = 60, LONGEST_NAME = 32 };

extern const struct emulation feetech_emulation, dynamixel_emulation, modbus_arm_emulation,
    witmotion_emulation, hipnuc_emulation, modbus_imu_emulation, leader_emulation;

static const struct emulation *const emulations[] = {&feetech_emulation,    &dynamixel_emulation,
                                                     &modbus_arm_emulation, &witmotion_emulation,
                                                     &hipnuc_emulation,     &modbus_imu_emulation};

static const char rig_file[] = "rig.yaml";
static const char rig_mark[] = "# Written by spillrig-emulate, and true only while it runs.\n";

void emulator_set(struct emulator *emulator, const char *format, ...)
{
    char line[2 * PORT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (emulator->written.set_count < OVERRIDES_MAX)
        emulator->written.set[emulator->written.set_count++] = allocated(strdup(line));
}

/* It appears whole, so that its presence can be waited for. */
const char *emulator_file(struct emulator *emulator, const char *name, const char *text,
                          struct error *error)
{
    char draft[PATH_MAX];
    snprintf(emulator->path, sizeof emulator->path, "%s/%s", emulator->directory, name);
    snprintf(draft, sizeof draft, "%s.%d", emulator->path, getpid());
    FILE *stream = fopen(draft, "wxe");
    bool written = stream && fputs(text, stream) >= 0;
    if (stream && fclose(stream) == 0 && written && rename(draft, emulator->path) == 0)
        return emulator->path;
    error_set(error, STATUS_BAD_INPUT, "%s cannot be written: %s.", emulator->path,
              strerror(errno));
    unlink(draft);
    return NULL;
}

/* False if there is one that a user wrote. */
static bool remove_rig_file(const struct emulator *emulator)
{
    char start[sizeof rig_mark] = "";
    int fd = openat(emulator->folder, rig_file, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return true;
    bool ours = read(fd, start, sizeof start - 1) > 0 && strcmp(start, rig_mark) == 0;
    close(fd);
    return ours && unlinkat(emulator->folder, rig_file, 0) == 0;
}

static bool take_folder(struct emulator *emulator, const char *directory, struct error *error)
{
    char real[PATH_MAX];
    mkdir(directory, S_IRWXU);
    int folder = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0 || !realpath(directory, real))
        return FAIL(error, STATUS_BAD_INPUT, "--dir %s: %s.", directory, strerror(errno));
    if (flock(folder, LOCK_EX | LOCK_NB) != 0) {
        close(folder);
        return FAIL(error, STATUS_RIG_FAULT, "Another emulator is running in %s.", directory);
    }
    emulator->folder = folder;
    if (strlen(real) + LONGEST_NAME >= PORT_SIZE)
        return FAIL(error, STATUS_BAD_INPUT, "--dir %s: its whole path is too long.", directory);
    snprintf(emulator->directory, sizeof emulator->directory, "%s", real);
    return remove_rig_file(emulator) ||
           FAIL(error, STATUS_BAD_INPUT, "%s/%s is not an emulator's. Give another --dir.",
                directory, rig_file);
}

static bool start(struct emulator *emulator, int device, const struct emulation *emulation,
                  struct error *error)
{
    emulator->devices[device].emulation = emulation;
    emulator->devices[device].self = allocated(calloc(1, emulation->size));
    return emulation->start(emulator->devices[device].self, emulator, &emulator->world, error);
}

static bool start_device(struct emulator *emulator, const struct driver *driver,
                         struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(emulations); i++)
        if (emulations[i]->device == driver->device &&
            strcmp(emulations[i]->name, driver->name) == 0)
            return start(emulator, (int)driver->device, emulations[i], error);
    return FAIL(error, STATUS_BAD_INPUT, "There is no emulation of %s.", driver->name);
}

static bool start_devices(struct emulator *emulator, struct error *error)
{
    const struct settings *settings = &emulator->settings;
    struct bus_place places[RIG_BUSES_MAX];
    int count = drivers_place(&settings->rig, &settings->devices, places, error);
    if (count < 0)
        return false;
    if (count == 0 || places[0].driver->device != DEVICE_ARM)
        return FAIL(error, STATUS_BAD_INPUT,
                    "The rig \"%s\" has no arm.driver to emulate. Use so101, wx250, vx300s or "
                    "modbus-arm.",
                    settings->rig.name);
    world_open(emulator);
    for (int i = 0; i < count; i++)
        if (!emulator->devices[places[i].driver->device].self &&
            !start_device(emulator, places[i].driver, error))
            return false;
    return !emulator->world.leader || start(emulator, DEVICE_LEADER, &leader_emulation, error);
}

static bool write_rig_file(struct emulator *emulator, struct error *error)
{
    struct settings written;
    emulator_set(emulator, "emulated=true");
    if (!settings_load(&written, &emulator->written, error))
        return false;
    char *keys = settings_text(&written), *text = NULL;
    settings_free(&written);
    if (asprintf(&text, "%s%s", rig_mark, keys) < 0)
        text = allocated(NULL);
    bool good = emulator_file(emulator, rig_file, text, error);
    free(text);
    free(keys);
    return good;
}

struct emulator *emulator_open(const struct emulator_request *request, struct error *error)
{
    struct emulator *emulator = allocated(calloc(1, sizeof *emulator));
    if (!settings_load(&emulator->settings, request->sources, error)) {
        free(emulator);
        return NULL;
    }
    emulator->folder = emulator->control = -1;
    emulator->request = *request;
    emulator->world.factory = request->factory;
    emulator->world.leader = request->leader;
    emulator->written = *request->sources;
    emulator->written.profile = NULL;
    emulator->own_sets = emulator->written.set_count;
    if (take_folder(emulator, request->directory, error) && remote_open(emulator, error) &&
        start_devices(emulator, error) && write_rig_file(emulator, error))
        return emulator;
    emulator_close(emulator);
    return NULL;
}

/* Gives when it must next wake. The plant is stepped only when a device or its timers need it. */
static double catch_up(struct emulator *emulator)
{
    double now = clock_now();
    for (int i = 0; i < emulator->wire_count; i++)
        wire_deliver(emulator->wires[i], now);
    if (now >= emulator->next_step) {
        emulator->world.asked = now;
        world_advance(emulator, now);
    }
    double wake = emulator->next_step;
    for (int i = 0; i < emulator->wire_count; i++)
        wake = lesser(wake, wire_due(emulator->wires[i]));
    return wake;
}

void emulator_run(struct emulator *emulator, int stop_fd)
{
    /* A device does not wait for a busy computer. Both are best efforts. */
    pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){PRIORITY});
    prctl(PR_SET_TIMERSLACK, 1UL);
    while (!emulator->quit) {
        double wake = catch_up(emulator);
        struct pollfd watches[WIRES_MAX + 2] = {{stop_fd, POLLIN, 0},
                                                {emulator->control, POLLIN, 0}};
        for (int i = 0; i < emulator->wire_count; i++)
            watches[i + 2] = wire_watch(emulator->wires[i]);
        struct timespec wait = clock_timespec(greater(wake - clock_now(), 0));
        ppoll(watches, (nfds_t)emulator->wire_count + 2, &wait, NULL);
        for (int i = 0; i < emulator->wire_count; i++)
            if (watches[i + 2].revents)
                wire_take(emulator->wires[i], clock_now());
        if (watches[1].revents)
            remote_serve(emulator);
        emulator->quit |= watches[0].revents != 0;
    }
}

void emulator_close(struct emulator *emulator)
{
    if (emulator->control >= 0) {
        remove_rig_file(emulator);
        unlinkat(emulator->folder, "control", 0);
        close(emulator->control);
    }
    for (int d = 0; d <= DEVICE_LEADER; d++) {
        if (emulator->devices[d].self && emulator->devices[d].emulation->stop)
            emulator->devices[d].emulation->stop(emulator->devices[d].self);
        free(emulator->devices[d].self);
    }
    for (int i = 0; i < emulator->wire_count; i++)
        wire_close(emulator->wires[i]);
    if (emulator->folder >= 0)
        close(emulator->folder);
    for (int i = emulator->own_sets; i < emulator->written.set_count; i++)
        free((char *)emulator->written.set[i]);
    world_close(emulator);
    settings_free(&emulator->settings);
    free(emulator);
}
