#include "devices/modbus/axis.h"

#include "base/clock.h"

static const double TURN = 2 * M_PI;          /* rad */
static const double JUMP_MARGIN = 2 * DEGREE; /* of the joint */
static const double LONGEST_SAG = 5 * DEGREE; /* a goal further off is a stale one */
static const double CATCH_UP = 2;             /* 1/s */

static const struct map_test *test_of(const struct drive_map *map, enum axis_flag flag)
{
    const struct map_test *tests[AXIS_FLAGS] = {&map->enabled, &map->fault, &map->restarted};
    return tests[flag];
}

struct map_request axis_flag_request(const struct drive_map *map, enum axis_flag flag)
{
    const struct map_field *field = &test_of(map, flag)->field;
    struct map_request request = map_request_for(field, 1);
    bool apart = map_has(field) && !map_same_request(request, map_request_for(&map->position, 1));
    return apart ? request : (struct map_request){0};
}

static double angle_of(const struct axis *axis, double counts, double counts_per_turn)
{
    return axis->zero + counts / counts_per_turn / axis->gear * TURN;
}

static void set_flag(struct axis *axis, enum axis_flag flag, bool holds)
{
    if (flag == AXIS_FAULT && holds && !axis->flags[flag]) {
        const struct drive_map *map = axis->map;
        double code = NAN;
        if (map_has(&map->alarm))
            node_read(axis->node, &map->alarm, &code, ONCE);
        axis->alarm = NULL;
        for (int i = 0; i < map->alarm_count; i++)
            if (map->alarms[i].code == code)
                axis->alarm = &map->alarms[i];
        axis->fault_since = clock_now();
    }
    axis->flags[flag] = holds;
    axis->lost_zero |= flag == AXIS_RESTARTED && holds;
}

bool axis_read_flag(struct axis *axis, enum axis_flag flag, int tries)
{
    bool holds = false;
    if (!node_test(axis->node, test_of(axis->map, flag), &holds, tries))
        return false;
    set_flag(axis, flag, holds);
    return true;
}

static bool sample(struct axis *axis, double *angle, double *time, int tries)
{
    const struct drive_map *map = axis->map;
    uint16_t words[MAP_READ_MAX];
    if (!node_ask(axis->node, map_request_for(&map->position, 1), words, tries))
        return false;
    *time = axis->node->link->asked_at;
    *angle = angle_of(axis, map_value(&map->position, words, 0), map->position_counts);
    for (enum axis_flag flag = 0; flag < AXIS_FLAGS; flag++)
        if (map_has(&test_of(map, flag)->field) && !axis_flag_request(map, flag).count)
            set_flag(axis, flag, map_test_holds(test_of(map, flag), words));
    return isfinite(*angle) || node_disbelieve(axis->node);
}

/* Under torque it can only have gone towards its target; limp, only so far. */
static bool is_jump(const struct axis *axis, double angle, double time)
{
    if (axis->time == 0)
        return false;
    if (axis->flags[AXIS_ENABLED] && !isnan(axis->ramp.goal))
        return angle < lesser(axis->angle, axis->ramp.goal) - JUMP_MARGIN ||
               angle > greater(axis->angle, axis->ramp.goal) + JUMP_MARGIN;
    double reach = axis->top_speed * lesser(time - axis->time, 0.1);
    return fabs(angle - axis->angle) > reach + JUMP_MARGIN;
}

/*
 * After a brown-out a drive counts from zero again, and may raise no alarm. Any other jump is a bad
 * reading, and the drive must go on taking goals so that it can brake.
 */
static bool jump_is_restart(const struct axis *axis, double angle, double time)
{
    double reach = axis->top_speed * (time - axis->time);
    return !map_has(&axis->map->restarted.field) &&
           fabs(angle - axis->zero) < lesser(reach, fabs(axis->angle - axis->zero) / 2);
}

bool axis_read_position(struct axis *axis, int tries)
{
    double angle = 0, time = 0;
    if (!sample(axis, &angle, &time, tries))
        return false;
    /* A value of several words can tear, so a jump must show twice. */
    double first = angle;
    if (is_jump(axis, angle, time) && !sample(axis, &angle, &time, tries))
        return false;
    if (is_jump(axis, angle, time)) {
        if (fabs(angle - first) > axis->top_speed * axis->period + JUMP_MARGIN)
            return node_disbelieve(axis->node);
        axis->lost_zero |= jump_is_restart(axis, angle, time);
    }
    if (!axis->lost_zero) {
        axis->angle = angle;
        axis->time = time;
    }
    return true;
}

/* Where the drive's own ramp has got to. */
static double ramp_now(const struct axis *axis)
{
    return isnan(axis->ramp.goal) ? axis->angle : ramp_at(&axis->ramp, clock_now());
}

static bool send_target(struct axis *axis, double goal, double speed, int tries)
{
    const struct drive_map *map = axis->map;
    struct map_values *values = &axis->node->values;
    double counts = (goal - axis->zero) / TURN * axis->gear * map->target_counts;
    double unit = map->speed_unit / fabs(axis->gear), word = lesser(speed, axis->top_speed) / unit;
    values->position = (int32_t)clamp(round(counts), INT32_MIN, INT32_MAX);
    values->speed = (uint32_t)clamp(round(word), 1, map->top_speed); /* 0 may mean stop */
    axis->ramp = (struct ramp){ramp_now(axis), goal, values->speed * unit, clock_now()};
    return node_write(axis->node, &map->target, tries);
}

void axis_move(struct axis *axis, double goal, double speed)
{
    double low = lesser(axis->lower, axis->angle), high = greater(axis->upper, axis->angle);
    goal = clamp(goal, low, high);
    /*
     * The speed comes from where its own ramp has got to, as a load holds the shaft off that. The
     * measured distance adds a little, to make up for a target that was dropped.
     */
    double left = goal - ramp_now(axis), coast = axis->node->link->line.place.devices->arm.coast;
    double lead = left * speed > 0 ? speed * greater(coast - axis->period / 2, 0) : 0;
    send_target(axis, clamp(goal + lead, low, high),
                fabs(left) / (1.5 * axis->period) + CATCH_UP * fabs(goal - axis->angle), ONCE);
    axis->goal_lost = axis->node->link->reply == REPLY_LOST;
}

bool axis_hold(struct axis *axis)
{
    const struct drive_map *map = axis->map;
    if (!axis_read_position(axis, PATIENTLY))
        return false;
    if (axis->lost_zero) { /* then no target is safe */
        axis->node->link->reply = REPLY_REFUSED;
        return false;
    }
    double own = axis->ramp.goal, counts = 0;
    if (axis->flags[AXIS_ENABLED] && map_has(&map->commanded)) {
        if (!node_read(axis->node, &map->commanded, &counts, PATIENTLY))
            return false;
        own = angle_of(axis, counts, map->target_counts);
    }
    bool keeps = axis->flags[AXIS_ENABLED] && fabs(own - axis->angle) < LONGEST_SAG;
    double goal = keeps ? own : axis->angle;
    axis->ramp = (struct ramp){goal, goal, 0, 0};
    return send_target(axis, goal, 0, PATIENTLY);
}

struct axis axis_of(struct node *node)
{
    const struct rig *rig = node->link->line.place.rig;
    const struct arm_settings *arm = &node->link->line.place.devices->arm;
    const int j = node->joint;
    return (struct axis){
        .node = node,
        .map = &arm->modbus.map,
        .gear = arm->modbus.gear[j],
        .zero = modbus_zero_of(arm, rig, j),
        .lower = rig->robot.links[j].lower - arm->trim[j],
        .upper = rig->robot.links[j].upper - arm->trim[j],
        .top_speed = 1.5 * rig->robot.limits.speed[j], /* room to correct and to brake */
        .period = 1 / rig->rate,
        .ramp.goal = NAN,
    };
}
