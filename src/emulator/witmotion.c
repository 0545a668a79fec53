/* A WitMotion IMU, on its serial protocol or on Modbus. Its other frames carry zeros. */
#include <string.h>

#include "devices/witmotion/protocol.h"
#include "emulator/modbus_server.h"

enum { WIT_UNIT_ACCEL = 0x34, WIT_UNIT_GYRO = 0x37, TEMPERATURE = 0x40, QUATERNION = 0x51 };
enum { WIT_UNIT_REGISTERS = 0x90, TYPES = WIT_LAST_STREAMED - WIT_TIME + 1 };

struct wit_unit {
    struct world *world;
    struct wire *wire; /* on its own protocol, */
    struct scanner commands;
    struct modbus_server server; /* or on Modbus */
    int address;
    uint16_t registers[WIT_UNIT_REGISTERS], saved[WIT_UNIT_REGISTERS];
    int baud;    /* in use */
    double rate; /* in use, Hz */
    double unlocked_until, deaf_until;
    bool needs_restart; /* firmware on which a new baud or rate waits for a save and a restart */
    bool new_firmware;  /* its zeroing of the gyro has no switch */
    double threshold;   /* under which the gyro counts as still, rad/s */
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
    unit->deaf_until = now + RESTART_TIME;
}

static void store(struct wit_unit *unit, enum wit_register address, double meaning)
{
    int code = wit_code_for(address, meaning);
    if (code >= 0)
        unit->saved[address] = (uint16_t)code;
}

static void unit_start(struct wit_unit *unit, struct world *world)
{
    *unit = (struct wit_unit){.world = world,
                              .threshold = 0.3 * DEGREE,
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

/* Ignored while it is locked. */
static void unit_write(struct wit_unit *unit, unsigned address, uint16_t value, double now)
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

static void measure(struct wit_unit *unit, const struct imu_sample *sample)
{
    put(unit->registers + WIT_UNIT_ACCEL, sample->accel, WIT_ACCEL_STEP);
    put(unit->registers + WIT_UNIT_GYRO,
        zeroes_gyro(unit, sample) ? (struct vec3){0} : sample->gyro, WIT_GYRO_STEP);
}

static bool provoke(void *context, const char *line)
{
    struct wit_unit *unit = context;
    double threshold = 0;
    if (strcmp(line, "needs-restart") == 0) {
        unit->needs_restart = true;
    } else if (strcmp(line, "new-firmware") == 0) {
        unit->new_firmware = true;
        unit->registers[WIT_STILL_ZEROING] = unit->saved[WIT_STILL_ZEROING] = 1000;
    } else if (provocation_is(line, "threshold", 1, &threshold)) {
        unit->threshold = threshold * DEGREE;
    } else if (strcmp(line, "power-cycle") == 0) {
        restart(unit, unit->world->now);
    } else {
        return false;
    }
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

static void obey(struct wit_unit *unit, unsigned address, uint16_t value)
{
    if (address == WIT_READ) {
        uint8_t reply[WIT_FRAME_SIZE];
        encode(unit, WIT_REPLY, value, WIT_WORDS, reply);
        wire_send(unit->wire, reply, sizeof reply, 0);
    } else {
        unit_write(unit, address, value, unit->world->now);
        wire_set_baud(unit->wire, unit->baud);
    }
}

static void receive(void *context, struct wire *wire, const uint8_t *bytes, size_t count)
{
    (void)wire;
    struct wit_unit *unit = context;
    for (size_t taken = 0; taken < count && unit->world->now >= unit->deaf_until;) {
        taken += scanner_add(&unit->commands, bytes + taken, count - taken);
        for (struct frame frame; scanner_next(&unit->commands, &frame);)
            obey(unit, frame.bytes[2], (uint16_t)(frame.bytes[3] | frame.bytes[4] << 8));
    }
}

static void send_cycle(void *context, const struct imu_sample *sample)
{
    const double longest_queue = 0.05; /* s; beyond it an overloaded line drops whole cycles */
    struct wit_unit *unit = context;
    measure(unit, sample);
    if (unit->world->now < unit->deaf_until ||
        wire_quiet_at(unit->wire) > unit->world->now + longest_queue)
        return;
    uint8_t bytes[TYPES * WIT_FRAME_SIZE];
    size_t count = 0;
    for (int bit = 0; bit < TYPES; bit++) {
        if (!(unit->registers[WIT_CONTENT] >> bit & 1))
            continue;
        uint8_t type = (uint8_t)(WIT_TIME + bit);
        encode(unit, type, type == WIT_ACCEL ? WIT_UNIT_ACCEL : WIT_UNIT_GYRO,
               type == WIT_ACCEL || type == WIT_GYRO ? 3 : 0, bytes + count);
        count += WIT_FRAME_SIZE;
    }
    if (count)
        wire_send(unit->wire, bytes, count, 0);
}

static double step_serial(void *context)
{
    struct wit_unit *unit = context;
    wire_set_baud(unit->wire, unit->baud);
    return world_feed_imu(unit->world, unit->rate, send_cycle, unit);
}

static bool start_serial(void *context, struct emulator *emulator, struct world *world,
                         struct error *error)
{
    struct wit_unit *unit = context;
    unit_start(unit, world);
    unit->commands.rule = command_length;
    unit->wire = wire_serial(emulator, "imu", (struct serial_format){.baud = unit->baud}, receive,
                             unit, error);
    return unit->wire;
}

const struct emulation witmotion_emulation = {
    "witmotion", DEVICE_IMU, sizeof(struct wit_unit), start_serial, NULL, step_serial, provoke};

static enum answer serve(void *context, struct exchange *exchange)
{
    struct wit_unit *unit = context;
    if (exchange->unit != unit->address || unit->world->now < unit->deaf_until)
        return STAY_SILENT;
    if (exchange->address + exchange->count > WIT_UNIT_REGISTERS)
        return NO_ADDRESS;
    if (exchange->function == WRITE_ONE)
        unit_write(unit, exchange->address, exchange->words[0], unit->world->now);
    else if (exchange->function == READ_HOLDING)
        memcpy(exchange->words, unit->registers + exchange->address, 2 * exchange->count);
    else
        return NO_FUNCTION;
    return ANSWER;
}

static double step_modbus(void *context)
{
    struct wit_unit *unit = context;
    for (int i = 0; i < unit->world->sensors.imu_count; i++)
        measure(unit, &unit->world->sensors.imu[i]);
    wire_set_baud(unit->server.wire, unit->baud); /* after the echo of a change */
    return INFINITY;
}

static bool start_modbus(void *context, struct emulator *emulator, struct world *world,
                         struct error *error)
{
    const struct imu_settings *imu = &world->settings->devices.imu;
    if (strcmp(imu->modbus.map.device.name, "witmotion") != 0)
        return FAIL(error, STATUS_BAD_INPUT, "Of Modbus IMUs, only the map witmotion is emulated.");
    struct wit_unit *unit = context;
    unit_start(unit, world);
    unit->address = world->factory ? 0x50 : imu->id;
    unit->server = (struct modbus_server){
        .world = world, .turnaround = 3e-3, .recovery = 1.75e-3, .serve = serve, .context = unit};
    return modbus_server_start(&unit->server, emulator, "imu", imu->link.port,
                               (struct serial_format){.baud = unit->baud}, error);
}

const struct emulation modbus_imu_emulation = {
    "modbus", DEVICE_IMU, sizeof(struct wit_unit), start_modbus, NULL, step_modbus, provoke};
