/* The two servo protocols against their makers' example frames, and under abuse. */
#include <string.h>

#include "devices/dynamixel/protocol.h"
#include "devices/feetech/protocol.h"
#include "math/random.h"
#include "support/check.h"
#include "support/hex.h"

struct vector {
    bool reply;
    uint8_t id, code;
    const char *data, *frame;
};

/* From Feetech's protocol manual; the last six are worked out by its rules. */
static const struct vector feetech_vectors[] = {
    {false, 1, 0x01, "", "FF FF 01 02 01 FB"},
    {true, 1, 0, "", "FF FF 01 02 00 FC"},
    {false, 1, 0x02, "38 02", "FF FF 01 04 02 38 02 BE"},
    {true, 1, 0, "18 05", "FF FF 01 04 00 18 05 DD"},
    {false, 1, 0x03, "2A 00 08 00 00 E8 03", "FF FF 01 09 03 2A 00 08 00 00 E8 03 D5"},
    {false, 0xFE, 0x83,
     "2A 06 01 00 08 00 00 E8 03 02 00 08 00 00 E8 03 03 00 08 00 00 E8 03 04 00 08 00 00 E8 03",
     "FF FF FE 20 83 2A 06 01 00 08 00 00 E8 03 02 00 08 00 00 E8 03 03 00 08 00 00 E8 03 04 00 08 "
     "00 00 E8 03 58"},
    {false, 0xFE, 0x82, "38 08 01 02", "FF FF FE 06 82 38 08 01 02 36"},
    {true, 1, 0, "00 08 00 00 00 00 79 1E", "FF FF 01 0A 00 00 08 00 00 00 00 79 1E 55"},
    {true, 2, 0, "FF 07 00 00 00 00 77 23", "FF FF 02 0A 00 FF 07 00 00 00 00 77 23 53"},
    {false, 1, 0x02, "03 02", "FF FF 01 04 02 03 02 F3"},
    {true, 1, 0, "09 03", "FF FF 01 04 00 09 03 EE"},
    {false, 1, 0x03, "28 01", "FF FF 01 04 03 28 01 CE"},
    {false, 1, 0x03, "1F 64 08", "FF FF 01 05 03 1F 64 08 6B"},
    {true, 2, 0x20, "00 08", "FF FF 02 04 20 00 08 D1"},
    {true, 1, 0, "F4 07", "FF FF 01 04 00 F4 07 FF"},
};

/* From ROBOTIS's e-Manual; the last four are worked out by its rules. */
static const struct vector dynamixel_vectors[] = {
    {false, 1, 0x01, "", "FF FF FD 00 01 03 00 01 19 4E"},
    {true, 1, 0, "06 04 26", "FF FF FD 00 01 07 00 55 00 06 04 26 65 5D"},
    {false, 1, 0x02, "84 00 04 00", "FF FF FD 00 01 07 00 02 84 00 04 00 1D 15"},
    {true, 1, 0, "A6 00 00 00", "FF FF FD 00 01 08 00 55 00 A6 00 00 00 8C C0"},
    {false, 1, 0x03, "74 00 00 02 00 00", "FF FF FD 00 01 09 00 03 74 00 00 02 00 00 CA 89"},
    {true, 1, 0, "", "FF FF FD 00 01 04 00 55 00 A1 0C"},
    {false, 1, 0x08, "", "FF FF FD 00 01 03 00 08 2F 4E"},
    {false, 0xFE, 0x82, "84 00 04 00 01 02", "FF FF FD 00 FE 09 00 82 84 00 04 00 01 02 CE FA"},
    {true, 2, 0, "1F 08 00 00", "FF FF FD 00 02 08 00 55 00 1F 08 00 00 BA BE"},
    {false, 0xFE, 0x83, "74 00 04 00 01 96 00 00 00 02 AA 00 00 00",
     "FF FF FD 00 FE 11 00 83 74 00 04 00 01 96 00 00 00 02 AA 00 00 00 82 87"},
    {false, 0xFE, 0x8A, "84 00 04 00 03 07 04",
     "FF FF FD 00 FE 0A 00 8A 84 00 04 00 03 07 04 20 F2"},
    {true, 1, 0, "FF FF FD FF FF FF 00 08 00 00",
     "FF FF FD 00 01 0F 00 55 00 FF FF FD FD FF FF FF 00 08 00 00 49 F0"},
    {false, 1, 0x03, "74 00 FF FF FD FF", "FF FF FD 00 01 0A 00 03 74 00 FF FF FD FD FF 23 E5"},
    {true, 1, 0x80, "00 08 00 00", "FF FF FD 00 01 08 00 55 80 00 08 00 00 1F 84"},
    {false, 1, 0x03, "62 00 05", "FF FF FD 00 01 06 00 03 62 00 05 68 E4"},
};

static const struct dialect *const dialects[] = {&feetech_dialect, &dynamixel_dialect};

static size_t from_hex(const char *text, uint8_t *bytes)
{
    struct bytes parsed = hex(text);
    memcpy(bytes, parsed.data, parsed.count);
    return parsed.count;
}

static void assert_same(const struct packet *a, const struct packet *b)
{
    assert_int_equal(a->id, b->id);
    assert_int_equal(a->code, b->code);
    assert_int_equal(a->count, b->count);
    assert_memory_equal(a->data, b->data, sizeof a->data);
}

static void assert_encodes(const struct dialect *dialect, const struct packet *packet,
                           const char *text)
{
    uint8_t frame[FRAME_MAX], expected[FRAME_MAX];
    size_t length = from_hex(text, expected);
    assert_int_equal(dialect->encode(packet, frame), length);
    assert_memory_equal(frame, expected, length);
}

static void check_vectors(const struct dialect *dialect, const struct vector *vectors, size_t count)
{
    for (const struct vector *vector = vectors; vector < vectors + count; vector++) {
        struct packet packet = {vector->reply, vector->id, vector->code, 0, {0}}, got;
        packet.count = from_hex(vector->data, packet.data);
        assert_encodes(dialect, &packet, vector->frame);

        uint8_t frame[FRAME_MAX];
        size_t length = from_hex(vector->frame, frame);
        struct expected expected = {vector->reply, packet.count};
        for (size_t cut = 1; cut < length; cut++)
            assert_int_equal(dialect->match(frame, cut, expected, &got), MATCH_PARTIAL);
        assert_int_equal(dialect->match(frame, length, expected, &got), length);
        assert_same(&got, &packet);

        for (size_t bit = 0; bit < 8 * length; bit++) {
            frame[bit / 8] ^= (uint8_t)(1 << bit % 8);
            assert_int_not_equal(dialect->match(frame, length, expected, &got), length);
            frame[bit / 8] ^= (uint8_t)(1 << bit % 8);
        }
    }
}

static void feetech_frames_match_byte_for_byte(void **state)
{
    (void)state;
    check_vectors(&feetech_dialect, feetech_vectors, COUNT_OF(feetech_vectors));
}

static void dynamixel_frames_match_byte_for_byte(void **state)
{
    (void)state;
    assert_int_equal(dxl_crc((const uint8_t *)"123456789", 9), 0xFEE8);
    check_vectors(&dynamixel_dialect, dynamixel_vectors, COUNT_OF(dynamixel_vectors));
}

/* The emulator shares the names of the registers, so only the makers' frames can check them. */
static void requests_name_the_makers_registers(void **state)
{
    (void)state;
    const struct dialect *sts = &feetech_dialect, *dxl = &dynamixel_dialect;
    struct packet packet =
        packet_request(sts, INSTRUCTION_READ, 1, (struct reg_span){STS_POSITION, 2});
    assert_encodes(sts, &packet, "FF FF 01 04 02 38 02 BE");
    packet = packet_request(sts, INSTRUCTION_READ, 1, (struct reg_span){STS_MODEL, 2});
    assert_encodes(sts, &packet, "FF FF 01 04 02 03 02 F3");
    packet = packet_request(sts, INSTRUCTION_WRITE, 1, (struct reg_span){STS_TORQUE, 1});
    packet_append(&packet, 1, 1);
    assert_encodes(sts, &packet, "FF FF 01 04 03 28 01 CE");
    packet = packet_request(sts, INSTRUCTION_WRITE, 1, (struct reg_span){STS_GOAL, 6});
    packet_append(&packet, STS_SPEED_CAP - STS_GOAL, 2048);
    packet_append(&packet, 2, 1000);
    assert_encodes(sts, &packet, "FF FF 01 09 03 2A 00 08 00 00 E8 03 D5");
    const uint8_t feedback[] = {0x00, 0x08, 0, 0, 0, 0, 0x79, 0x1E};
    assert_int_equal(feedback[STS_VOLTAGE - STS_POSITION], 121);
    assert_int_equal(feedback[STS_TEMPERATURE - STS_POSITION], 30);

    packet = packet_request(dxl, INSTRUCTION_READ, 1, (struct reg_span){DXL_POSITION, 4});
    assert_encodes(dxl, &packet, "FF FF FD 00 01 07 00 02 84 00 04 00 1D 15");
    packet = packet_request(dxl, INSTRUCTION_WRITE, 1, (struct reg_span){DXL_GOAL, 4});
    packet_append(&packet, 4, 512);
    assert_encodes(dxl, &packet, "FF FF FD 00 01 09 00 03 74 00 00 02 00 00 CA 89");
    packet = packet_request(dxl, INSTRUCTION_WRITE, 1, (struct reg_span){DXL_WATCHDOG, 1});
    packet_append(&packet, 1, (uint32_t)lround(0.1 / DXL_WATCHDOG_UNIT));
    assert_encodes(dxl, &packet, "FF FF FD 00 01 06 00 03 62 00 05 68 E4");
}

static void a_fast_sync_read_is_answered_in_one_frame(void **state)
{
    (void)state;
    uint8_t frame[FRAME_MAX], again[FRAME_MAX];
    size_t length = from_hex("FF FF FD 00 FE 19 00 55 00 03 A6 00 00 00 84 08 00 07 1F 08 00 00 16 "
                             "CA 00 04 FF 03 00 00 D1 9E",
                             frame);
    const struct packet parts[] = {
        {true, 3, 0, 4, {0xA6}}, {true, 7, 0, 4, {0x1F, 0x08}}, {true, 4, 0, 4, {0xFF, 0x03}}};
    assert_int_equal(dxl_encode_shared(parts, 3, again), length);
    assert_memory_equal(again, frame, length);
}

static void report_07_an_offset_of_2048_cannot_be_encoded(void **state)
{
    (void)state;
    uint32_t raw = 0;
    assert_true(sts_unsigned(-100, STS_SIGN_OFFSET, &raw));
    struct packet packet =
        packet_request(&feetech_dialect, INSTRUCTION_WRITE, 1, (struct reg_span){STS_OFFSET, 2});
    packet_append(&packet, 2, raw);
    assert_encodes(&feetech_dialect, &packet, "FF FF 01 05 03 1F 64 08 6B");
    for (int value = -2047; value <= 2047; value++) {
        assert_true(sts_unsigned(value, STS_SIGN_OFFSET, &raw));
        assert_int_equal(sts_signed(raw, STS_SIGN_OFFSET), value);
    }
    assert_false(sts_unsigned(2048, STS_SIGN_OFFSET, &raw));
    assert_false(sts_unsigned(-2048, STS_SIGN_OFFSET, &raw));
}

/* Mostly the bytes that headers are made of. */
static uint8_t awkward_byte(struct random *random)
{
    static const uint8_t likely[] = {0xFF, 0xFF, 0xFF, 0xFD, 0xFD, 0x00, 0x55};
    uint64_t bits = random_bits(random);
    return bits % 8 < COUNT_OF(likely) ? likely[bits % 8] : (uint8_t)(bits >> 8);
}

static struct packet awkward_reply(struct random *random, size_t count)
{
    struct packet packet = {true, (uint8_t)(random_bits(random) % 253), 0, count, {0}};
    for (size_t i = 0; i < count; i++)
        packet.data[i] = awkward_byte(random);
    return packet;
}

/* Garbage, half a frame, a frame with a bad byte, or nothing. */
static size_t damage(const struct dialect *dialect, struct random *random, size_t size,
                     uint8_t *bytes)
{
    struct packet victim = awkward_reply(random, size);
    size_t length = dialect->encode(&victim, bytes), place = random_bits(random) % length;
    switch (random_bits(random) % 4) {
    case 0:
        for (size_t i = 0; i < place; i++)
            bytes[i] = awkward_byte(random);
        return place;
    case 1:
        return place;
    case 2:
        bytes[place] ^= (uint8_t)(1 + random_bits(random) % 255);
        return length;
    default:
        return 0;
    }
}

/* Feeds the bytes in random pieces. Gives the last packet found, and how many there were. */
static int parse(const struct dialect *dialect, struct random *random, const uint8_t *bytes,
                 size_t count, size_t size, struct packet *last)
{
    struct scanner scanner = {0};
    int found = 0;
    for (size_t fed = 0; fed < count;) {
        fed += scanner_add(&scanner, bytes + fed, 1 + random_bits(random) % (count - fed));
        for (struct packet packet;
             packet_next(&scanner, dialect, (struct expected){true, size}, &packet); found++)
            *last = packet;
    }
    return found;
}

static void any_packet_survives_any_split(void **state)
{
    (void)state;
    struct random random = random_seeded(1, 0);
    for (size_t round = 0; round < 4000; round++) {
        const struct dialect *dialect = dialects[round % 2];
        size_t size = round / 2 % (PACKET_DATA_MAX + 1), length = 0;
        struct packet sent = awkward_reply(&random, size), got = {0};
        uint8_t bytes[3 * FRAME_MAX];
        for (int copy = 0; copy < 3; copy++)
            length += dialect->encode(&sent, bytes + length);
        assert_int_equal(parse(dialect, &random, bytes, length, size, &got), 3);
        assert_same(&got, &sent);
    }
}

/* Gives how often the good frame that follows damage was not the last one found. */
static int frames_lost(const struct dialect *dialect, int rounds)
{
    struct random random = random_seeded(2, 0);
    int lost = 0;
    for (int round = 0; round < rounds; round++) {
        size_t size = (size_t)round % 28;
        uint8_t bytes[2 * FRAME_MAX];
        struct packet sent = awkward_reply(&random, size), got = {0};
        size_t length = damage(dialect, &random, size, bytes);
        length += dialect->encode(&sent, bytes + length);
        int found = parse(dialect, &random, bytes, length, size, &got);
        if (found && got.id == sent.id && memcmp(got.data, sent.data, sizeof got.data) == 0)
            continue;
        assert_true(found > 0); /* only a false frame with a right sum may cost a good one */
        lost++;
    }
    return lost;
}

static void the_next_good_frame_is_found_after_damage(void **state)
{
    (void)state;
    const int rounds = 20000;
    assert_in_range(frames_lost(&feetech_dialect, rounds), 0, rounds / 256);
    assert_in_range(frames_lost(&dynamixel_dialect, rounds), 0, rounds / 256);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(feetech_frames_match_byte_for_byte),
        cmocka_unit_test(dynamixel_frames_match_byte_for_byte),
        cmocka_unit_test(requests_name_the_makers_registers),
        cmocka_unit_test(a_fast_sync_read_is_answered_in_one_frame),
        cmocka_unit_test(report_07_an_offset_of_2048_cannot_be_encoded),
        cmocka_unit_test(any_packet_survives_any_split),
        cmocka_unit_test(the_next_good_frame_is_found_after_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
