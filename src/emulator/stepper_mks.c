/*
 * A Makerbase SERVO42D. Where its manual is silent, this takes the harder reading: reads do not
 * feed the watchdog, and a drive that is off, or whose watchdog has tripped, refuses targets.
 */
#include "emulator/stepper.h"

enum { COUNTS = 16384, PULSE_MODE = 2, FIRST_BUS_MODE = 3, FOC_MODE = 5 };

static void power_on(struct stepper *stepper, bool first)
{
    bool factory = stepper->world->request.factory;
    if (first)
        stepper->mks =
            (struct mks_state){.modbus_on = !factory, .mode = factory ? PULSE_MODE : FOC_MODE};
    if (first && factory)
        stepper->baud = 38400;
    stepper->mks.watchdog = 0;
    stepper->mks.tripped = false;
}

/* Each address is a command with a reply of a fixed length. */
static enum answer read_item(struct stepper *stepper, struct exchange *exchange)
{
    int count = 1;
    if (exchange->address == 0x31)
        stepper_put_counts(stepper, stepper->position * COUNTS, count = 3, exchange->words);
    else if (exchange->address == 0x39)
        stepper_put_counts(stepper, (stepper->goal - stepper->position) * 51200, count = 2,
                           exchange->words);
    else if (exchange->address == 0x3A)
        exchange->words[0] = stepper->on;
    else if (exchange->address == 0x3E)
        exchange->words[0] = stepper->stalled && stepper->mks.guards_stall;
    else if (exchange->address == 0xF1)
        exchange->words[0] = stepper->moving ? 4 : 1;
    else
        return NO_ADDRESS;
    return exchange->count == count ? ANSWER : BAD_VALUE;
}

static bool write_one(struct stepper *stepper, int address, unsigned value)
{
    static const int bauds[] = {9600, 19200, 25000, 38400, 57600, 115200, 256000};
    if (address == 0x82 && value <= FOC_MODE) {
        stepper->mks.mode = (int)value;
    } else if (address == 0x8A && value >= 1 && value <= COUNT_OF(bauds)) {
        stepper->baud = bauds[value - 1];
    } else if (address == 0xF3 && stepper->mks.mode >= FIRST_BUS_MODE) {
        stepper->mks.tripped = false;
        stepper_switch(stepper, value);
    } else if (address == 0x88) {
        stepper->mks.guards_stall = value;
    } else if (address == 0x3D) {
        stepper->stalled = false;
    } else if (address == 0x92) {
        stepper_zero(stepper);
    } else if (address == 0xF7) {
        stepper_halt(stepper);
    } else {
        return false;
    }
    return true;
}

static bool write_many(struct stepper *stepper, const struct exchange *exchange)
{
    const uint16_t *words = exchange->words;
    if (exchange->address == 0x98 && exchange->count == 2) {
        stepper->mks.watchdog = 1e-3 * ((uint32_t)words[0] << 16 | words[1]);
        return true;
    }
    if (exchange->address != 0xF5 || exchange->count != 4 || words[0] > 255 || words[1] > 3000 ||
        stepper->mks.mode < FIRST_BUS_MODE || stepper->mks.tripped || !stepper->on)
        return false;
    double ramp = words[0] ? 1 / ((256 - words[0]) * 50e-6) : INFINITY;
    int32_t target = (int32_t)((uint32_t)words[2] << 16 | words[3]);
    if (words[1] == 0)
        stepper_halt(stepper);
    else
        stepper_move(stepper, (double)target / COUNTS, words[1], ramp);
    return true;
}

/* A refused write is no exception: it is echoed with a value of 0xFFFF, or a count of 0. */
static enum answer serve(struct stepper *stepper, struct exchange *exchange)
{
    if (!stepper->mks.modbus_on)
        return STAY_SILENT;
    if (exchange->function == MAP_READ_INPUT)
        return read_item(stepper, exchange);
    if (exchange->function != MAP_WRITE_ONE && exchange->function != MAP_WRITE_MANY)
        return NO_FUNCTION;
    stepper->mks.commanded_at = stepper->world->now;
    if (exchange->function == MAP_WRITE_ONE &&
        !write_one(stepper, exchange->address, exchange->words[0]))
        exchange->words[0] = 0xFFFF;
    if (exchange->function == MAP_WRITE_MANY && !write_many(stepper, exchange))
        exchange->count = 0;
    return ANSWER;
}

static uint8_t sum_of(const uint8_t *bytes, size_t count)
{
    unsigned sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += bytes[i];
    return (uint8_t)sum;
}

/* Of the maker's own protocol: the read of the position, and the switch to Modbus. */
static void overhear(struct stepper *stepper, struct wire *wire)
{
    const uint8_t *bytes = wire->receiving->bytes;
    size_t count = wire->receiving->count;
    if (stepper->mks.modbus_on || count < 4 || bytes[0] != 0xFA || bytes[1] != stepper->unit ||
        sum_of(bytes, count - 1) != bytes[count - 1] || (bytes[2] != 0x31 && bytes[2] != 0x8E))
        return;
    stepper->mks.modbus_on = bytes[2] == 0x8E && bytes[3] == 1;
    uint8_t reply[10] = {0xFB, bytes[1], bytes[2], stepper->mks.modbus_on};
    size_t length = bytes[2] == 0x31 ? sizeof reply : 5;
    reply[length - 1] = sum_of(reply, length - 1);
    wire_send(wire, reply, length, mks_family.turnaround);
}

static void step(struct stepper *stepper)
{
    struct mks_state *mks = &stepper->mks;
    if (mks->watchdog > 0 && !mks->tripped &&
        stepper->world->now > mks->commanded_at + mks->watchdog) {
        mks->tripped = true;
        stepper_halt(stepper);
    }
}

const struct stepper_family mks_family = {
    "mks-servo42d", .turnaround = 1e-3, .recovery = 1.75e-3, power_on, serve, overhear, step};
