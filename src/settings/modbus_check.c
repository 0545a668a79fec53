/* What a Modbus map must satisfy beyond the range of each key. */
#include <string.h>

#include "devices/modbus/driver.h"
#include "settings/settings.h"

static bool check_field(const struct map_field *field, int values, bool needed,
                        struct key_origins *origins)
{
    if (!map_has(field))
        return !needed || KEY_FAIL(origins, field->holding,
                                   "is missing. Give \"holding\" or \"input\" the first register.");
    if (field->holding != MAP_NONE && field->input != MAP_NONE)
        return KEY_FAIL(origins, field->input,
                        "is given beside \"holding\". Set one of them to none.");
    int span = field->offset + values * map_width(field->type);
    if (span > MAP_READ_MAX)
        return KEY_FAIL(origins, field->offset, "puts the value past the limit of %d registers.",
                        MAP_READ_MAX);
    if (field->count && span > field->count)
        return KEY_FAIL(origins, field->count, "is %d, but the value needs %d registers.",
                        field->count, span);
    return true;
}

static bool check_test(const struct map_test *test, bool needed, struct key_origins *origins)
{
    if (!check_field(&test->field, 1, needed, origins))
        return false;
    if (!map_has(&test->field))
        return true;
    if ((test->is == MAP_NONE) == (test->is_not == MAP_NONE))
        return KEY_FAIL(origins, test->is, "or \"is_not\" must be given, and the other be none.");
    const int *value = test->is == MAP_NONE ? &test->is_not : &test->is;
    return !(*value & ~test->mask) ||
           KEY_FAIL(origins, *value, "is 0x%X, which has bits outside the mask 0x%X.", *value,
                    test->mask);
}

static bool check_words(const struct map_words *words, struct key_origins *origins)
{
    uint16_t filled[MAP_WORDS_MAX];
    int bad = map_fill(words, &(struct map_values){0}, filled);
    return bad < 0 ||
           KEY_FAIL(origins, words->items[bad],
                    "is \"%s\". Give a number of 16 bits, or one of: position_high, position_low, "
                    "speed, speed_high, speed_low, watchdog_high, watchdog_low, unit, sum.",
                    words->items[bad]);
}

static bool check_write(const struct map_write *write, struct key_origins *origins)
{
    if (!write->words.count || write->address == MAP_NONE)
        return KEY_FAIL(origins, write->address, "and its \"words\" must both be given.");
    return check_words(&write->words, origins);
}

static bool check_steps(const struct map_steps *steps, bool may_hold, struct key_origins *origins)
{
    for (const struct map_step *step = steps->items; step < steps->items + steps->count; step++) {
        if (step->kind == MAP_HOLD && !may_hold)
            return KEY_FAIL(origins, step->hold,
                            "belongs in a drive's enable, stop or reset steps.");
        if (step->kind == MAP_WRITE && map_mentions(&step->write.words, "position"))
            return KEY_FAIL(origins, step->write.address,
                            "is sent a position, which only the target has. Use a \"hold\" step.");
        if ((step->kind == MAP_EXPECT && !check_test(&step->test, true, origins)) ||
            (step->kind == MAP_WRITE && !check_write(&step->write, origins)))
            return false;
    }
    return true;
}

static bool check_device(const struct map_device *device, struct key_origins *origins)
{
    const struct map_setup *setup = &device->setup;
    for (int i = 0; i < setup->setting_count; i++)
        if (setup->settings[i].address == MAP_NONE || setup->settings[i].value == MAP_NONE)
            return KEY_FAIL(origins, setup->settings[i], "needs both \"holding\" and \"is\".");
    for (int i = 0; i < setup->baud_count && setup->baud_register != MAP_NONE; i++)
        if (setup->bauds[i].code == MAP_NONE)
            return KEY_FAIL(origins, setup->bauds[i].baud, "needs the code that sets it.");
    return check_words(&setup->wake, origins) && check_steps(&device->start, false, origins) &&
           check_steps(&setup->before, false, origins) &&
           check_steps(&setup->after, false, origins);
}

static bool check_scale(const double *scale, struct key_origins *origins)
{
    return *scale != 0 || KEY_FAIL(origins, *scale, "must be given, and not as 0.");
}

static bool check_drive_steps(const struct drive_map *map, struct key_origins *origins)
{
    bool holds = false;
    for (int i = 0; i < map->enable.count; i++)
        holds |= map->enable.items[i].kind == MAP_HOLD;
    if (!holds)
        return KEY_FAIL(origins, map->enable.items,
                        "needs a \"hold\" step, or the joint would jump to an old target.");
    if (!map->disable.count)
        return KEY_FAIL(origins, map->disable.items, "needs the steps that switch torque off.");
    return check_steps(&map->watchdog, false, origins) &&
           check_steps(&map->enable, true, origins) && check_steps(&map->disable, false, origins) &&
           check_steps(&map->stop, true, origins) && check_steps(&map->reset, true, origins);
}

static bool check_drive(const struct drive_map *map, struct key_origins *origins)
{
    if (!check_field(&map->position, 1, true, origins) || !check_write(&map->target, origins))
        return false;
    if (!map_mentions(&map->target.words, "position_low"))
        return KEY_FAIL(origins, map->target.words.items, "has no position_low.");
    if (map->top_speed > 0xFFFF && !map_mentions(&map->target.words, "speed_high"))
        return KEY_FAIL(origins, map->top_speed, "needs two words, speed_high and speed_low.");
    return check_scale(&map->target_counts, origins) &&
           check_scale(&map->position_counts, origins) &&
           check_field(&map->commanded, 1, false, origins) &&
           check_field(&map->alarm, 1, false, origins) &&
           check_test(&map->enabled, true, origins) && check_test(&map->moving, false, origins) &&
           check_test(&map->fault, false, origins) && check_test(&map->restarted, false, origins) &&
           check_drive_steps(map, origins) && check_device(&map->device, origins);
}

static bool check_joint(const struct settings *settings, int j, struct key_origins *origins)
{
    const struct arm_settings *arm = &settings->devices.arm;
    const struct drive_map *map = &arm->modbus.map;
    const struct link *link = &settings->rig.robot.links[j];
    if (!check_scale(&arm->modbus.gear[j], origins))
        return false;
    double zero = modbus_zero_of(arm, &settings->rig, j);
    double turns = greater(link->upper - zero, zero - link->lower) / (2 * M_PI);
    double gear = fabs(arm->modbus.gear[j]);
    if (turns * gear * fabs(map->target_counts) >
        (map_mentions(&map->target.words, "position_high") ? INT32_MAX : INT16_MAX))
        return KEY_FAIL(origins, arm->modbus.gear[j], "gives more counts than a target can hold.");
    double top_speed = map->top_speed * map->speed_unit / gear;
    if (map_mentions(&map->target.words, "speed") &&
        top_speed < settings->rig.robot.limits.speed[j])
        return KEY_FAIL(origins, arm->modbus.gear[j],
                        "leaves %s a top speed of %.3g rad/s. Lower its speed limit to that.",
                        link->name, top_speed);
    if (arm->ids[j] < 1 || arm->ids[j] > 247)
        return KEY_FAIL(origins, arm->ids[j], "must be a Modbus address, from 1 to 247.");
    return true;
}

static bool check_arm(const struct settings *settings, struct key_origins *origins)
{
    const struct arm_settings *arm = &settings->devices.arm;
    if (!arm->modbus.map.device.name[0] && !map_has(&arm->modbus.map.position))
        return KEY_FAIL(origins, arm->link.driver,
                        "is modbus, which needs a map, such as \"arm.modbus.map: leadshine\".");
    if (!check_drive(&arm->modbus.map, origins))
        return false;
    for (int j = 0; j < settings->rig.robot.joint_count; j++) {
        if (!check_joint(settings, j, origins))
            return false;
        for (int other = 0; other < j; other++)
            if (arm->ids[j] == arm->ids[other] &&
                strcmp(modbus_port_of(arm, j), modbus_port_of(arm, other)) == 0)
                return KEY_FAIL(origins, arm->ids[j], "is %d for two drives on one port.",
                                arm->ids[j]);
    }
    return true;
}

static bool check_imu(const struct imu_settings *imu, struct key_origins *origins)
{
    const struct imu_map *map = &imu->modbus.map;
    if (!map->device.name[0] && !map_has(&map->accel))
        return KEY_FAIL(origins, imu->link.driver,
                        "is modbus, which needs a map, such as \"imu.modbus.map: witmotion\".");
    return check_field(&map->accel, 3, true, origins) &&
           check_field(&map->gyro, 3, true, origins) && check_scale(&map->accel_unit, origins) &&
           check_scale(&map->gyro_unit, origins) && check_device(&map->device, origins);
}

bool modbus_check(struct settings *settings, struct key_origins *origins)
{
    const struct device_settings *devices = &settings->devices;
    return (strcasecmp(devices->arm.link.driver, "modbus") != 0 || check_arm(settings, origins)) &&
           (strcasecmp(devices->imu.link.driver, "modbus") != 0 ||
            check_imu(&devices->imu, origins));
}
