/* The simulated plant, stepped to the wall clock whenever a device needs it. */
#include "base/clock.h"
#include "emulator/wire.h"

enum { DELAYED_MAX = 256 };

static const double longest_step = 0.02; /* s */

struct delayed_drive {
    double time;
    struct sim_drive drive;
};

static void step(struct world *world, double time)
{
    struct truth truth;
    world->now = greater(time, world->now);
    injector_read(&world->injector, world->plant, world->now, world->now, &world->sensors);
    world->plant->ops->truth(world->plant, &truth);
    world->peak_wave = greater(world->peak_wave, truth.wave);
    world->next_step = world->now + longest_step;
    for (struct wire **wire = world->wires; *wire; wire++)
        if ((*wire)->emulation->step)
            (*wire)->emulation->step(*wire);
}

void world_open(struct world *world)
{
    const struct settings *settings = &world->settings;
    world->parked = settings->sim.parked || world->request.factory;
    world->plant =
        sim_open(&(struct sim_start){.rig = &settings->rig,
                                     .payload = &settings->profile.payload,
                                     .settings = &settings->sim,
                                     .seed = world->request.seed,
                                     .unloaded = settings->profile.empty_handed,
                                     .angle = world->parked ? NULL : settings->rig.ready});
    world->faults.count = 1; /* it ignores an empty schedule */
    injector_begin(&world->injector, &world->faults, world->request.seed);
    world->faults.count = 0;
    step(world, clock_now());
    /* The goals at which the servos hold the pose that they start in, which sags below them. */
    for (int j = 0; j < settings->rig.robot.joint_count; j++) {
        const struct joint_reading *joint = &world->sensors.joints[j];
        double goal = joint->torque_on ? joint->held_goal : joint->angle;
        world->drives[j] = (struct sim_drive){joint->torque_on, goal, 1, 1, INFINITY, INFINITY};
        sim_drive(world->plant, j, &world->drives[j]);
        ring_init(&world->delayed[j], sizeof(struct delayed_drive), DELAYED_MAX);
    }
}

void world_close(struct world *world)
{
    for (struct wire **wire = world->wires; *wire; wire++)
        wire_close(*wire);
    for (int j = 0; j < MAX_JOINTS; j++)
        ring_free(&world->delayed[j]);
    if (world->plant)
        world->plant->ops->close(world->plant);
    settings_free(&world->settings);
    settings_free(&world->written);
}

void world_drive(struct world *world, int joint, const struct sim_drive *drive, double ramp_lag)
{
    struct ring *delayed = &world->delayed[joint];
    double delay = sim_drawn_rig(world->plant)->robot.servos[joint].delay;
    world->drives[joint] = *drive;
    if (!ring_slot(delayed))
        ring_drop(delayed);
    ring_push(delayed,
              &(struct delayed_drive){world->asked + greater(delay - ramp_lag, 0), *drive});
}

void world_advance(struct world *world, double now)
{
    const double at_once = 1e-4; /* s; drives this close together share a step */
    while (world->now < now) {
        struct delayed_drive first = {.time = lesser(now, world->now + longest_step)};
        int joint = -1;
        for (int j = 0; j < world->settings.rig.robot.joint_count; j++) {
            const struct delayed_drive *next = ring_peek(&world->delayed[j]);
            if (next && next->time <= first.time) {
                first = *next;
                joint = j;
            }
        }
        if (joint >= 0)
            ring_drop(&world->delayed[joint]);
        if (joint < 0 || first.time > world->now + at_once)
            step(world, first.time);
        if (joint >= 0)
            sim_drive(world->plant, joint, &first.drive);
    }
}
