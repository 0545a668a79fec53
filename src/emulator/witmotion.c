/* A WitMotion IMU, on its serial protocol or on Modbus. Its other frames carry zeros. */
#include <string.h>

#include "devices/witmotion/protocol.h"
#include "emulator/modbus_server.h"

enum { WIT_UNIT_ACCEL = 0x34, WIT_UNIT_GYRO = 0x37, TEMPERATURE = 0x40, QUATERNION = 0x51 };
enum { WIT_UNIT_REGISTERS = 0x90, TYPES = WIT_LAST_STREAMED - WIT_TIME + 1 };

struct wit_unit {
    struct wire wire;
    int address;
    uint16_t registers[WIT_UNIT_REGISTERS], saved[WIT_UNIT_REGISTERS];
    int baud;    /* in use, once any reply has left */
    double rate; /* in use, Hz */
    double unlocked_until;
    bool needs_restart; /* firmware on which a new baud or rate waits for a save and a restart */
    bool new_firmware;  /* its zeroing of the gyro has no switch */
    double threshold;   /* under which the gyro counts as still, deg/s */
    struct vec3 resting;
    double still_since;
};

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
    unit->wire.deaf_until = now + RESTART_TIME;
}

static bool start(void *self, struct error *error)
{
    struct wit_unit *unit = self;
    const struct bus_place *place = &unit->wire.place;
    if (place->driver == &modbus_imu_driver &&
        strcmp(place->devices->imu.modbus.map.device.name, "witmotion") != 0)
        return FAIL(error, STATUS_BAD_INPUT, "Of Modbus IMUs, only the map witmotion is emulated.");
    bool factory = unit->wire.world->request.factory;
    int rate = wit_code_for(WIT_RATE, place->rig->imu.rate),
        baud = wit_code_for(WIT_BAUD, place->baud);
    unit->address = factory ? 0x50 : place->devices->imu.id;
    unit->threshold = 0.3;
    unit->saved[WIT_CONTENT] = factory ? 0x1E : WIT_ACCEL_AND_GYRO;
    unit->saved[WIT_RATE] = (uint16_t)(factory || rate < 0 ? 6 : rate);
    unit->saved[WIT_BAUD] = (uint16_t)(factory || baud < 0 ? 2 : baud);
    unit->saved[WIT_BANDWIDTH] = (uint16_t)(factory ? 4 : wit_bandwidth_for(place->rig->imu.rate));
    unit->saved[WIT_STILL_ZEROING] = !factory;
    unit->saved[WIT_VERSION] = 0x46CC;
    unit->saved[TEMPERATURE] = 2500;
    unit->saved[QUATERNION] = 32767;
    restart(unit, -INFINITY);
    unit->wire.format.baud = unit->baud;
    return true;
}

/* Ignored while it is locked. */
static void unit_write(struct wit_unit *unit, unsigned address, uint16_t value)
{
    double now = unit->wire.world->now;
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
    if (vec3_length(change) > unit->threshold * DEGREE || vec3_length(sample->gyro) > 2 * DEGREE)
        unit->still_since = sample->time;
    bool on = unit->new_firmware || unit->registers[WIT_STILL_ZEROING] == 0;
    return on && sample->time - unit->still_since > 1;
}

static void measure(struct wit_unit *unit, const struct imu_sample *sample)
{
    put(unit->registers + WIT_UNIT_ACCEL, sample->accel, WIT_ACCEL_STEP);
    put(unit->registers + WIT_UNIT_GYRO,
        zeroes_gyro(unit, sample) ? (struct vec3){0} : sample->gyro, WIT_GYRO_STEP);
}

static bool provoke(void *self, const char *line)
{
    struct wit_unit *unit = self;
    if (line_sets(line, "new-firmware", &unit->new_firmware))
        unit->registers[WIT_STILL_ZEROING] = unit->saved[WIT_STILL_ZEROING] = 1000;
    else if (line_is(line, "power-cycle", 0, NULL))
        restart(unit, unit->wire.world->now);
    else
        return line_sets(line, "needs-restart", &unit->needs_restart) ||
               line_is(line, "threshold", 1, &unit->threshold);
    return true;
}

static int command_length(const uint8_t *bytes, size_t count)
{
    if (bytes[0] != 0xFF || (count > 1 && bytes[1] != 0xAA))
        return -1;
    return count < WIT_COMMAND_SIZE ? 0 : WIT_COMMAND_SIZE;
}

static void encode(const struct wit_unit *unit, uint8_t type, unsigned first, unsigned count,
                   uint8_t *bytes)
{
    struct wit_frame frame = {.type = type};
    for (unsigned i = 0; i < count && first + i < WIT_UNIT_REGISTERS; i++)
        frame.words[i] = (int16_t)unit->registers[first + i];
    wit_frame_encode(&frame, bytes);
}

static void receive_serial(void *self)
{
    struct wit_unit *unit = self;
    for (struct frame command; scanner_next(&unit->wire.received, command_length, &command);) {
        uint16_t value = (uint16_t)(command.bytes[3] | command.bytes[4] << 8);
        uint8_t reply[WIT_FRAME_SIZE];
        encode(unit, WIT_REPLY, value, WIT_WORDS, reply);
        if (command.bytes[2] == WIT_READ)
            wire_send(self, reply, sizeof reply, 0);
        else
            unit_write(unit, command.bytes[2], value);
    }
}

static void send_cycle(void *self, const struct imu_sample *sample)
{
    struct wit_unit *unit = self;
    uint8_t bytes[TYPES * WIT_FRAME_SIZE];
    size_t count = 0;
    measure(unit, sample);
    for (int type = WIT_TIME; type < WIT_TIME + TYPES; type++)
        if (unit->registers[WIT_CONTENT] >> (type - WIT_TIME) & 1) {
            encode(unit, (uint8_t)type, type == WIT_ACCEL ? WIT_UNIT_ACCEL : WIT_UNIT_GYRO,
                   type == WIT_ACCEL || type == WIT_GYRO ? 3 : 0, bytes + count);
            count += WIT_FRAME_SIZE;
        }
    wire_send(self, bytes, count, 0);
}

static void step_serial(void *self)
{
    struct wit_unit *unit = self;
    unit->wire.format.baud = unit->baud;
    wire_feed_imu(self, unit->rate, send_cycle);
}

const struct emulation witmotion_emulation = {&witmotion_driver, sizeof(struct wit_unit),
                                              .start = start,    receive_serial,
                                              step_serial,       provoke};

static enum answer serve(void *self, struct exchange *exchange)
{
    struct wit_unit *unit = self;
    if (exchange->unit != unit->address)
        return STAY_SILENT;
    if (exchange->address + exchange->count > WIT_UNIT_REGISTERS)
        return NO_ADDRESS;
    if (exchange->function == MAP_WRITE_ONE)
        unit_write(unit, exchange->address, exchange->words[0]);
    else if (exchange->function == MAP_READ_HOLDING)
        memcpy(exchange->words, unit->registers + exchange->address, 2 * exchange->count);
    else
        return NO_FUNCTION;
    return ANSWER;
}

static void receive_modbus(void *self)
{
    modbus_serve(self, (struct modbus_server){.turnaround = 3e-3, .recovery = 1.75e-3, serve});
}

static void step_modbus(void *self)
{
    struct wit_unit *unit = self;
    unit->wire.format.baud = unit->baud;
    for (int i = 0; i < unit->wire.world->sensors.imu_count; i++)
        measure(unit, &unit->wire.world->sensors.imu[i]);
}

const struct emulation modbus_imu_emulation = {&modbus_imu_driver, sizeof(struct wit_unit),
                                               .start = start,     receive_modbus,
                                               step_modbus,        provoke};
