#include "support/fuzz_dialect.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static void check_packet(const struct dialect *dialect, struct expected expected,
                         const struct packet *packet)
{
    struct packet again;
    if (packet->count > expected.most)
        abort();
    uint8_t frame[FRAME_MAX];
    size_t length = dialect->encode(packet, frame);
    if (dialect->match(frame, length, expected, &again) != (int)length ||
        again.count != packet->count || memcmp(again.data, packet->data, again.count) != 0)
        abort();
}

/* A digest of every packet found. */
static uLong parse(const struct dialect *dialect, struct expected expected, const uint8_t *bytes,
                   size_t count, size_t piece)
{
    struct scanner scanner = {0};
    uLong digest = 0;
    for (size_t fed = 0; fed < count;) {
        fed += scanner_add(&scanner, bytes + fed, piece < count - fed ? piece : count - fed);
        for (struct packet packet; packet_next(&scanner, dialect, expected, &packet);) {
            check_packet(dialect, expected, &packet);
            digest = crc32(digest + packet.id, packet.data, (uInt)packet.count);
        }
    }
    return digest;
}

void fuzz_dialect(const struct dialect *dialect, const uint8_t *data, size_t size)
{
    if (size < 2)
        return;
    struct expected expected = {data[0] & 1, data[1]};
    size_t piece = 1 + data[0] / 2;
    if (parse(dialect, expected, data + 2, size - 2, piece) !=
        parse(dialect, expected, data + 2, size - 2, size))
        abort();

    /* Chance seldom makes a checksum, so the bytes are also sent as a packet's data. */
    struct packet packet = {expected.reply, data[1] % BROADCAST_ID, 3, 0, {0}};
    packet.count = size - 2 < PACKET_DATA_MAX ? size - 2 : PACKET_DATA_MAX;
    memcpy(packet.data, data + 2, packet.count);
    check_packet(dialect, (struct expected){expected.reply, packet.count}, &packet);
}
