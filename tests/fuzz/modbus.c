/* Any bytes as Modbus requests to the emulator, as a reply's values, and as a map's words. */
#include <stdlib.h>
#include <string.h>

#include "devices/modbus/map.h"
#include "emulator/modbus_codec.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void serve(const uint8_t *data, size_t size, size_t piece, bool tcp)
{
    struct scanner scanner = {.rule = tcp ? tcp_request_length : rtu_request_length};
    for (size_t at = 0; at < size;) {
        size_t taken = scanner_add(&scanner, data + at, piece < size - at ? piece : size - at);
        if (!taken)
            abort();
        at += taken;
        struct exchange exchange;
        uint8_t reply[CODEC_FRAME_MAX];
        for (struct frame frame; scanner_next(&scanner, &frame);)
            if (exchange_decode(&frame, tcp, &exchange))
                exchange_encode(&exchange, (enum answer)(piece % 2), &frame, tcp, reply);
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
