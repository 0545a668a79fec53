/* The simulated plant, stepped to the wall clock whenever a device needs it. */
#include <stdio.h>

#include "base/clock.h"
#include "emulator/inside.h"

enum { DELAYED_MAX = 256 };

static const double longest_step = 0.02; /* s */

struct delayed_drive {
    double time;
    struct sim_drive drive;
};

static void step(struct emulator *emulator, double time)
{
    struct world *world = &emulator->world;
    world->now = greater(time, world->now);
    injector_read(&emulator->injector, world->plant, world->now, world->now, &world->sensors);
    struct truth truth;
    world->plant->ops->truth(world->plant, &truth);
    emulator->peak_wave = greater(emulator->peak_wave, truth.wave);
    emulator->next_step = world->now + longest_step;
    for (int d = 0; d < DEVICES; d++) {
        const struct emulation *emulation = emulator->devices[d].emulation;
        if (emulator->devices[d].self && emulation->step)
            emulator->next_step =
                lesser(emulator->next_step, emulation->step(emulator->devices[d].self));
    }
}

/* The goals at which the servos hold the pose that they start in, which sags below them. */
static void take_drives(struct world *world)
{
    for (int j = 0; j < world->settings->rig.robot.joint_count; j++) {
        const struct joint_reading *joint = &world->sensors.joints[j];
        double goal = joint->torque_on ? joint->held_goal : joint->angle;
        world->drives[j] = (struct sim_drive){joint->torque_on, goal, 1, 1, INFINITY, INFINITY};
        sim_drive(world->plant, j, &world->drives[j]);
    }
}

void world_open(struct emulator *emulator)
{
    const struct settings *settings = &emulator->settings;
    struct world *world = &emulator->world;
    world->settings = settings;
    world->parked = settings->sim.parked || world->factory;
    world->plant =
        sim_open(&(struct sim_start){.rig = &settings->rig,
                                     .payload = &settings->profile.payload,
                                     .settings = &settings->sim,
                                     .seed = emulator->request.seed,
                                     .unloaded = settings->profile.empty_handed,
                                     .angle = world->parked ? NULL : settings->rig.ready});
    for (int j = 0; j < world->settings->rig.robot.joint_count; j++)
        ring_init(&emulator->delayed[j], sizeof(struct delayed_drive), DELAYED_MAX);
    emulator->faults = (struct fault_schedule){.count = 1}; /* it ignores an empty schedule */
    injector_begin(&emulator->injector, &emulator->faults, emulator->request.seed);
    emulator->faults.count = 0;
    step(emulator, clock_now());
    take_drives(world);
}

void world_close(struct emulator *emulator)
{
    for (int j = 0; j < MAX_JOINTS; j++)
        ring_free(&emulator->delayed[j]);
    if (emulator->world.plant)
        emulator->world.plant->ops->close(emulator->world.plant);
}

void world_drive(struct world *world, int joint, const struct sim_drive *drive, double ramp_lag)
{
    struct ring *delayed = &((struct emulator *)world)->delayed[joint];
    double delay = sim_drawn_rig(world->plant)->robot.servos[joint].delay;
    double time = world->asked + greater(delay - ramp_lag, 0);
    world->drives[joint] = *drive;
    if (!ring_slot(delayed))
        ring_drop(delayed);
    ring_push(delayed, &(struct delayed_drive){time, *drive});
}

/* The joint whose delayed drive acts first, if that is by `until`; else -1. */
static int next_to_act(struct emulator *emulator, double until)
{
    int joint = -1;
    for (int j = 0; j < emulator->settings.rig.robot.joint_count; j++) {
        const struct delayed_drive *next = ring_peek(&emulator->delayed[j]);
        if (next && next->time <= until) {
            until = next->time;
            joint = j;
        }
    }
    return joint;
}

void world_advance(struct emulator *emulator, double now)
{
    const double at_once = 1e-4; /* s; drives this close together share a step */
    struct world *world = &emulator->world;
    while (world->now < now) {
        double until = lesser(now, world->now + longest_step);
        struct delayed_drive next;
        int joint = next_to_act(emulator, until);
        if (joint < 0) {
            step(emulator, until);
            continue;
        }
        ring_pop(&emulator->delayed[joint], &next);
        if (next.time > world->now + at_once)
            step(emulator, next.time);
        sim_drive(world->plant, joint, &next.drive);
    }
}

double world_feed_imu(struct world *world, double rate,
                      void (*take)(void *context, const struct imu_sample *sample), void *context)
{
    const double soonest = 2e-4; /* s */
    double simulated = world->settings->rig.imu.rate;
    for (int i = 0; i < world->sensors.imu_count; i++) {
        world->imu_time = world->sensors.imu[i].time;
        world->imu_owed += rate / simulated;
        while (world->imu_owed > 1 - 1e-9) {
            world->imu_owed -= 1;
            take(context, &world->sensors.imu[i]);
        }
    }
    return greater(world->imu_time + 1 / simulated, world->now + soonest);
}

static void tell_truth(struct world *world)
{
    struct truth truth;
    world->plant->ops->truth(world->plant, &truth);
    char angles[MAX_JOINTS * 16] = "";
    for (int j = 0, used = 0; j < world->settings->rig.robot.joint_count; j++)
        used += snprintf(angles + used, sizeof angles - used, "%.6f ", truth.angle[j]);
    notes_add(&world->answer, "%s%.6f", angles, vec3_angle(truth.axis, VEC3_UP));
}

static void tell_wave(struct emulator *emulator)
{
    notes_add(&emulator->world.answer, "%.3f", 1e3 * emulator->peak_wave);
    emulator->peak_wave = 0;
}

static void tell_mishap(struct world *world)
{
    struct truth truth;
    world->plant->ops->truth(world->plant, &truth);
    notes_add(&world->answer, "%s", mishap_text(truth.mishap));
}

bool world_provoke(struct emulator *emulator, const char *line)
{
    if (provocation_is(line, "truth", 0, NULL))
        tell_truth(&emulator->world);
    else if (provocation_is(line, "wave", 0, NULL))
        tell_wave(emulator);
    else if (provocation_is(line, "mishap", 0, NULL))
        tell_mishap(&emulator->world);
    else if (provocation_is(line, "stage", 0, NULL))
        sim_stage(emulator->world.plant, &emulator->settings.rig.scene);
    else if (provocation_is(line, "quit", 0, NULL))
        emulator->quit = true;
    else
        return faults_provoke(emulator, line);
    return true;
}
