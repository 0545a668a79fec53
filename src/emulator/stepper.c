/* Modbus stepper drives on one line. */
#include "emulator/stepper.h"

#include <stdio.h>
#include <string.h>

#include "devices/modbus/driver.h"

static const double BROWNOUT_TIME = 0.1; /* s */

struct stepper_line {
    struct wire wire;
    const struct stepper_family *family;
    struct stepper steppers[MAX_JOINTS], *end;
    struct stepper *addressed; /* last: a line has one baud at a time, and that is this drive's */
};

static double angle_of(const struct stepper *stepper)
{
    return stepper->world->sensors.joints[stepper->joint].angle;
}

static void sense(struct stepper *stepper)
{
    const struct sim_drive *drive = &stepper->world->drives[stepper->joint];
    stepper->on = drive->torque_on;
    stepper->moving = drive->torque_on && fabs(drive->goal - angle_of(stepper)) > 0.3 * DEGREE;
    stepper->position = (angle_of(stepper) - stepper->zero) * stepper->gear / (2 * M_PI);
    stepper->goal = (drive->goal - stepper->zero) * stepper->gear / (2 * M_PI);
}

static void drive(struct stepper *stepper, bool on, double goal, double speed, double accel)
{
    /* One tick of the rig's servo delay is the ramp to each target, which here really happens. */
    world_drive(stepper->world, stepper->joint, &(struct sim_drive){on, goal, 1, 1, speed, accel},
                1 / stepper->world->settings.rig.rate);
    sense(stepper);
}

void stepper_switch(struct stepper *stepper, bool on)
{
    if ((on && !stepper->stalled) != stepper->on)
        drive(stepper, !stepper->on, angle_of(stepper), INFINITY, INFINITY);
}

void stepper_move(struct stepper *stepper, double turns, double speed, double ramp)
{
    double per_rpm = 2 * M_PI / 60 / fabs(stepper->gear);
    if (stepper->on && !stepper->drops_target)
        drive(stepper, true, stepper->zero + 2 * M_PI * turns / stepper->gear, speed * per_rpm,
              ramp * per_rpm);
    stepper->drops_target = false;
}

void stepper_halt(struct stepper *stepper)
{
    if (stepper->moving)
        drive(stepper, true, angle_of(stepper), INFINITY, INFINITY);
}

void stepper_zero(struct stepper *stepper)
{
    stepper->zero = angle_of(stepper);
    sense(stepper);
}

void stepper_put_counts(struct stepper *stepper, double counts, int count, uint16_t *words)
{
    uint64_t bits = (uint64_t)(llround(counts) + (stepper->tears ? 0x10000 : 0));
    stepper->tears = false;
    for (int i = 0; i < count; i++)
        words[i] = (uint16_t)(bits >> 16 * (count - 1 - i));
}

static bool hears(const struct stepper *stepper)
{
    const struct world *world = stepper->world;
    return !(world->muted >> stepper->joint & 1) && !world->unpowered &&
           world->now >= stepper->deaf_until;
}

static enum answer serve(void *self, struct exchange *exchange)
{
    struct stepper_line *line = self;
    for (struct stepper *stepper = line->steppers; stepper < line->end; stepper++)
        if (stepper->unit == exchange->unit && hears(stepper))
            return line->family->serve(line->addressed = stepper, exchange);
    return STAY_SILENT;
}

static void receive(void *self)
{
    struct stepper_line *line = self;
    const struct stepper_family *family = line->family;
    for (struct stepper *stepper = line->steppers; stepper < line->end; stepper++)
        if (family->overhear && !line->wire.tcp && hears(stepper))
            family->overhear(stepper, &line->wire);
    modbus_serve(self, (struct modbus_server){family->turnaround, family->recovery, serve});
}

static void step(void *self)
{
    struct stepper_line *line = self;
    for (struct stepper *stepper = line->steppers; stepper < line->end; stepper++) {
        sense(stepper);
        line->family->step(stepper);
    }
    line->wire.format.baud = line->addressed->baud;
}

/* A verb and a joint's number, such as "stall 2". */
static bool provoke(void *self, const char *text)
{
    struct stepper_line *line = self;
    struct stepper *stepper = line->steppers;
    char verb[16] = "", digit = 0;
    sscanf(text, "%15s %c", verb, &digit);
    while (stepper < line->end && '1' + stepper->joint != digit)
        stepper++;
    if (stepper == line->end)
        return false;
    if (strcmp(verb, "mute") == 0) {
        stepper->world->muted |= 1U << stepper->joint;
    } else if (strcmp(verb, "unmute") == 0) {
        stepper->world->muted &= ~(1U << stepper->joint);
    } else if (strcmp(verb, "stall") == 0) {
        stepper->stalled = true;
        stepper_switch(stepper, false);
    } else if (strcmp(verb, "brownout") == 0) {
        stepper_switch(stepper, false);
        stepper_zero(stepper);
        stepper->deaf_until = stepper->world->now + BROWNOUT_TIME;
        line->family->power_on(stepper, false);
    } else if (strcmp(verb, "wake-on") == 0) {
        stepper_switch(stepper, true);
    } else {
        return line_sets(verb, "tear", &stepper->tears) ||
               line_sets(verb, "skip", &stepper->drops_target);
    }
    return true;
}

static bool start(void *self, struct error *error)
{
    struct stepper_line *line = self;
    const struct bus_place *place = &line->wire.place;
    const struct arm_settings *arm = &place->devices->arm;
    const char *map = arm->modbus.map.device.name;
    line->family = strcmp(map, mks_family.map) == 0 ? &mks_family : &leadshine_family;
    if (strcmp(map, line->family->map) != 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "Of Modbus drives, only the maps mks-servo42d and leadshine are emulated.");
    line->end = line->steppers;
    for (int j = 0; j < MAX_JOINTS; j++)
        if (place->joints >> j & 1) {
            *line->end =
                (struct stepper){line->wire.world,    j,
                                 arm->ids[j],         place->baud,
                                 arm->modbus.gear[j], .zero = modbus_zero_of(arm, place->rig, j)};
            sense(line->end);
            line->family->power_on(line->addressed = line->end++, true);
        }
    line->wire.format =
        (struct serial_format){line->addressed->baud, (enum parity)arm->modbus.line.parity,
                               arm->modbus.line.stop_bits == 2};
    return true;
}

const struct emulation modbus_arm_emulation = {&modbus_arm_driver, sizeof(struct stepper_line),
                                               .start = start,     .receive = receive,
                                               .step = step,       .provoke = provoke};
