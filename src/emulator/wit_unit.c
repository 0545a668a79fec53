#include "emulator/wit_unit.h"

#include <string.h>

#include "devices/witmotion/protocol.h"

enum { TEMPERATURE = 0x40, QUATERNION = 0x51 };

static const double UNLOCK_TIME = 10;   /* s */
static const double RESTART_TIME = 0.1; /* s */

static void use_settings(struct wit_unit *unit)
{
    unit->baud = (int)wit_code_meaning(WIT_BAUD, unit->registers[WIT_BAUD]);
    unit->rate = wit_code_meaning(WIT_RATE, unit->registers[WIT_RATE]);
}

static void restart(struct wit_unit *unit, double now)
{
    memcpy(unit->registers, unit->saved, sizeof unit->registers);
    use_settings(unit);
    unit->unlocked_until = 0;
    unit->deaf_until = now + RESTART_TIME;
}

static void store(struct wit_unit *unit, enum wit_register address, double meaning)
{
    int code = wit_code_for(address, meaning);
    if (code >= 0)
        unit->saved[address] = (uint16_t)code;
}

void wit_unit_start(struct wit_unit *unit, const struct world *world)
{
    *unit = (struct wit_unit){.threshold = 0.3 * DEGREE,
                              .saved = {[WIT_CONTENT] = 0x1E,
                                        [WIT_RATE] = 6,
                                        [WIT_BAUD] = 2,
                                        [WIT_BANDWIDTH] = 4,
                                        [WIT_VERSION] = 0x46CC,
                                        [TEMPERATURE] = 2500,
                                        [QUATERNION] = 32767}};
    if (!world->factory) {
        double rate = world->settings->rig.imu.rate;
        store(unit, WIT_RATE, rate);
        store(unit, WIT_BAUD, world->settings->devices.imu.link.baud);
        unit->saved[WIT_CONTENT] = WIT_ACCEL_AND_GYRO;
        unit->saved[WIT_BANDWIDTH] = (uint16_t)wit_bandwidth_for(rate);
        unit->saved[WIT_STILL_ZEROING] = 1;
    }
    restart(unit, -INFINITY);
}

void wit_unit_write(struct wit_unit *unit, unsigned address, uint16_t value, double now)
{
    if (address == WIT_KEY && value == WIT_UNLOCK)
        unit->unlocked_until = now + UNLOCK_TIME;
    if (now > unit->unlocked_until || address >= WIT_UNIT_REGISTERS ||
        (address == WIT_BAUD && wit_code_meaning(WIT_BAUD, value) == 0))
        return;
    if (address != WIT_SAVE)
        unit->registers[address] = value;
    else if (value == WIT_REBOOT)
        restart(unit, now);
    else
        memcpy(unit->saved, unit->registers, sizeof unit->saved);
    if (!unit->needs_restart)
        use_settings(unit);
}

static void put(uint16_t *registers, struct vec3 value, double step)
{
    const double parts[] = {value.x, value.y, value.z};
    for (int i = 0; i < 3; i++)
        registers[i] = (uint16_t)(int16_t)clamp(round(parts[i] / step), INT16_MIN, INT16_MAX);
}

/* Once the gyro has been steady for a second, the firmware reports exactly zero. */
static bool zeroes_gyro(struct wit_unit *unit, const struct imu_sample *sample)
{
    struct vec3 change = vec3_sub(sample->gyro, unit->resting);
    unit->resting = vec3_add_scaled(unit->resting, change, 0.05);
    if (vec3_length(change) > unit->threshold || vec3_length(sample->gyro) > 2 * DEGREE)
        unit->still_since = sample->time;
    bool on = unit->new_firmware || unit->registers[WIT_STILL_ZEROING] == 0;
    return on && sample->time - unit->still_since > 1;
}

void wit_unit_measure(struct wit_unit *unit, const struct imu_sample *sample)
{
    put(unit->registers + WIT_UNIT_ACCEL, sample->accel, WIT_ACCEL_STEP);
    put(unit->registers + WIT_UNIT_GYRO,
        zeroes_gyro(unit, sample) ? (struct vec3){0} : sample->gyro, WIT_GYRO_STEP);
}

bool wit_unit_provoke(struct wit_unit *unit, const char *line, double now)
{
    double threshold = 0;
    if (strcmp(line, "needs-restart") == 0) {
        unit->needs_restart = true;
    } else if (strcmp(line, "new-firmware") == 0) {
        unit->new_firmware = true;
        unit->registers[WIT_STILL_ZEROING] = unit->saved[WIT_STILL_ZEROING] = 1000;
    } else if (provocation_is(line, "threshold", 1, &threshold)) {
        unit->threshold = threshold * DEGREE;
    } else if (strcmp(line, "power-cycle") == 0) {
        restart(unit, now);
    } else {
        return false;
    }
    return true;
}
