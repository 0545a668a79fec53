/* Any instruction and data, in a sound frame, to the emulated servos of each family. */
#include <stdlib.h>
#include <string.h>

#include "emulator/servo_bus.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

extern const struct emulation feetech_emulation, dynamixel_emulation;

/* The world has no plant, and the wire's queue no room, so replies are made and not sent. */
static void serve(struct world *world, const struct emulation *emulation, const char *rig,
                  const uint8_t *data, size_t size)
{
    struct error error;
    if (!world->parked &&
        !settings_load(&world->settings, &(struct settings_sources){.rig = rig}, &error))
        abort();
    world->parked = true;
    struct chunk chunk = {.baud = 1000000};
    struct servo_bus bus = {.wire = {emulation, world, .receiving = &chunk}};
    if (!servo_bus_start(&bus, &error))
        abort();
    /* Each request is an id, an instruction, a length and that much data. */
    for (const uint8_t *end = data + size;
         end - data >= 3 && end - data >= 3 + data[2] && data[2] <= PACKET_DATA_MAX;
         data += 3 + data[2]) {
        struct packet request = {false, data[0], data[1], data[2], {0}};
        memcpy(request.data, data + 3, request.count);
        chunk.count = bus.family->dialect->encode(&request, chunk.bytes);
        scanner_add(&bus.wire.received, chunk.bytes, chunk.count);
        servo_bus_receive(&bus);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct world worlds[2];
    serve(&worlds[0], &feetech_emulation, "so101", data, size);
    serve(&worlds[1], &dynamixel_emulation, "wx250", data, size);
    return 0;
}
