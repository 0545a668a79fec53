/* The drives of one Modbus line, as an arm. */
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "devices/modbus/axis.h"

static const double RANGE_MARGIN = 5 * DEGREE;
static const double GOALS_CEASED = 0.25; /* s */
static const double SHORT_MOVE = 3;      /* periods */
/* A drive keeps its fault until `engage` clears it, which a standing alarm would forbid. */
static const double ALARM_SHOWN = 1; /* s */

struct drives {
    struct modbus_link link;
    const struct drive_map *map;
    struct axis axes[MAX_JOINTS], *end; /* in the order of the link's nodes */
    bool has_reported;                  /* a reading to the bus, since it was opened */
    int turn;                           /* among the flags that need an exchange of their own */
    bool flags_stale;                   /* so the next read takes them all */
    double last_goal;                   /* when, s; 0 once the drives are known to be at rest */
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

/* Each drive's target and position, and one flag of one drive. */
static double budget(const struct bus_place *place)
{
    const struct drive_map *map = &place->devices->arm.modbus.map;
    double flag_time = 0;
    for (enum axis_flag flag = 0; flag < AXIS_FLAGS; flag++) {
        struct map_request request = axis_flag_request(map, flag);
        if (request.count)
            flag_time = greater(flag_time, modbus_time(place, request.function, request.count));
    }
    double each = modbus_time(place, MAP_WRITE_MANY, map->target.words.count) +
                  modbus_time(place, MAP_READ_HOLDING, map_request_for(&map->position, 1).count);
    return __builtin_popcount(place->joints) * each + flag_time;
}

/*
 * Stops any that is still far from its target. Torque stays on. The rest are left to finish, as a
 * stop takes the place where a load has pulled the shaft for the goal, and the arm would drop.
 */
static void stop_strays(struct drives *self)
{
    self->last_goal = 0;
    for (struct axis *axis = self->axes; axis < self->end; axis++) {
        double soon = clock_now() + SHORT_MOVE * axis->period;
        bool moving = fabs(axis->ramp.goal - ramp_at(&axis->ramp, soon)) > 0;
        if (moving && map_has(&self->map->moving.field))
            node_test(axis->node, &self->map->moving, &moving, ONCE);
        if (moving && axis->flags[AXIS_ENABLED])
            nodes_run(axis->node, 1, &self->map->stop);
    }
}

static void leave(void *context)
{
    struct drives *self = context;
    if (self->last_goal > 0)
        stop_strays(self);
    link_leave(self);
}

/* Reads every drive's position and flags, or says which does not answer. */
static bool read_all(struct drives *self)
{
    for (struct axis *axis = self->axes; axis < self->end; axis++) {
        for (enum axis_flag flag = 0; flag < AXIS_FLAGS; flag++)
            if (axis_flag_request(self->map, flag).count && !axis_read_flag(axis, flag, PATIENTLY))
                return false;
        if (!axis_read_position(axis, PATIENTLY))
            return false;
    }
    return true;
}

static bool run_on_all(struct drives *self, const struct map_steps *steps)
{
    return nodes_run(self->link.nodes, self->link.count, steps);
}

static bool hold(struct node *node)
{
    return axis_hold(&((struct drives *)node->link)->axes[node - node->link->nodes]);
}

static bool start(void *context)
{
    struct drives *self = context;
    const struct arm_settings *arm = &self->link.line.place.devices->arm;
    self->map = &arm->modbus.map;
    if (!self->map->watchdog.count || arm->watchdog <= 0)
        self->link.line.caution =
            "the drives have no watchdog: cut off, each finishes its last short move and holds";
    self->link.hold = hold;
    self->end = self->axes;
    for (int i = 0; i < self->link.count; i++)
        *self->end++ = axis_of(&self->link.nodes[i]);
    return run_on_all(self, &self->map->device.start) && read_all(self);
}

static void read_flags(struct drives *self)
{
    int count = self->link.count;
    for (int tried = 0; tried < count * AXIS_FLAGS; tried++) {
        self->turn = (self->turn + 1) % (count * AXIS_FLAGS);
        enum axis_flag flag = (enum axis_flag)(self->turn / count);
        if (!axis_flag_request(self->map, flag).count)
            continue;
        axis_read_flag(&self->axes[self->turn % count], flag, ONCE);
        if (!self->flags_stale)
            return;
    }
    self->flags_stale = false;
}

static void read_joint(struct drives *self, struct axis *axis, struct joint_reading *joint)
{
    /* The reading outlives an unplug, during which the drive may have lost power too. */
    if (joint->time > 0 && !self->has_reported) {
        axis->angle = joint->angle;
        axis->time = joint->time;
        axis->lost_zero |= (joint->alarms & ALARM_RESTARTED) != 0;
    }
    /* A second timeout would only delay the next goal, which a coasting drive needs more. */
    axis->missed = axis->goal_lost || !axis_read_position(axis, ONCE);
    axis->goal_lost = false;
    /* Our last target reached it as it woke, and means somewhere else in its new counts. */
    if (axis->lost_zero && !isnan(axis->ramp.goal)) {
        axis->ramp.goal = NAN;
        nodes_run(axis->node, 1, &self->map->stop);
    }
    if (axis->missed)
        return;
    *joint = (struct joint_reading){.angle = axis->angle, .fresh = true};
    joint->time = axis->lost_zero ? clock_now() : axis->time;
    joint->held_goal = isnan(axis->ramp.goal) ? axis->angle : axis->ramp.goal;
    joint->load = joint->voltage = joint->temperature = NAN;
}

static void read_drives(void *context, struct arm_reading *reading)
{
    struct drives *self = context;
    if (self->last_goal > 0 && clock_now() > self->last_goal + GOALS_CEASED)
        stop_strays(self);
    for (struct axis *axis = self->axes; axis < self->end; axis++)
        read_joint(self, axis, &reading->joints[axis->node->joint]);
    self->has_reported = true;
    read_flags(self);
    for (const struct axis *axis = self->axes; axis < self->end; axis++) {
        struct joint_reading *joint = &reading->joints[axis->node->joint];
        joint->torque_on = axis->flags[AXIS_ENABLED];
        joint->alarms = axis->lost_zero ? ALARM_RESTARTED : 0;
        if (axis->flags[AXIS_FAULT] && clock_now() < axis->fault_since + ALARM_SHOWN)
            joint->alarms |=
                (uint16_t)(1U << (axis->alarm ? axis->alarm->kind : self->map->fault_kind));
    }
}

/* Each goal is sent even if it has not changed, as a drive can drop one without a word. */
static void write_drives(void *context, const struct joint_state *goals)
{
    struct drives *self = context;
    for (struct axis *axis = self->axes; axis < self->end; axis++) {
        axis->given_up |= axis->missed && clock_now() - axis->time > LONGEST_SILENCE;
        if (axis->flags[AXIS_ENABLED] && !axis->lost_zero && !axis->given_up)
            axis_move(axis, goals->angle[axis->node->joint], goals->speed[axis->node->joint]);
    }
    self->last_goal = clock_now();
}

static bool make_fit(struct drives *self, struct axis *axis)
{
    axis->missed = axis->given_up = false;
    if (axis->flags[AXIS_FAULT] && !axis->lost_zero) {
        axis_hold(axis); /* clearing a fault can bring torque back, so the old target goes first */
        if (!nodes_run(axis->node, 1, &self->map->reset) || !read_all(self))
            return false;
    }
    if (axis->lost_zero)
        return LINE_FAIL(
            self,
            "%s has restarted, and no longer knows where its joint is. Stop spillrigd, put the arm "
            "in its park pose, switch the drives off and on, and start it again.",
            axis->node->label);
    if (axis->flags[AXIS_FAULT])
        return LINE_FAIL(
            self, "%s has a fault that does not clear: %s. Remove the cause, then enable again.",
            axis->node->label, axis->alarm ? axis->alarm->what : self->map->fault.what);
    if (axis->angle < axis->lower - RANGE_MARGIN || axis->angle > axis->upper + RANGE_MARGIN)
        return LINE_FAIL(self,
                         "%s reads %.1f deg, outside its range of %.1f to %.1f deg. Check "
                         "arm.modbus.gear, and that the drives were switched on in the park pose.",
                         axis->node->label, axis->angle / DEGREE, axis->lower / DEGREE,
                         axis->upper / DEGREE);
    return true;
}

static bool engage(void *context)
{
    struct drives *self = context;
    self->flags_stale = true;
    self->last_goal = 0;
    bool good = read_all(self);
    for (struct axis *axis = self->axes; good && axis < self->end; axis++)
        good = make_fit(self, axis);
    good = good && run_on_all(self, &self->map->watchdog) && run_on_all(self, &self->map->enable) &&
           read_all(self);
    for (struct axis *axis = self->axes; good && axis < self->end; axis++)
        good = axis->flags[AXIS_ENABLED] ||
               LINE_FAIL(self, "%s does not switch on. Check its enable input and its supply.",
                         axis->node->label);
    return good;
}

static void release(void *context)
{
    struct drives *self = context;
    self->flags_stale = true;
    self->last_goal = 0;
    for (struct axis *axis = self->axes; axis < self->end; axis++) {
        nodes_run(axis->node, 1, &self->map->disable);
        axis->ramp.goal = NAN;
    }
}

const struct driver modbus_arm_driver = {
    .name = "modbus",
    .device = DEVICE_ARM,
    .size = sizeof(struct drives),
    .layout = layout,
    .budget = budget,
    .connect = link_connect,
    .start = start,
    .leave = leave,
    .read = read_drives,
    .write = write_drives,
    .engage = engage,
    .release = release,
    .probe = modbus_arm_probe,
    .set_up = modbus_set_up,
};
