/* An SO-101 leader arm, in a hand that plays a file of places from the first word on its wire. */
#include <stdlib.h>
#include <string.h>

#include "emulator/servo_bus.h"
#include "model/inverse.h"
#include "settings/csv.h"

enum { ROWS_MAX = 1000000 };

struct played_leader {
    struct servo_bus bus;
    struct world world; /* its own, with no plant: nothing drives its joints */
    double (*rows)[4];  /* t, x, y, z */
    size_t count, next;
    double began; /* s; NaN until then */
    double angle[MAX_JOINTS];
};

static struct vec3 place_at(struct played_leader *self, double time)
{
    time += self->rows[0][0];
    while (self->next + 1 < self->count && self->rows[self->next][0] <= time)
        self->next++;
    const double *to = self->rows[self->next], *from = self->rows[self->next - (self->next > 0)];
    double share = to[0] > from[0] ? clamp((time - from[0]) / (to[0] - from[0]), 0, 1) : 1;
    struct vec3 start = {from[1], from[2], from[3]}, end = {to[1], to[2], to[3]};
    return vec3_add_scaled(start, vec3_sub(end, start), share);
}

/* A place out of reach leaves the arm where it was. */
static void pose(struct played_leader *self)
{
    const struct robot *robot = &self->world.settings.rig.robot;
    self->world.now = self->bus.wire.world->now;
    double time = isnan(self->began) ? 0 : self->world.now - self->began;
    robot_solve(robot, place_at(self, time), VEC3_UP, 0, self->angle);
    for (int j = 0; j < robot->joint_count; j++)
        self->world.sensors.joints[j] =
            (struct joint_reading){.angle = self->angle[j], .voltage = 5, .temperature = 25};
}

static void receive(void *context)
{
    struct played_leader *self = context;
    if (isnan(self->began))
        self->began = self->bus.wire.world->now;
    pose(self);
    servo_bus_step(&self->bus);
    servo_bus_receive(self);
}

static bool start(void *context, struct error *error)
{
    static const struct csv_column columns[] = {
        {.name = "t"}, {.name = "x"}, {.name = "y"}, {.name = "z"}};
    struct played_leader *self = context;
    self->rows = (double(*)[4])csv_load(&(struct csv_request){self->bus.wire.world->request.leader,
                                                              columns, COUNT_OF(columns), ROWS_MAX},
                                        &self->count, error);
    if (!self->rows ||
        !settings_load(&self->world.settings, &(struct settings_sources){.rig = "so101"}, error))
        return false;
    self->world.parked = true;
    self->bus.world = &self->world;
    self->began = NAN;
    memcpy(self->angle, self->world.settings.rig.ready, sizeof self->angle);
    pose(self);
    return servo_bus_start(self, error);
}

static void stop(void *context)
{
    struct played_leader *self = context;
    free(self->rows);
    settings_free(&self->world.settings);
}

const struct emulation leader_emulation = {
    .size = sizeof(struct played_leader), &feetech_units, start, receive, .stop = stop};
