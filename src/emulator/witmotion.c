/* A WitMotion IMU on its serial protocol. Its angle, magnetic and other frames carry zeros. */
#include <string.h>

#include "devices/stream/scanner.h"
#include "devices/witmotion/protocol.h"
#include "emulator/wit_unit.h"

enum { TYPES = WIT_LAST_STREAMED - WIT_TIME + 1 };

struct witmotion {
    struct world *world;
    struct wire *wire;
    struct wit_unit unit;
    struct scanner commands;
};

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

static void obey(struct witmotion *self, unsigned address, uint16_t value)
{
    if (address == WIT_READ) {
        uint8_t reply[WIT_FRAME_SIZE];
        encode(&self->unit, WIT_REPLY, value, WIT_WORDS, reply);
        wire_send(self->wire, reply, sizeof reply, 0);
    } else {
        wit_unit_write(&self->unit, address, value, self->world->now);
        wire_set_baud(self->wire, self->unit.baud);
    }
}

static void receive(void *context, struct wire *wire, const uint8_t *bytes, size_t count)
{
    (void)wire;
    struct witmotion *self = context;
    for (size_t taken = 0; taken < count && self->world->now >= self->unit.deaf_until;) {
        taken += scanner_add(&self->commands, bytes + taken, count - taken);
        for (struct frame frame; scanner_next(&self->commands, &frame);)
            obey(self, frame.bytes[2], (uint16_t)(frame.bytes[3] | frame.bytes[4] << 8));
    }
}

static void send_cycle(void *context, const struct imu_sample *sample)
{
    const double longest_queue = 0.05; /* s; beyond it an overloaded line drops whole cycles */
    struct witmotion *self = context;
    wit_unit_measure(&self->unit, sample);
    if (self->world->now < self->unit.deaf_until ||
        wire_quiet_at(self->wire) > self->world->now + longest_queue)
        return;
    uint8_t bytes[TYPES * WIT_FRAME_SIZE];
    size_t count = 0;
    for (int bit = 0; bit < TYPES; bit++) {
        if (!(self->unit.registers[WIT_CONTENT] >> bit & 1))
            continue;
        uint8_t type = (uint8_t)(WIT_TIME + bit);
        encode(&self->unit, type, type == WIT_ACCEL ? WIT_UNIT_ACCEL : WIT_UNIT_GYRO,
               type == WIT_ACCEL || type == WIT_GYRO ? 3 : 0, bytes + count);
        count += WIT_FRAME_SIZE;
    }
    if (count)
        wire_send(self->wire, bytes, count, 0);
}

static double step(void *context)
{
    struct witmotion *self = context;
    return world_feed_imu(self->world, self->unit.rate, send_cycle, self);
}

static bool provoke(void *context, const char *line)
{
    struct witmotion *self = context;
    bool known = wit_unit_provoke(&self->unit, line, self->world->now);
    wire_set_baud(self->wire, self->unit.baud);
    return known;
}

static bool start(void *context, struct emulator *emulator, struct world *world,
                  struct error *error)
{
    struct witmotion *self = context;
    self->world = world;
    self->commands.rule = command_length;
    wit_unit_start(&self->unit, world);
    struct serial_format format = {.baud = self->unit.baud};
    self->wire = wire_serial(emulator, "imu", format, receive, self, error);
    return self->wire;
}

const struct emulation witmotion_emulation = {.name = "witmotion",
                                              .device = DEVICE_IMU,
                                              .size = sizeof(struct witmotion),
                                              .start = start,
                                              .step = step,
                                              .provoke = provoke};
