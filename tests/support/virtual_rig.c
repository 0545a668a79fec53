#include "support/virtual_rig.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/check.h"
#include "support/virtual_clock.h"

static void *serve(void *emulator)
{
    emulator_run(emulator, -1);
    return NULL;
}

struct virtual_rig *virtual_rig_serve(const struct emulator_request *given, unsigned flags)
{
    static atomic_int opened;
    struct settings_sources sources =
        given->sources ? *given->sources : (struct settings_sources){0};
    if (flags & RIG_PARKED)
        sources.set[sources.set_count++] = "sim.parked=true";
    if (flags & RIG_NO_IMU)
        sources.set[sources.set_count++] = "imu.driver=none";

    struct virtual_rig *rig = allocated(calloc(1, sizeof *rig));
    snprintf(rig->directory, PORT_SIZE, "%s/rig-%d", scratch_folder(), opened++);
    snprintf(rig->file, PORT_SIZE, "%s/rig.yaml", rig->directory);
    rig->own_clock = flags & RIG_VIRTUAL_CLOCK;
    if (rig->own_clock)
        virtual_clock_start();
    struct error error;
    rig->emulator = emulator_open(&(struct emulator_request){.sources = &sources,
                                                             .directory = rig->directory,
                                                             .factory = flags & RIG_FACTORY,
                                                             .leader = given->leader,
                                                             .seed = given->seed},
                                  &error);
    assert_succeeds(rig->emulator, error);
    assert_succeeds(
        settings_load(&rig->settings, &(struct settings_sources){.rig = rig->file}, &error), error);
    assert_int_equal(pthread_create(&rig->thread, NULL, serve, rig->emulator), 0);
    return rig;
}

struct virtual_rig *virtual_rig_open(const struct settings_sources *sources, unsigned flags,
                                     uint64_t seed)
{
    return virtual_rig_serve(&(struct emulator_request){.sources = sources, .seed = seed}, flags);
}

struct virtual_rig *virtual_rig_start(const char *name, unsigned flags, const char *const *set)
{
    struct settings_sources sources = {.rig = name};
    for (; set && *set; set++)
        sources.set[sources.set_count++] = *set;
    return virtual_rig_open(&sources, flags, 1);
}

void virtual_rig_stop(struct virtual_rig *rig)
{
    provoke(rig, "quit");
    pthread_join(rig->thread, NULL);
    emulator_close(rig->emulator);
    settings_free(&rig->settings);
    if (rig->own_clock)
        virtual_clock_stop();
    free(rig);
}

static struct notes answer_to(const struct virtual_rig *rig, const char *line)
{
    struct notes answer;
    struct error error;
    assert_succeeds(emulator_provoke(rig->directory, line, &answer, &error), error);
    return answer;
}

double provoke(const struct virtual_rig *rig, const char *format, ...)
{
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    struct notes answer = answer_to(rig, line);
    return strtod(answer.text, NULL);
}

void virtual_rig_truth(const struct virtual_rig *rig, double angle[MAX_JOINTS])
{
    struct notes answer = answer_to(rig, "truth");
    char *next = answer.text;
    for (int j = 0; j < rig->settings.rig.robot.joint_count; j++)
        angle[j] = strtod(next, &next);
}
