/* An arm of Modbus stepper drives, on as many lines as its rig has. */
#include <stdio.h>
#include <string.h>

#include "devices/modbus/driver.h"
#include "emulator/stepper.h"

static const double BROWNOUT_TIME = 0.1; /* s */

struct line {
    struct modbus_server server;
    const struct stepper_family *family;
    struct stepper *steppers[MAX_JOINTS];
    int count;
    struct stepper *addressed; /* last: a line has one baud at a time, and that is this drive's */
};

struct stepper_arm {
    const struct stepper_family *family;
    struct stepper steppers[MAX_JOINTS];
    struct line lines[DEVICE_BUSES_MAX];
    int joint_count, line_count;
};

static bool hears(const struct stepper *stepper)
{
    const struct world *world = stepper->world;
    return !(world->muted >> stepper->joint & 1) && !world->unpowered &&
           world->now >= stepper->deaf_until;
}

static enum answer serve(void *context, struct exchange *exchange)
{
    struct line *line = context;
    for (int i = 0; i < line->count; i++)
        if (line->steppers[i]->unit == exchange->unit && hears(line->steppers[i]))
            return line->family->serve(line->addressed = line->steppers[i], exchange);
    return STAY_SILENT;
}

static void overhear(void *context, struct wire *wire, const uint8_t *bytes, size_t count)
{
    struct line *line = context;
    for (int i = 0; i < line->count && line->family->overhear; i++)
        if (hears(line->steppers[i]))
            line->family->overhear(line->steppers[i], wire, bytes, count);
}

static double step(void *context)
{
    struct stepper_arm *self = context;
    for (int j = 0; j < self->joint_count; j++)
        self->family->step(&self->steppers[j]);
    for (struct line *line = self->lines; line < self->lines + self->line_count; line++)
        wire_set_baud(line->server.wire, line->addressed->baud);
    return INFINITY;
}

static void brown_out(struct stepper_arm *self, struct stepper *stepper)
{
    stepper_switch(stepper, false);
    stepper->zero = stepper->world->sensors.joints[stepper->joint].angle;
    stepper->deaf_until = stepper->world->now + BROWNOUT_TIME;
    self->family->restart(stepper);
}

/* A verb and a joint's number, such as "stall 2". */
static bool provoke(void *context, const char *line)
{
    struct stepper_arm *self = context;
    char verb[16], digit;
    if (sscanf(line, "%15s %c", verb, &digit) != 2 || digit < '1' ||
        digit >= '1' + self->joint_count)
        return false;
    struct stepper *stepper = &self->steppers[digit - '1'];
    if (strcmp(verb, "mute") == 0) {
        stepper->world->muted |= 1U << stepper->joint;
    } else if (strcmp(verb, "unmute") == 0) {
        stepper->world->muted &= ~(1U << stepper->joint);
    } else if (strcmp(verb, "stall") == 0) {
        stepper->stalled = true;
        stepper_switch(stepper, false);
    } else if (strcmp(verb, "brownout") == 0) {
        brown_out(self, stepper);
    } else if (strcmp(verb, "wake-on") == 0) {
        stepper_switch(stepper, true);
    } else if (strcmp(verb, "tear") == 0) {
        stepper->tears = true;
    } else if (strcmp(verb, "skip") == 0) {
        stepper->drops_target = true;
    } else {
        return false;
    }
    return true;
}

static bool start_line(struct stepper_arm *self, struct emulator *emulator, struct world *world,
                       const struct bus_place *place, struct error *error)
{
    const struct arm_settings *arm = &place->devices->arm;
    struct line *line = &self->lines[self->line_count++];
    line->family = self->family;
    line->server = (struct modbus_server){.world = world,
                                          .turnaround = self->family->turnaround,
                                          .recovery = self->family->recovery,
                                          .serve = serve,
                                          .overhear = overhear,
                                          .context = line};
    for (int j = 0; j < self->joint_count; j++)
        if (place->joints >> j & 1) {
            struct stepper *stepper = line->steppers[line->count++] = &self->steppers[j];
            *stepper = (struct stepper){.world = world,
                                        .joint = j,
                                        .unit = arm->ids[j],
                                        .baud = place->baud,
                                        .gear = arm->modbus.gear[j],
                                        .zero = modbus_zero_of(arm, place->rig, j)};
            self->family->start(line->addressed = stepper);
        }
    char name[16] = "arm";
    if (self->line_count > 1)
        snprintf(name, sizeof name, "arm%d", self->line_count);
    struct serial_format format = {line->addressed->baud, (enum parity)arm->modbus.line.parity,
                                   arm->modbus.line.stop_bits == 2};
    if (!modbus_server_start(&line->server, emulator, name, place->port, format, error))
        return false;
    const char *port = wire_port(line->server.wire);
    for (int i = 0; i < line->count; i++)
        emulator_set(emulator, "arm.modbus.ports.%d=%s", line->steppers[i]->joint + 1,
                     self->line_count == 1 ? SHARED_PORT : port);
    return true;
}

static bool start(void *context, struct emulator *emulator, struct world *world,
                  struct error *error)
{
    static const struct stepper_family *const families[] = {&mks_family, &leadshine_family};
    const struct settings *settings = world->settings;
    struct stepper_arm *self = context;
    self->joint_count = settings->rig.robot.joint_count;
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (strcmp(families[i]->map, settings->devices.arm.modbus.map.device.name) == 0)
            self->family = families[i];
    struct bus_place places[RIG_BUSES_MAX];
    int count = drivers_place(&settings->rig, &settings->devices, places, error);
    bool started = count > 0 && (self->family ||
                                 FAIL(error, STATUS_BAD_INPUT,
                                      "Of Modbus drives, only the maps mks-servo42d and leadshine "
                                      "are emulated."));
    for (int i = 0; i < count && started && places[i].joints; i++)
        started = start_line(self, emulator, world, &places[i], error);
    return started;
}

const struct emulation modbus_arm_emulation = {.name = "modbus",
                                               .device = DEVICE_ARM,
                                               .size = sizeof(struct stepper_arm),
                                               .start = start,
                                               .step = step,
                                               .provoke = provoke};
