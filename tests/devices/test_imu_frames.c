/* The streaming IMUs' wire formats against published captures, and the timing of their samples. */
#include <stdlib.h>
#include <string.h>

#include "control/estimate/attitude.h"
#include "devices/hipnuc/protocol.h"
#include "devices/stream/stream.h"
#include "devices/witmotion/protocol.h"
#include "math/random.h"
#include "math/rotation.h"
#include "support/check.h"
#include "support/hex.h"

static struct wit_frame wit(const char *text)
{
    struct bytes bytes = hex(text);
    assert_int_equal(wit_frame_length(bytes.data, bytes.count), WIT_FRAME_SIZE);
    struct wit_frame frame = wit_frame_decode(bytes.data);
    uint8_t again[WIT_FRAME_SIZE];
    wit_frame_encode(&frame, again);
    assert_memory_equal(again, bytes.data, sizeof again);
    return frame;
}

static struct vec3 wit_vector(const char *text, double step)
{
    struct wit_frame frame = wit(text);
    return vec3_scale((struct vec3){frame.words[0], frame.words[1], frame.words[2]}, step);
}

static bool wit_completes(struct decoder *decoder, struct wit_frame frame, bool after_loss)
{
    uint8_t bytes[WIT_FRAME_SIZE];
    wit_frame_encode(&frame, bytes);
    return witmotion_stream.decode(decoder, &(struct frame){bytes, sizeof bytes, after_loss});
}

static struct imu_sample wit_sample(const char *accel, const char *gyro)
{
    struct decoder decoder = {0};
    assert_false(wit_completes(&decoder, wit(accel), false));
    assert_true(wit_completes(&decoder, wit(gyro), false));
    return decoder.sample;
}

#define VEC(...) ((struct vec3){__VA_ARGS__})

static void witmotion_capture_of_a_tilted_unit(void **state)
{
    (void)state;
    struct wit_frame time = wit("55 50 00 00 00 00 05 28 95 01 68");
    assert_int_equal(time.words[2], 40 << 8 | 5);
    assert_int_equal(time.words[3], 405);
    struct imu_sample sample =
        wit_sample("55 51 0C 00 93 02 6D 08 B7 07 7A", "55 52 00 00 00 00 00 00 B7 07 65");
    assert_vec3_near(vec3_scale(sample.accel, 1 / GRAVITY), VEC(0.0059, 0.3218, 1.0532), 1e-4);
    assert_vec3_near(sample.gyro, VEC(0, 0, 0), 0);
    struct vec3 angles = wit_vector("55 53 04 0C E1 FF 6F F2 CC 46 0B", 180.0 / 32768);
    assert_vec3_near(angles, VEC(16.897, -0.170, -19.078), 1e-3);
    assert_vec3_near(wit_vector("55 54 AC F9 3B 0B 86 E7 00 00 01", 1), VEC(-1620, 2875, -6266), 0);
    assert_int_equal(wit("55 55 ED 0F A3 0A 57 08 FB 06 B3").type, 0x55);
    struct wit_frame q = wit("55 59 23 83 84 ED 5F 03 F1 14 2C");
    struct mat3 attitude = rotation_from_quaternion(
        (struct quaternion){q.words[0], q.words[1], q.words[2], q.words[3]});
    assert_vec3_near(vec3_scale(rotation_to_rpy(attitude), 1 / DEGREE), angles, 0.1);
}

static void witmotion_capture_of_a_level_unit(void **state)
{
    (void)state;
    struct imu_sample sample =
        wit_sample("55 51 F9 FF 07 00 FE 07 09 0A BD", "55 52 00 00 00 00 00 00 01 00 A8");
    assert_vec3_near(vec3_scale(sample.accel, 1 / GRAVITY), VEC(-0.0034, 0.0034, 0.9990), 1e-4);
    assert_vec3_near(wit_vector("55 53 28 00 1E 00 66 1A 08 47 BD", 180.0 / 32768),
                     VEC(0.220, 0.165, 37.123), 1e-3);
    assert_vec3_near(wit_vector("55 54 EC 0F F3 12 72 EA 00 00 05", 1), VEC(4076, 4851, -5518), 0);
    sample = wit_sample("55 51 F9 FF 07 00 FE 07 09 0A BD", "55 52 10 00 F0 FF 00 40 00 00 E6");
    assert_vec3_near(vec3_scale(sample.gyro, 1 / DEGREE), VEC(0.977, -0.977, 1000), 1e-3);
}

static void witmotion_false_header_in_a_payload(void **state)
{
    (void)state;
    struct bytes trap = hex("55 51 00 00 00 00 00 00 55 5F 5A 55 5F 07 00 00 00 00 00 00 00 BB");
    for (size_t lost = 0; lost < WIT_FRAME_SIZE; lost++) {
        struct scanner scanner = {0};
        scanner_add(&scanner, trap.data + lost, trap.count - lost);
        struct frame frame;
        assert_true(scanner_next(&scanner, wit_frame_length, &frame));
        if (!lost)
            assert_true(scanner_next(&scanner, wit_frame_length, &frame));
        assert_memory_equal(frame.bytes, trap.data + WIT_FRAME_SIZE, WIT_FRAME_SIZE);
        assert_false(scanner_next(&scanner, wit_frame_length, &frame));
    }
}

static void witmotion_commands(void **state)
{
    (void)state;
    const struct {
        int address, value;
        const char *bytes;
    } commands[] = {
        {WIT_KEY, WIT_UNLOCK, "FF AA 69 88 B5"},
        {WIT_SAVE, 0, "FF AA 00 00 00"},
        {WIT_SAVE, WIT_REBOOT, "FF AA 00 FF 00"},
        {WIT_CONTENT, WIT_ACCEL_AND_GYRO, "FF AA 02 06 00"},
        {WIT_RATE, wit_code_for(WIT_RATE, 200), "FF AA 03 0B 00"},
        {WIT_RATE, wit_code_for(WIT_RATE, 100), "FF AA 03 09 00"},
        {WIT_BAUD, wit_code_for(WIT_BAUD, 115200), "FF AA 04 06 00"},
        {WIT_BAUD, wit_code_for(WIT_BAUD, 9600), "FF AA 04 02 00"},
        {WIT_BANDWIDTH, (int)wit_bandwidth_for(200), "FF AA 1F 02 00"},
        {WIT_READ, WIT_VERSION, "FF AA 27 2E 00"},
        {WIT_STILL_ZEROING, 1, "FF AA 63 01 00"},
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        uint8_t bytes[WIT_COMMAND_SIZE];
        wit_command_encode((uint8_t)commands[i].address, (uint16_t)commands[i].value, bytes);
        assert_memory_equal(bytes, hex(commands[i].bytes).data, sizeof bytes);
    }
}

static const struct {
    const char *bytes;
    uint32_t time;
    struct vec3 accel, gyro, euler;
    double q[4];
} hi91_captures[] = {
    {"5A A5 4C 00 14 BB 91 08 15 23 09 A2 C4 47 08 15 1C 00 CC E8 61 BE 9A 35 56 3E 65 EA 72 3F "
     "31 D0 7C BD 75 DD C5 BB 6B D7 24 BC 89 88 FC 40 01 00 6A 41 AB 2A 70 C2 96 D4 50 41 ED 03 "
     "43 41 41 F4 F4 C2 CC CA F8 BE 73 6A 19 BE F0 00 1C 3D 8D 37 5C 3F",
     1840392,
     {-0.2206, 0.2092, 0.9489},
     {-0.0617, -0.0060, -0.0101},
     {13.052, 12.189, -122.477},
     {-0.4859, -0.1498, 0.0381, 0.8602}},
    {"5A A5 4C 00 6C 51 91 00 A0 3B 01 A8 02 97 BD BB 04 00 9C A0 65 3E A2 26 45 3F 5C E7 30 3F "
     "E2 D4 5A C2 E5 9D A0 C1 EB 23 EE C2 78 77 99 41 AB AA D1 C1 AB 2A 0A C2 8D E1 42 42 8F 1D "
     "A8 C1 1E 0C 36 C2 E6 E5 5A 3F C1 94 9E 3E B8 C0 9E BE BE DF 8D BE",
     310205,
     {0.2242, 0.7701, 0.6910},
     {-54.708, -20.077, -119.070},
     {48.720, -21.014, -45.512},
     {0.8551, 0.3097, -0.3101, -0.2771}},
    {"5A A5 4C 00 D1 87 91 08 18 20 05 00 00 00 AB 49 00 00 B7 2B FB 3B BA 29 D0 BE 5A 5B 6A 3F "
     "A6 C1 02 C0 57 67 E6 3D 7A AD 11 BC 78 7E B7 C1 0C F9 D9 C1 CC 95 5B C2 20 AB 1F BF C1 A6 "
     "BF C1 C6 88 70 BF 8F 6A 7A 3F 19 8E 54 BE FD 66 6D BB 13 CF E1 BB",
     18859,
     {0.0077, -0.4066, 0.9155},
     {-2.043, 0.113, -0.009},
     {-0.624, -23.956, -0.940},
     {0.9782, -0.2076, -0.0036, -0.0069}},
};

static void hipnuc_captures(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(hi91_captures); i++) {
        struct bytes bytes = hex(hi91_captures[i].bytes);
        assert_int_equal(hipnuc_frame_length(bytes.data, bytes.count), HI91_FRAME_SIZE);
        struct hi91 p;
        assert_true(hi91_decode(bytes.data, bytes.count, &p));
        assert_int_equal(p.time, hi91_captures[i].time);
        assert_vec3_near(VEC(p.euler[0], p.euler[1], p.euler[2]), hi91_captures[i].euler, 1e-3);
        for (int k = 0; k < 4; k++)
            assert_near(p.quaternion[k], hi91_captures[i].q[k], 1e-4);
        assert_true(i > 0 || (p.temperature == 35 && fabs(p.pressure - 100676.07) < 0.01));
        uint8_t again[HI91_FRAME_SIZE];
        hi91_encode(&p, again);
        assert_memory_equal(again, bytes.data, sizeof again);

        struct decoder decoder = {0};
        assert_true(hipnuc_stream.decode(&decoder, &(struct frame){again, sizeof again, 0}));
        assert_vec3_near(vec3_scale(decoder.sample.accel, 1 / GRAVITY), hi91_captures[i].accel,
                         1e-4);
        assert_vec3_near(vec3_scale(decoder.sample.gyro, 1 / DEGREE), hi91_captures[i].gyro, 1e-3);
    }
}

static void hipnuc_clock_wraps_and_restarts(void **state)
{
    (void)state;
    const uint32_t times[] = {UINT32_MAX - 1, 0, 4, 1, 3};
    const double steps[] = {0, 0.002, 0.004, 0.001, 0.002};
    struct decoder decoder = {0};
    uint8_t bytes[HI91_FRAME_SIZE];
    struct frame frame = {bytes, sizeof bytes, 0};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        double before = decoder.sample.time;
        hi91_encode(&(struct hi91){.time = times[i]}, bytes);
        assert_true(hipnuc_stream.decode(&decoder, &frame));
        assert_true(i == 0 || fabs(decoder.sample.time - before - steps[i]) < 1e-9);
    }
    hi91_encode(&(struct hi91){.gyro = {0, NAN, 0}}, bytes);
    assert_false(hipnuc_stream.decode(&decoder, &frame));
}

/* Sample number n, which both its accelerometer and its gyro carry. */
static size_t numbered(const struct stream_family *family, int n, uint8_t *out)
{
    if (family == &hipnuc_stream) {
        hi91_encode(&(struct hi91){.time = 2U * n, .accel = {(float)n}, .gyro = {(float)n}}, out);
        return HI91_FRAME_SIZE;
    }
    wit_frame_encode(&(struct wit_frame){WIT_ACCEL, {(int16_t)n, 0x5155, 0x5555}}, out);
    wit_frame_encode(&(struct wit_frame){WIT_GYRO, {(int16_t)n, 0x5255}}, out + WIT_FRAME_SIZE);
    return 2 * WIT_FRAME_SIZE;
}

/* Damages every third sample, or puts garbage before it. True if the sample is still whole. */
static bool spoil(int n, uint8_t *bytes, size_t *count, struct random *random)
{
    size_t at = random_bits(random) % *count, garbage = 1 + random_bits(random) % 30;
    if (n % 9 == 3) {
        bytes[at] ^= (uint8_t)(1 << random_bits(random) % 8);
    } else if (n % 9 == 6) {
        *count = at;
    } else if (n % 9 == 0) {
        memmove(bytes + garbage, bytes, *count);
        for (size_t i = 0; i < garbage; i++)
            bytes[i] = (uint8_t)random_bits(random);
        memcpy(bytes, "\x5A\xA5\xF0\x01\x55", garbage < 5 ? garbage : 5); /* a long false frame */
        *count += garbage;
    }
    return n % 9 != 3 && n % 9 != 6;
}

/* Gives how many whole samples did not come out as soon as their last byte went in. */
static int missed_of_3000(const struct stream_family *family, double accel_step, double gyro_step)
{
    struct random random = random_seeded(7, 0);
    struct scanner scanner = {0};
    struct decoder decoder = {0};
    int missed = 0;
    for (int n = 1; n <= 3000; n++) {
        uint8_t bytes[128];
        size_t count = numbered(family, n, bytes);
        bool whole = spoil(n, bytes, &count, &random), seen = false;
        for (size_t at = 0; at < count;) {
            at += scanner_add(&scanner, bytes + at, 1 + random_bits(&random) % (count - at));
            for (struct frame frame; scanner_next(&scanner, family->rule, &frame);)
                if (family->decode(&decoder, &frame) && whole) {
                    assert_near(decoder.sample.accel.x / accel_step, n, 1e-3);
                    assert_near(decoder.sample.gyro.x / gyro_step, n, 1e-3);
                    seen = true;
                }
        }
        missed += whole && !seen;
    }
    return missed;
}

static void any_split_garbage_and_corruption(void **state)
{
    (void)state;
    assert_int_equal(missed_of_3000(&hipnuc_stream, GRAVITY, DEGREE), 0);
    /*
     * Each of the 1000 spoilt samples lays bare up to four false headers. One in 256 passes the
     * 8-bit sum, and may take the next frame's start with it.
     */
    assert_below(missed_of_3000(&witmotion_stream, WIT_ACCEL_STEP, WIT_GYRO_STEP),
                 1000 * 4 / 256.0);
}

static void witmotion_never_pairs_across_a_loss(void **state)
{
    (void)state;
    struct decoder decoder = {0};
    struct wit_frame accel = {.type = WIT_ACCEL}, gyro = {.type = WIT_GYRO};
    wit_completes(&decoder, accel, false);
    assert_false(wit_completes(&decoder, gyro, true));
    wit_completes(&decoder, accel, false);
    assert_true(wit_completes(&decoder, gyro, false));
    assert_false(wit_completes(&decoder, gyro, false));
    assert_int_equal(decoder.ticks, 4);
}

/* 200 Hz from a clock 0.2 % slow, in bursts every 16 ms as through an FTDI adapter. */
static void report_6_times_are_even_though_usb_delivers_in_bursts(void **state)
{
    (void)state;
    const double period = 0.005, true_period = 1.002 * period;
    struct sample_clock clock = {.drift = witmotion_stream.drift};
    double last = 0;
    for (int burst = 1, n = 0; burst < 4000; burst++) {
        struct imu_sample samples[8];
        int count = 0, first = n;
        while (n * true_period <= 0.016 * burst)
            samples[count++].time = n++ * period;
        sample_clock_stamp(&clock, samples, count, 100 + 0.016 * burst);
        for (int i = 0; i < count; i++) {
            if (burst > 20) {
                assert_near(samples[i].time - last, period, 1e-3);
                assert_near(samples[i].time, 100 + (first + i) * true_period, 2.5e-3);
            }
            last = samples[i].time;
        }
    }
}

static void a_slow_device_or_a_lost_cycle_leaves_no_lasting_lag(void **state)
{
    (void)state;
    struct sample_clock slow = {.drift = 0.01}, lossy = slow;
    for (int n = 0; n < 1000; n++) {
        struct imu_sample a = {.time = 0.005 * n}, b = a;
        double arrived = 0.005 * (n < 500 ? n : n + 4);
        sample_clock_stamp(&slow, &a, 1, 0.00525 * n);
        sample_clock_stamp(&lossy, &b, 1, arrived);
        assert_near(a.time, 0.00525 * n, 0.005);
        if (n >= 510)
            assert_near(b.time, arrived, 1e-3);
    }
}

static void a_sample_after_a_silence_is_not_taken_for_old(void **state)
{
    (void)state;
    struct sample_clock clock = {.drift = 0.01};
    struct imu_sample samples[] = {{.time = 0}, {.time = 0.005}};
    sample_clock_stamp(&clock, &samples[0], 1, 10);
    sample_clock_stamp(&clock, &samples[1], 1, 10.5);
    assert_near(samples[1].time, 10.5, 1e-9);
}

/* With the tilted unit's captured frames, over and over: 1.1 g, and a gyro of exactly zero. */
static void report_15_constant_input_does_not_make_the_attitude_diverge(void **state)
{
    (void)state;
    struct imu_sample sample =
        wit_sample("55 51 0C 00 93 02 6D 08 B7 07 7A", "55 52 00 00 00 00 00 00 B7 07 65");
    struct attitude attitude = {0};
    attitude_start(&attitude, MAT3_IDENTITY, &sample, true);
    for (int i = 1; i <= 100000; i++) {
        sample.time = 0.005 * i;
        attitude_advance(&attitude, &sample, STILLNESS_UNKNOWN);
        attitude_correct_alone(&attitude);
    }
    /* The unit's own fusion gave 16.897 deg of roll. */
    assert_near(vec3_angle(attitude.rotation.z, VEC3_UP) / DEGREE, 16.897, 0.2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(witmotion_capture_of_a_tilted_unit),
        cmocka_unit_test(witmotion_capture_of_a_level_unit),
        cmocka_unit_test(witmotion_false_header_in_a_payload),
        cmocka_unit_test(witmotion_commands),
        cmocka_unit_test(witmotion_never_pairs_across_a_loss),
        cmocka_unit_test(hipnuc_captures),
        cmocka_unit_test(hipnuc_clock_wraps_and_restarts),
        cmocka_unit_test(any_split_garbage_and_corruption),
        cmocka_unit_test(report_6_times_are_even_though_usb_delivers_in_bursts),
        cmocka_unit_test(report_15_constant_input_does_not_make_the_attitude_diverge),
        cmocka_unit_test(a_slow_device_or_a_lost_cycle_leaves_no_lasting_lag),
        cmocka_unit_test(a_sample_after_a_silence_is_not_taken_for_old),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
