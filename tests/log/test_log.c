/* The log's writer and reader, against every way in which a file comes to harm. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "log/log_reader.h"
#include "log/log_writer.h"
#include "log/topics.h"
#include "log/ulog.h"
#include "report/thinning.h"
#include "support/check.h"
#include "support/shell.h"

enum { ROWS = 12, ROWS_A_BLOCK = 3 };

struct row {
    double time;
    bool flag;
    float wave;
};

static const struct field fields[] = {FIELD("t_s", struct row, time),
                                      FIELD("flag", struct row, flag),
                                      FIELD("wave_mm", struct row, wave)};

static struct log_writer *create(const char *path, const char *settings, struct error *error)
{
    static const struct topic topic = {"signals", fields, COUNT_OF(fields)};
    return log_create(&(struct log_request){.path = path,
                                            .directory = scratch_path("folder"),
                                            .about = json_pack("{s:s}", "profile", "../a b;$(x)"),
                                            .settings = settings,
                                            .topics = &topic,
                                            .topic_count = 1,
                                            .offline = true},
                      error);
}

static int fill_and_finish(struct log_writer *writer, int rows)
{
    assert_non_null(writer);
    for (int i = 0; i < rows; i++) {
        log_write(writer, 0, i * 0.1, &(struct row){i * 0.1, i % 2, (float)i + 0.5F});
        if ((i + 1) % ROWS_A_BLOCK == 0)
            log_checkpoint(writer);
    }
    return log_finish(writer, json_pack("{s:s}", "verdict", "pass"));
}

static const char *small_log(const char *name, off_t *size)
{
    const char *path = scratch_path(name);
    assert_int_equal(fill_and_finish(create(path, "rate: 10\n", &(struct error){0}), ROWS), 0);
    struct stat status = {0};
    stat(path, &status);
    *size = status.st_size;
    return path;
}

struct reading {
    bool opened, sound, passed;
    int rows;
    struct error error;
};

/* Every row that is given out must be one that was written. */
static struct reading read_back(const char *path)
{
    struct reading reading = {0};
    struct log_reader *reader = log_open(path, &reading.error);
    if (!reader)
        return reading;
    const struct topic *topic = log_topic(reader, "signals");
    for (const unsigned char *row; (row = log_next_signals(reader)); reading.rows++)
        assert_near(topic_value(topic, 2, row), 10 * topic_value(topic, 0, row) + 0.5, 1e-9);
    json_t *summary = log_summary(reader);
    reading.opened = true;
    reading.passed = strcmp(json_text(summary, "verdict"), "pass") == 0;
    assert_true(reading.passed || strcmp(json_text(summary, "verdict"), "aborted") == 0);
    reading.sound = log_sound(reader, &reading.error);
    json_decref(summary);
    log_close(reader);
    return reading;
}

static void a_log_cut_at_any_length_keeps_its_whole_blocks(void **state)
{
    (void)state;
    off_t size = 0;
    const char *path = small_log("cut.ulg", &size);
    struct reading longer = read_back(path);
    assert_true(longer.passed && longer.rows == ROWS);
    while (size-- > 0) {
        assert_int_equal(truncate(path, size), 0);
        struct reading reading = read_back(path);
        assert_false(reading.passed);
        assert_true(reading.opened ? reading.sound : longer.rows == 0);
        assert_true(reading.rows == longer.rows || reading.rows == longer.rows - ROWS_A_BLOCK);
        json_t *peeked = log_peek_summary(path, &reading.error);
        assert_true(reading.opened == (peeked != NULL));
        json_decref(peeked);
        longer = reading;
    }
    assert_contains(longer.error.text, "cut short");
}

static void flip(int file, off_t byte, int bit)
{
    unsigned char value = 0;
    assert_int_equal(pread(file, &value, 1, byte), 1);
    value ^= (unsigned char)(1U << (unsigned)bit);
    assert_int_equal(pwrite(file, &value, 1, byte), 1);
}

static void no_flipped_bit_goes_unnoticed(void **state)
{
    (void)state;
    off_t size = 0;
    const char *path = small_log("flipped.ulg", &size);
    int file = open(path, O_RDWR);
    for (off_t byte = 0; byte < size; byte++) {
        flip(file, byte, (int)(byte % 8));
        struct reading reading = read_back(path);
        /* With its last checkpoint gone, a log cannot be told from one that was cut short. */
        bool in_last_checkpoint = byte >= size - (off_t)sizeof(struct checkpoint);
        if (in_last_checkpoint)
            assert_false(reading.passed);
        else
            assert_contains(reading.error.text, "fail their CRC");
        assert_true(!reading.opened || reading.rows >= ROWS - 2 * ROWS_A_BLOCK);
        flip(file, byte, (int)(byte % 8));
    }
    close(file);
}

static void worse_damage_costs_only_its_blocks(void **state)
{
    (void)state;
    const char *path = scratch_path("holed.ulg");
    fill_and_finish(create(path, "", &(struct error){0}), 300);
    int file = open(path, O_RDWR);
    const char zeros[512] = {0};
    assert_int_equal(pwrite(file, zeros, sizeof zeros, 4096), sizeof zeros);
    close(file);
    struct reading reading = read_back(path);
    assert_contains(reading.error.text, "fail their CRC");
    assert_true(!reading.sound && reading.passed);
    assert_between(reading.rows, 300 - 6 * ROWS_A_BLOCK, 300 - 4 * ROWS_A_BLOCK);
}

/* A power cut can leave a file longer than what was written to it. */
static void zeros_after_the_last_block_are_no_damage(void **state)
{
    (void)state;
    off_t size = 0;
    const char *path = small_log("zeros.ulg", &size);
    assert_true(truncate(path, size - 40) == 0 && truncate(path, size + 8192) == 0);
    struct reading reading = read_back(path);
    assert_true(reading.sound && !reading.passed && reading.rows == ROWS);
}

static void a_full_disk_leaves_a_valid_log(void **state)
{
    (void)state;
    struct rlimit usual = {0};
    getrlimit(RLIMIT_FSIZE, &usual);
    struct error error;
    const char *path = scratch_path("full.ulg"), *refused = scratch_path("refused.ulg");
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){2000, usual.rlim_max});
    int failure = fill_and_finish(create(path, "", &error), 300);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, usual.rlim_max});
    struct log_writer *none = create(refused, "", &error);
    setrlimit(RLIMIT_FSIZE, &usual);

    assert_int_equal(failure, EFBIG);
    struct reading reading = read_back(path);
    assert_true(reading.sound && reading.rows >= 30);
    assert_null(none);
    assert_contains(error.text, "cannot write the log");
    assert_int_not_equal(access(refused, F_OK), 0);
}

static void no_log_takes_the_place_of_another(void **state)
{
    (void)state;
    off_t size = 0;
    struct error error;
    const char *path = small_log("kept.ulg", &size);
    assert_null(create(path, "", &error));
    assert_contains(error.text, "no trial overwrites another");
    assert_int_equal(read_back(path).rows, ROWS);
    for (int i = 0; i < 50; i++)
        fill_and_finish(create(NULL, "", &error), 1);
    assert_string_equal(shell("ls $SCRATCH/folder | grep -c '^[-0-9]*-a-b-x.ulg$'").out, "50\n");
}

static void long_settings_and_attachments_come_back_whole(void **state)
{
    (void)state;
    enum { SIZE = 700001 };
    char *text = allocated(calloc(SIZE + 1, 1));
    for (size_t i = 0; i < SIZE; i++)
        text[i] = "a\xc2\xb5\xe2\x82\xac\n"[i % 7];
    struct error error;
    struct log_writer *writer = create(scratch_path("long.ulg"), text, &error);
    log_attach(writer, "start", json_pack("{s:s}", "text", "first"));
    log_attach(writer, "start", json_pack("{s:s}", "text", text));
    fill_and_finish(writer, 1);
    struct log_reader *reader = log_open(scratch_path("long.ulg"), &error);
    assert_succeeds(reader != NULL, error);
    assert_true(strcmp(log_settings(reader), text) == 0);
    assert_non_null(log_next_signals(reader));
    json_t *start = log_json(reader, "start");
    assert_true(strcmp(json_text(start, "text"), text) == 0);
    json_decref(start);
    log_close(reader);
    free(text);
}

static void a_log_lives_in_an_open_descriptor_too(void **state)
{
    (void)state;
    char path[32];
    struct error error;
    snprintf(path, sizeof path, "/dev/fd/%d", memfd_create("log", 0));
    fill_and_finish(create(path, "", &error), ROWS);
    assert_null(create(path, "", &error));
    struct log_reader *reader = log_open(path, &error);
    assert_succeeds(reader != NULL, error);
    size_t rows = 0;
    double *values = log_read_signals(reader, &rows);
    assert_true(rows == ROWS && values[2 * ROWS + 3] == 3.5);
    free(values);
    log_close(reader);
}

static void fields_are_found_by_name_whatever_their_order_and_type(void **state)
{
    (void)state;
    struct later {
        double wave, added;
        int flag;
    } later = {.added = 7};
    const struct field later_fields[] = {FIELD("wave_mm", struct later, wave),
                                         FIELD("added", struct later, added),
                                         FIELD("flag", struct later, flag)};
    struct field_copy copy = field_copy_plan(&(struct topic){"", fields, COUNT_OF(fields)},
                                             &(struct topic){"", later_fields, 3});
    field_copy(&copy, &(struct row){1, true, 2.5F}, &later);
    field_copy_free(&copy);
    assert_true(later.wave == 2.5 && later.added == 7 && later.flag == 1);
}

static void clear_fields(const struct topic *topic, void *value)
{
    for (const struct field *field = topic->fields; field < topic->fields + topic->count; field++)
        if (field->joint <= MAX_JOINTS)
            memset((char *)value + field->offset, 0, field_size(field->type));
}

static void assert_all_zero(const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (((const char *)bytes)[i])
            fail_msg("the member at byte %zu has no row in src/log/topics.c", i);
}

static void every_input_and_goal_is_logged(void **state)
{
    (void)state;
    struct record record = {0};
#if __has_builtin(__builtin_clear_padding)
#define FILL(member) (memset(&(member), 0xff, sizeof(member)), __builtin_clear_padding(&(member)))
    memset(&record.sensors, 0xff, sizeof record.sensors);
    for (int j = 0; j < MAX_JOINTS; j++)
        FILL(record.sensors.joints[j]);
    for (int device = 0; device < DEVICES; device++)
        FILL(record.sensors.buses[device]);
    FILL(record.goals);
    FILL(record.commands[0]);
#else
    skip();
#endif
    clear_fields(&input_topics[TOPIC_TICK], &record);
    clear_fields(&input_topics[TOPIC_IMU], &record.sensors.imu[0]);
    clear_fields(&input_topics[TOPIC_COMMAND], &record.commands[0]);
    record.sensors.imu_count = 0;
    record.commands[0].plan = NULL;
    assert_all_zero(&record.sensors, offsetof(struct sensors, imu[1]));
    assert_all_zero(&record.goals, sizeof record.goals);
    assert_all_zero(&record.commands[0], sizeof record.commands[0]);
}

static void thinning_keeps_every_peak_in_order(void **state)
{
    (void)state;
    const int lengths[] = {1, 2, 99, 100, 101, 5000, 12801};
    for (const int *length = lengths; length < lengths + COUNT_OF(lengths); length++) {
        struct thinning thinning;
        thinning_init(&thinning, 3, 100);
        int spike = *length * 2 / 3;
        for (int i = 0; i < *length; i++)
            thinning_add(&thinning, (double[]){i, i == spike ? 9 : sin(i), NAN});
        thinning_finish(&thinning);
        assert_true(*length <= 100 ? (int)thinning.count == *length : thinning.count <= 100);
        double peak_time = NAN, before = -1;
        for (const double *row = thinning.rows; row < thinning.rows + 3 * thinning.count;
             row += 3) {
            assert_true(row[0] > before && isnan(row[2]));
            assert_true(*length > 100 || row[1] == 9 || row[1] == sin(row[0]));
            peak_time = row[1] == 9 ? row[0] : peak_time;
            before = row[0];
        }
        assert_near(peak_time, spike, (double)thinning.span - 1);
        assert_true(before == *length - 1);
        thinning_free(&thinning);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_log_cut_at_any_length_keeps_its_whole_blocks),
        cmocka_unit_test(no_flipped_bit_goes_unnoticed),
        cmocka_unit_test(worse_damage_costs_only_its_blocks),
        cmocka_unit_test(zeros_after_the_last_block_are_no_damage),
        cmocka_unit_test(a_full_disk_leaves_a_valid_log),
        cmocka_unit_test(no_log_takes_the_place_of_another),
        cmocka_unit_test(long_settings_and_attachments_come_back_whole),
        cmocka_unit_test(a_log_lives_in_an_open_descriptor_too),
        cmocka_unit_test(fields_are_found_by_name_whatever_their_order_and_type),
        cmocka_unit_test(every_input_and_goal_is_logged),
        cmocka_unit_test(thinning_keeps_every_peak_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
