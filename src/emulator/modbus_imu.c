/* A WitMotion IMU on Modbus, such as the WT901C485. */
#include <string.h>

#include "emulator/modbus_server.h"
#include "emulator/wit_unit.h"

struct modbus_imu_unit {
    struct modbus_server server;
    struct wit_unit unit;
    int address;
};

static enum answer serve(void *context, struct exchange *exchange)
{
    struct modbus_imu_unit *self = context;
    double now = self->server.world->now;
    if (exchange->unit != self->address || now < self->unit.deaf_until)
        return STAY_SILENT;
    if (exchange->address + exchange->count > WIT_UNIT_REGISTERS)
        return NO_ADDRESS;
    if (exchange->function == WRITE_ONE)
        wit_unit_write(&self->unit, exchange->address, exchange->words[0], now);
    else if (exchange->function == READ_HOLDING)
        memcpy(exchange->words, self->unit.registers + exchange->address, 2 * exchange->count);
    else
        return NO_FUNCTION;
    return ANSWER;
}

static double step(void *context)
{
    struct modbus_imu_unit *self = context;
    const struct sensors *sensors = &self->server.world->sensors;
    for (int i = 0; i < sensors->imu_count; i++)
        wit_unit_measure(&self->unit, &sensors->imu[i]);
    modbus_server_set_baud(&self->server, self->unit.baud); /* after the echo of a change */
    return INFINITY;
}

static bool provoke(void *context, const char *line)
{
    struct modbus_imu_unit *self = context;
    return wit_unit_provoke(&self->unit, line, self->server.world->now);
}

static bool start(void *context, struct emulator *emulator, struct world *world,
                  struct error *error)
{
    const struct imu_settings *imu = &world->settings->devices.imu;
    if (strcmp(imu->modbus.map.device.name, "witmotion") != 0)
        return FAIL(error, STATUS_BAD_INPUT, "Of Modbus IMUs, only the map witmotion is emulated.");
    struct modbus_imu_unit *self = context;
    self->server = (struct modbus_server){
        .world = world, .turnaround = 3e-3, .recovery = 1.75e-3, .serve = serve, .context = self};
    self->address = world->factory ? 0x50 : imu->id;
    wit_unit_start(&self->unit, world);
    struct serial_format format = {.baud = self->unit.baud};
    return modbus_server_start(&self->server, emulator, "imu", imu->link.port, format, error);
}

const struct emulation modbus_imu_emulation = {.name = "modbus",
                                               .device = DEVICE_IMU,
                                               .size = sizeof(struct modbus_imu_unit),
                                               .start = start,
                                               .step = step,
                                               .provoke = provoke};
