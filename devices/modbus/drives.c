/* The drives of one Modbus line, as an arm. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "devices/modbus/axis.h"
#include "devices/modbus/driver.h"

static const double RANGE_MARGIN = 5 * DEGREE;
static const double GOALS_CEASED = 0.25; /* s */
/* A drive keeps its fault until `engage` clears it, which a standing alarm would forbid. */
static const double ALARM_SHOWN = 1; /* s */

struct drives {
    const struct drive_map *map;
    struct modbus_link link;
    int count;
    int joints[MAX_JOINTS];
    struct axis axes[MAX_JOINTS];
    struct node *nodes[MAX_JOINTS];
    int turn;         /* among the flags that need an exchange of their own */
    bool flags_stale; /* so the next read takes them all */
    double last_goal; /* when, s; 0 once the drives are known to be at rest */
};

const char *modbus_port_of(const struct arm_settings *arm, int joint)
{
    const char *port = arm->modbus.ports[joint];
    return strcasecmp(port, SHARED_PORT) == 0 ? arm->link.port : port;
}

double modbus_zero_of(const struct arm_settings *arm, const struct rig *rig, int joint)
{
    return isnan(arm->modbus.zero[joint]) ? rig->park[joint] : arm->modbus.zero[joint];
}

static int layout(struct bus_place places[DEVICE_BUSES_MAX])
{
    struct bus_place whole = places[0];
    int count = 0;
    for (int j = 0; j < whole.rig->robot.joint_count; j++) {
        const char *port = modbus_port_of(&whole.devices->arm, j);
        int bus = 0;
        while (bus < count && strcmp(places[bus].port, port) != 0)
            bus++;
        if (bus == count) {
            places[count] = whole;
            places[count].joints = 0;
            snprintf(places[count++].port, PORT_SIZE, "%s", port);
        }
        places[bus].joints |= 1U << j;
    }
    return count;
}

static struct link_timing timing_of(const struct bus_place *place)
{
    const struct modbus_arm *arm = &place->devices->arm.modbus;
    return link_timing_of(place, &arm->line, &arm->map.device);
}

/* Each drive's target and position, and one flag of one drive. */
static double budget(const struct bus_place *place)
{
    const struct drive_map *map = &place->devices->arm.modbus.map;
    struct link_timing timing = timing_of(place);
    double flag_time = 0;
    for (enum axis_flag flag = 0; flag < AXIS_FLAGS; flag++) {
        int count = map_request_for(&axis_test(map, flag)->field, 1).count;
        if (axis_flag_is_apart(map, flag))
            flag_time = greater(flag_time, link_read_time(&timing, count));
    }
    double each = link_write_time(&timing, map->target.words.count) +
                  link_read_time(&timing, map_request_for(&map->position, 1).count);
    return __builtin_popcount(place->joints) * each + flag_time;
}

static const char *caution(const struct bus_place *place)
{
    const struct arm_settings *arm = &place->devices->arm;
    if (!(place->joints & 1) || (arm->modbus.map.watchdog.count && arm->watchdog > 0))
        return NULL;
    return "the drives have no watchdog: cut off, each finishes its last short move and holds";
}

/*
 * Stops any that is still far from its target. Torque stays on. The rest are left to finish, as a
 * stop takes the place where a load has pulled the shaft for the goal, and the arm would drop.
 */
static void stop_strays(struct drives *self)
{
    self->last_goal = 0;
    for (int i = 0; i < self->count; i++) {
        bool moving = axis_has_far_to_go(&self->axes[i]);
        if (moving && map_has(&self->map->moving.field))
            node_test(self->nodes[i], &self->map->moving, &moving);
        if (moving && self->axes[i].flags[AXIS_ENABLED])
            node_run(self->nodes[i], &self->map->stop, &(struct error){0});
    }
}

static void close_drives(void *context)
{
    struct drives *self = context;
    if (self->last_goal > 0)
        stop_strays(self);
    link_close(&self->link);
    free(self);
}

/* Reads every drive's position and flags, or says which does not answer. */
static bool read_all(struct drives *self, struct error *error)
{
    for (struct axis *axis = self->axes; axis < self->axes + self->count; axis++)
        for (enum axis_flag flag = 0; flag <= AXIS_FLAGS; flag++) {
            bool position = flag == AXIS_FLAGS;
            if (!position && !axis_flag_is_apart(self->map, flag))
                continue;
            enum reply reply = REPLY_LOST;
            for (int i = 0; i < NODE_TRIES && reply == REPLY_LOST; i++)
                reply = position ? axis_read_position(axis) : axis_read_flag(axis, flag);
            const struct map_field *field =
                position ? &self->map->position : &axis_test(self->map, flag)->field;
            if (reply != REPLY_GOOD)
                return node_fail(&axis->node, reply, map_request_for(field, 1).address, error);
        }
    return true;
}

static void *open_drives(const struct bus_place *place, struct error *error)
{
    struct drives *self = allocated(calloc(1, sizeof *self));
    self->map = &place->devices->arm.modbus.map;
    for (int j = 0; j < MAX_JOINTS; j++)
        if (place->joints & 1U << j) {
            axis_init(&self->axes[self->count], &self->link, place, j);
            self->nodes[self->count] = &self->axes[self->count].node;
            self->joints[self->count++] = j;
        }
    if (!link_open(&self->link, place->port, timing_of(place), error) ||
        !nodes_run(self->nodes, self->count, &self->map->device.start, error) ||
        !read_all(self, error)) {
        close_drives(self);
        return NULL;
    }
    return self;
}

static void read_flags(struct drives *self, struct bus_tally *tally)
{
    int slots = self->count * AXIS_FLAGS;
    for (int tried = 0; tried < slots && !tally->gone; tried++) {
        self->turn = (self->turn + 1) % slots;
        enum axis_flag flag = (enum axis_flag)(self->turn / self->count);
        if (!axis_flag_is_apart(self->map, flag))
            continue;
        link_tally(axis_read_flag(&self->axes[self->turn % self->count], flag), tally);
        if (!self->flags_stale)
            return;
    }
    self->flags_stale = false;
}

static uint16_t alarms_of(const struct axis *axis)
{
    unsigned alarms = axis->lost_zero ? ALARM_RESTARTED : 0;
    if (axis->flags[AXIS_FAULT] && clock_now() < axis->fault_since + ALARM_SHOWN)
        alarms |= 1U << (axis->alarm ? axis->alarm->kind : axis->map->fault_kind);
    return (uint16_t)alarms;
}

static void read_joint(struct axis *axis, struct joint_reading *joint, struct bus_tally *tally)
{
    /* The reading outlives an unplug, during which the drive may have lost power too. */
    if (joint->time > 0 && !axis->has_reported) {
        axis->angle = joint->angle;
        axis->time = joint->time;
        axis->lost_zero |= (joint->alarms & ALARM_RESTARTED) != 0;
    }
    axis->has_reported = true;
    bool good = link_tally(axis_read_position(axis), tally);
    axis->missed = !good;
    /* Our last target reached it as it woke, and means somewhere else in its new counts. */
    if (axis->lost_zero && !isnan(axis->ramp.goal)) {
        axis->ramp.goal = NAN;
        node_run(&axis->node, &axis->map->stop, &(struct error){0});
    }
    if (!good)
        return;
    *joint =
        (struct joint_reading){.time = axis->lost_zero ? clock_now() : axis->time,
                               .angle = axis->angle,
                               .held_goal = isnan(axis->ramp.goal) ? axis->angle : axis->ramp.goal,
                               .load = NAN,
                               .voltage = NAN,
                               .temperature = NAN,
                               .fresh = true};
}

static void read_drives(void *context, struct arm_reading *reading, struct bus_tally *tally)
{
    struct drives *self = context;
    if (self->last_goal > 0 && clock_now() > self->last_goal + GOALS_CEASED)
        stop_strays(self);
    for (int i = 0; i < self->count && !tally->gone; i++)
        read_joint(&self->axes[i], &reading->joints[self->joints[i]], tally);
    read_flags(self, tally);
    for (int i = 0; i < self->count; i++) {
        struct joint_reading *joint = &reading->joints[self->joints[i]];
        joint->alarms = alarms_of(&self->axes[i]);
        joint->torque_on = self->axes[i].flags[AXIS_ENABLED];
    }
}

/* Each goal is sent even if it has not changed, as a drive can drop one without a word. */
static void write_drives(void *context, const struct joint_state *goals, struct bus_tally *tally)
{
    struct drives *self = context;
    for (int i = 0; i < self->count && !tally->gone; i++) {
        struct axis *axis = &self->axes[i];
        int j = self->joints[i];
        axis->given_up |= axis->missed && clock_now() - axis->time > LONGEST_SILENCE;
        if (axis->flags[AXIS_ENABLED] && !axis->lost_zero && !axis->given_up)
            link_tally(axis_move(axis, goals->angle[j], goals->speed[j]), tally);
    }
    self->last_goal = clock_now();
}

static bool check_axis(const struct axis *axis, struct error *error)
{
    const char *label = axis->node.label;
    if (axis->lost_zero)
        return FAIL(error, STATUS_RIG_FAULT,
                    "%s has restarted, and no longer knows where its joint is. Stop spillrigd, put "
                    "the arm in its park pose, switch the drives off and on, and start it again.",
                    label);
    if (axis->flags[AXIS_FAULT])
        return FAIL(error, STATUS_RIG_FAULT,
                    "%s has a fault that does not clear: %s. Remove the cause, then enable again.",
                    label, axis->alarm ? axis->alarm->what : axis->map->fault.what);
    if (axis->angle < axis->lower - RANGE_MARGIN || axis->angle > axis->upper + RANGE_MARGIN)
        return FAIL(error, STATUS_RIG_FAULT,
                    "%s reads %.1f deg, outside its range of %.1f to %.1f deg. Check "
                    "arm.modbus.gear, and that the drives were switched on in the park pose.",
                    label, axis->angle / DEGREE, axis->lower / DEGREE, axis->upper / DEGREE);
    return true;
}

static bool engage(void *context, struct error *error)
{
    struct drives *self = context;
    const struct drive_map *map = self->map;
    self->flags_stale = true;
    self->last_goal = 0;
    if (!read_all(self, error))
        return false;
    for (int i = 0; i < self->count; i++) {
        struct axis *axis = &self->axes[i];
        axis->missed = axis->given_up = false;
        /* Clearing a fault can bring torque back, so the old target goes first. */
        if (axis->flags[AXIS_FAULT] && !axis->lost_zero) {
            axis->node.hold(&axis->node);
            if (!node_run(&axis->node, &map->reset, error) || !read_all(self, error))
                return false;
        }
        if (!check_axis(axis, error))
            return false;
    }
    if (!nodes_run(self->nodes, self->count, &map->watchdog, error) ||
        !nodes_run(self->nodes, self->count, &map->enable, error) || !read_all(self, error))
        return false;
    for (int i = 0; i < self->count; i++)
        if (!self->axes[i].flags[AXIS_ENABLED])
            return FAIL(error, STATUS_RIG_FAULT,
                        "%s does not switch on. Check its enable input and its supply.",
                        self->nodes[i]->label);
    return true;
}

static void release(void *context, struct bus_tally *tally)
{
    struct drives *self = context;
    self->flags_stale = true;
    self->last_goal = 0;
    for (int i = 0; i < self->count; i++) {
        tally->bad_frames += !node_run(self->nodes[i], &self->map->disable, &(struct error){0});
        self->axes[i].ramp.goal = NAN;
    }
}

const struct driver modbus_arm_driver = {
    .name = "modbus",
    .device = DEVICE_ARM,
    .layout = layout,
    .budget = budget,
    .open = open_drives,
    .close = close_drives,
    .caution = caution,
    .arm = {.read = read_drives, .write = write_drives, .engage = engage, .release = release},
    .probe = modbus_arm_probe,
    .setup = modbus_setup,
};
