#include "devices/chain/packet.h"

#include <assert.h>

int dialect_baud_code(const struct dialect *dialect, int baud)
{
    for (int code = 0; dialect->bauds[code]; code++)
        if (dialect->bauds[code] == baud)
            return code;
    return -1;
}

uint32_t word_at(const uint8_t *bytes, size_t size)
{
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint32_t)bytes[i] << 8 * i;
    return value;
}

void word_put(uint8_t *bytes, size_t size, uint64_t value)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

void packet_append(struct packet *packet, size_t size, uint64_t value)
{
    assert(packet->count + size <= PACKET_DATA_MAX);
    word_put(packet->data + packet->count, size, value);
    packet->count += size;
}

struct packet packet_request(const struct dialect *dialect, enum instruction instruction, int id,
                             struct reg_span span)
{
    struct packet packet = {.id = (uint8_t)id, .code = (uint8_t)instruction};
    packet_append(&packet, dialect->word, span.address);
    if (instruction != INSTRUCTION_WRITE)
        packet_append(&packet, dialect->word, span.size);
    return packet;
}

bool packet_next(struct scanner *scanner, const struct dialect *dialect, struct expected expected,
                 struct packet *packet)
{
    /* A bad frame loses only its first byte: a good one may start anywhere inside it. */
    for (; scanner->start < scanner->end; scanner->start++, scanner->skipped++) {
        int length = dialect->match(scanner->bytes + scanner->start, scanner->end - scanner->start,
                                    expected, packet);
        if (length == MATCH_NONE)
            continue;
        scanner->start += (size_t)length;
        return length != MATCH_PARTIAL;
    }
    return false;
}
