/* Any bytes as Modbus requests to the emulator, as a reply's values, and as a map's words. */
#include <stdlib.h>
#include <string.h>

#include "devices/modbus/map.h"
#include "emulator/modbus_server.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static enum answer answer_any(void *wire, struct exchange *exchange)
{
    (void)wire;
    if (exchange->count < 1 || exchange->count > SERVER_WORDS_MAX)
        abort();
    return (enum answer)(exchange->address % 2);
}

/* The wire's queue has no room, so replies are made and not sent. */
static void serve(const uint8_t *data, size_t size, size_t piece, bool tcp)
{
    static struct world world;
    struct wire wire = {.world = &world, .tcp = tcp};
    for (size_t at = 0; at < size;) {
        size_t taken =
            scanner_add(&wire.received, data + at, piece < size - at ? piece : size - at);
        if (!taken)
            abort();
        at += taken;
        modbus_serve(&wire, (struct modbus_server){.serve = answer_any});
    }
}

static void read_values(const uint8_t *data, size_t size)
{
    uint16_t reply[MAP_READ_MAX] = {0};
    memcpy(reply, data, size < sizeof reply ? size : sizeof reply);
    struct map_field field = {
        .type = (enum map_type)(data[0] % 6), .low_first = data[0] & 8, .offset = data[0] >> 4};
    if (field.type != MAP_FLOAT32 && !(fabs(map_value(&field, reply, 2)) <= 0x1p47))
        abort();

    struct map_words words = {0};
    for (size_t at = 0; at < size && words.count < MAP_WORDS_MAX; at += MAP_WORD_SIZE)
        memcpy(words.items[words.count++], data + at,
               size - at < MAP_WORD_SIZE ? size - at : MAP_WORD_SIZE - 1);
    map_fill(&words, &(struct map_values){.position = -1}, reply);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    serve(data + 1, size - 1, 8 + data[0], false);
    serve(data + 1, size - 1, 1 + data[0], true);
    read_values(data, size);
    return 0;
}
