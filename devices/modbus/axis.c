#include "devices/modbus/axis.h"

#include "base/clock.h"
#include "devices/modbus/driver.h"

static const double TURN = 2 * M_PI;          /* rad */
static const double JUMP_MARGIN = 2 * DEGREE; /* of the joint */
static const double LONGEST_SAG = 5 * DEGREE; /* a goal further off is a stale one */
static const double CATCH_UP = 2;             /* 1/s */
static const double SHORT_MOVE = 3;           /* periods */

const struct map_test *axis_test(const struct drive_map *map, enum axis_flag flag)
{
    const struct map_test *tests[AXIS_FLAGS] = {&map->enabled, &map->fault, &map->restarted};
    return tests[flag];
}

static bool comes_with_position(const struct drive_map *map, const struct map_field *field)
{
    return map_has(field) &&
           map_same_request(map_request_for(field, 1), map_request_for(&map->position, 1));
}

bool axis_flag_is_apart(const struct drive_map *map, enum axis_flag flag)
{
    const struct map_field *field = &axis_test(map, flag)->field;
    return map_has(field) && !comes_with_position(map, field);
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
            node_read(&axis->node, &map->alarm, &code);
        axis->alarm = NULL;
        for (int i = 0; i < map->alarm_count; i++)
            if (map->alarms[i].code == code)
                axis->alarm = &map->alarms[i];
        axis->fault_since = clock_now();
    }
    axis->flags[flag] = holds;
    axis->lost_zero |= flag == AXIS_RESTARTED && holds;
}

enum reply axis_read_flag(struct axis *axis, enum axis_flag flag)
{
    bool holds = false;
    enum reply reply = node_test(&axis->node, axis_test(axis->map, flag), &holds);
    if (reply == REPLY_GOOD)
        set_flag(axis, flag, holds);
    return reply;
}

static enum reply sample(struct axis *axis, double *angle, double *time)
{
    const struct drive_map *map = axis->map;
    struct modbus_link *link = axis->node.link;
    uint16_t words[MAP_READ_MAX];
    enum reply reply =
        link_read(link, axis->node.values.unit, map_request_for(&map->position, 1), words);
    if (reply != REPLY_GOOD)
        return reply;
    *time = link->asked_at;
    *angle = angle_of(axis, map_value(&map->position, words, 0), map->position_counts);
    for (enum axis_flag flag = 0; flag < AXIS_FLAGS; flag++)
        if (comes_with_position(map, &axis_test(map, flag)->field))
            set_flag(axis, flag, map_test_holds(axis_test(map, flag), words));
    return isfinite(*angle) ? REPLY_GOOD : REPLY_LOST;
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

enum reply axis_read_position(struct axis *axis)
{
    double angle = 0, time = 0;
    enum reply reply = sample(axis, &angle, &time);
    /* A value of several words can tear, so a jump must show twice. */
    if (reply == REPLY_GOOD && is_jump(axis, angle, time)) {
        double first = angle;
        reply = sample(axis, &angle, &time);
        if (reply == REPLY_GOOD && is_jump(axis, angle, time)) {
            if (fabs(angle - first) > axis->top_speed * axis->period + JUMP_MARGIN)
                return REPLY_LOST;
            /* After a brown-out a drive counts from zero again, and raises no alarm. */
            axis->lost_zero |= fabs(angle - axis->zero) < fabs(axis->angle - axis->zero) / 2;
        }
    }
    if (reply == REPLY_GOOD && !axis->lost_zero) {
        axis->angle = angle;
        axis->time = time;
    }
    return reply;
}

static enum reply send_target(struct axis *axis, double goal, double speed)
{
    const struct drive_map *map = axis->map;
    double counts = (goal - axis->zero) / TURN * axis->gear * map->target_counts;
    double word = lesser(speed, axis->top_speed) * fabs(axis->gear) / map->speed_unit;
    axis->node.values.position = (int32_t)clamp(round(counts), INT32_MIN, INT32_MAX);
    axis->node.values.speed = (uint32_t)clamp(round(word), 1, map->top_speed); /* 0 may mean stop */
    double now = clock_now();
    axis->ramp =
        (struct ramp){isnan(axis->ramp.goal) ? axis->angle : ramp_at(&axis->ramp, now), goal,
                      axis->node.values.speed * map->speed_unit / fabs(axis->gear), now};
    return node_write(&axis->node, &map->target);
}

enum reply axis_move(struct axis *axis, double goal, double speed)
{
    double low = lesser(axis->lower, axis->angle), high = greater(axis->upper, axis->angle);
    goal = clamp(goal, low, high);
    /*
     * The speed comes from where its own ramp has got to, as a load holds the shaft off that. The
     * measured distance adds a little, to make up for a target that was dropped.
     */
    double left = goal - (isnan(axis->ramp.goal) ? axis->angle : ramp_at(&axis->ramp, clock_now()));
    double lead = left * speed > 0 ? speed * greater(axis->coast - axis->period / 2, 0) : 0;
    return send_target(axis, clamp(goal + lead, low, high),
                       fabs(left) / (1.5 * axis->period) + CATCH_UP * fabs(goal - axis->angle));
}

bool axis_has_far_to_go(const struct axis *axis)
{
    return fabs(axis->ramp.goal - ramp_at(&axis->ramp, clock_now() + SHORT_MOVE * axis->period)) >
           0;
}

/* A drive under torque keeps its own goal, where the map can read it or we gave it. */
static enum reply hold(struct node *node)
{
    struct axis *axis = (struct axis *)node;
    const struct drive_map *map = axis->map;
    enum reply reply = axis_read_position(axis);
    if (reply != REPLY_GOOD || axis->lost_zero)
        return reply != REPLY_GOOD ? reply : REPLY_REFUSED;
    double own = axis->ramp.goal, counts = 0;
    if (axis->flags[AXIS_ENABLED] && map_has(&map->commanded)) {
        reply = node_read(node, &map->commanded, &counts);
        own = angle_of(axis, counts, map->target_counts);
    }
    bool keeps = axis->flags[AXIS_ENABLED] && fabs(own - axis->angle) < LONGEST_SAG;
    double goal = keeps ? own : axis->angle;
    axis->ramp = (struct ramp){goal, goal, 0, 0};
    return reply == REPLY_GOOD ? send_target(axis, goal, 0) : reply;
}

void axis_init(struct axis *axis, struct modbus_link *link, const struct bus_place *place,
               int joint)
{
    const struct rig *rig = place->rig;
    const struct arm_settings *arm = &place->devices->arm;
    *axis = (struct axis){
        .node = node_at(link, place, joint),
        .map = &arm->modbus.map,
        .gear = arm->modbus.gear[joint],
        .zero = modbus_zero_of(arm, rig, joint),
        .lower = rig->robot.links[joint].lower - arm->trim[joint],
        .upper = rig->robot.links[joint].upper - arm->trim[joint],
        .top_speed = 1.5 * rig->robot.limits.speed[joint], /* room to correct and to brake */
        .period = 1 / rig->rate,
        .coast = arm->coast,
        .ramp.goal = NAN,
    };
    axis->node.hold = hold;
}
