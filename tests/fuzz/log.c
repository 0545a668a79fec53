/* Any bytes as a trial's log, through all that reads one. tests/log has seeds. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "log/arm_reader.h"
#include "log/export.h"
#include "log/outcome.h"
#include "log/ulog.h"
#include "report/report.h"
#include "report/study.h"
#include "study/compare/catalogue.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Makes every checkpoint right, so that changes get past the CRC to the parser behind it. */
static void seal(unsigned char *bytes, size_t size)
{
    size_t from = 0;
    for (size_t at = ULOG_HEADER_SIZE; at + sizeof(struct checkpoint) <= size;
         at += ULOG_FRAME_SIZE + (bytes[at] | (size_t)bytes[at + 1] << 8)) {
        if (memcmp(bytes + at, CHECKPOINT_OPENING, CHECKPOINT_OPENING_SIZE) != 0)
            continue;
        struct checkpoint *mark = (struct checkpoint *)(bytes + at);
        mark->from = from;
        mark->at = at;
        mark->crc =
            (uint32_t)crc32_z(0, bytes + from, at + offsetof(struct checkpoint, crc) - from);
        from = at + sizeof *mark;
    }
}

static void read_records(const char *path, FILE *out)
{
    static struct record record;
    struct error error;
    struct arm_reader reader;
    if (!arm_reader_open(&reader, path, &error))
        return;
    while (arm_reader_next(&reader, &record))
        if (record.sensors.imu_count > IMU_SAMPLES_MAX)
            abort();
    json_t *summary = log_summary(reader.log);
    outcome_print(out, summary);
    json_decref(summary);
    arm_reader_close(&reader, &error);
}

static void present(const char *path, FILE *out)
{
    struct error error;
    json_t *summary = trial_summary(path, &error);
    if (!summary)
        return;
    json_t *trials = json_pack("[O, o]", summary, summary);
    struct comparison comparison = {trials, .tolerances = (const char *[]){"1%"}, 1};
    if (compare_trials(&comparison, &error))
        comparison_print(out, &comparison);
    comparison_free(&comparison);
    json_array_remove(trials, 1);
    report_write(trials, 4, "/dev/null", &error);
    json_decref(trials);
    struct log_reader *reader = log_open(path, &error);
    if (reader)
        export_csv(reader, &(struct export_request){"signals", NULL, 1, false}, "/dev/null",
                   &(long){0}, &error);
    log_close(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { UNUSED_BYTE = 8 }; /* of the header's timestamp */
    unsigned char *bytes = memcpy(allocated(malloc(size + 1)), data, size);
    if (size > UNUSED_BYTE && bytes[UNUSED_BYTE] % 2 == 0)
        seal(bytes, size);
    int file = memfd_create("log", 0);
    if (write(file, bytes, size) != (ssize_t)size)
        abort();
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    FILE *out = allocated(fopen("/dev/null", "w"));
    read_records(path, out);
    present(path, out);
    fclose(out);
    close(file);
    free(bytes);
    return 0;
}
