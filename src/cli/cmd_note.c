/* spillrig note: tags, text and what was really observed, kept beside a trial's log. */
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/units.h"
#include "cli/command.h"
#include "log/log_reader.h"
#include "log/notes.h"
#include "settings/csv.h"

enum { TAG_BYTES_MAX = 64, ADDED_MAX = 64, WAVE_ROWS_MAX = 1000000 };

static struct {
    const char *tags[ADDED_MAX], *untags[ADDED_MAX], *texts[ADDED_MAX];
    int tag_count, untag_count, text_count;
    bool spilled, dry;
    const char *lost, *wave, *offset;
} given;

struct measured {
    json_t *times, *waves;
    double offset, latest, peak;
};

static bool take_sample(void *context, const double *row, struct error *error)
{
    struct measured *measured = context;
    if (row[0] <= measured->latest)
        return FAIL(error, STATUS_BAD_INPUT, "t is %g, after %g. Times must rise from row to row.",
                    row[0], measured->latest);
    measured->latest = row[0];
    if (isnan(row[1]))
        return true;
    const double wave_mm = 1e3 * row[1];
    measured->peak = greater(wave_mm, measured->peak);
    json_array_append_new(measured->times, json_finite(row[0] - measured->offset));
    json_array_append_new(measured->waves, json_finite(wave_mm));
    return true;
}

/* Gives its peak, mm. */
static double attach_wave(const char *log)
{
    static const struct csv_column columns[] = {{.name = "t"}, {.name = "wave_mm", .gaps = true}};
    struct measured measured = {json_array(), json_array(), 0, -INFINITY, -INFINITY};
    json_auto_t *wave = json_pack("{s:o, s:o}", "t_s", measured.times, "wave_mm", measured.waves);
    REQUIRE(!given.offset || unit_parse(given.offset, UNIT_TIME, &measured.offset, &cli.error),
            "--offset %s", cli.error.text);
    struct csv_request request = {given.wave, columns, COUNT_OF(columns), WAVE_ROWS_MAX};
    check(csv_read(&request, take_sample, &measured, &cli.error));
    REQUIRE(isfinite(measured.peak), "%s: wave_mm has no values", given.wave);
    check(notes_save(log, NOTES_WAVE_FILE, wave, &cli.error));
    return measured.peak;
}

static void observe(json_t *observed, const char *log)
{
    double grams = 0;
    if (given.lost && !unit_parse(given.lost, UNIT_NONE, &grams, &cli.error)) {
        REQUIRE(unit_parse(given.lost, UNIT_MASS, &grams, &cli.error), "--lost %s", cli.error.text);
        grams *= 1e3;
    }
    REQUIRE(grams >= 0 && grams <= 1e6, "--lost takes grams, from 0 to a million.");
    REQUIRE(!given.spilled || !given.dry, "Give --spilled or --dry, not both.");
    REQUIRE(!given.offset || given.wave, "--offset is for a measured wave. Give --wave too.");
    if (given.lost)
        json_object_set_new(observed, "lost_g", json_real(grams));
    if (given.spilled || given.dry)
        json_object_set_new(observed, "spilled", json_boolean(given.spilled));
    if (given.wave)
        json_object_set_new(observed, "peak_wave_mm", json_real(attach_wave(log)));
}

static void change_tags(json_t *notes)
{
    for (int i = 0; i < given.untag_count; i++)
        json_array_remove(json_object_get(notes, "tags"), notes_find_tag(notes, given.untags[i]));
    for (const char **tag = given.tags; tag < given.tags + given.tag_count; tag++) {
        REQUIRE(**tag && strlen(*tag) <= TAG_BYTES_MAX && !strpbrk(*tag, " ,\t\r\n"),
                "A tag is one word of up to %d bytes, with no comma.", TAG_BYTES_MAX);
        if (notes_find_tag(notes, *tag) < 0)
            json_append_to(notes, "tags", json_printable(*tag));
    }
}

/* Joins words into one note. Pasted text keeps its lines, and its tabs become spaces. */
static void add_text(json_t *notes, const char *const *words, int count)
{
    AUTO_FREE char *text = NULL;
    FILE *out = allocated(open_memstream(&text, &(size_t){0}));
    for (int i = 0; i < count; i++) {
        fputs(i > 0 ? " " : "", out);
        for (const char *next = words[i]; *next; next++)
            if (*next != '\r')
                fputc(*next == '\t' ? ' ' : *next, out);
    }
    fclose(out);
    if (text[strspn(text, " \n")])
        json_array_append_new(json_object_get(notes, "notes"), json_printable(text));
}

static void run(void)
{
    const char *log = log_of(cli.arguments[0]);
    json_t *summary = log_peek_summary(log, &cli.error);
    check(summary);
    const int lock = open(log, O_RDONLY | O_CLOEXEC);
    flock(lock, LOCK_EX); /* keeps two notes that are written at once from losing one */
    json_auto_t *notes = notes_load(log, NOTES_FILE, &cli.error);
    check(notes);
    json_object_update_missing_new(notes,
                                   json_pack("{s:[], s:[], s:{}}", "tags", "notes", "observed"));
    json_auto_t *before = json_deep_copy(notes);
    for (int i = 0; i < given.text_count; i++)
        add_text(notes, &given.texts[i], 1);
    add_text(notes, (const char *const *)cli.arguments + 1, cli.argument_count - 1);
    change_tags(notes);
    observe(json_object_get(notes, "observed"), log);
    check(json_equal(notes, before) || notes_save(log, NOTES_FILE, notes, &cli.error));
    close(lock);
    check(notes_join(summary, log, &cli.error));
    say("%s\n", json_text(summary, "id"));
    notes_print(cli.text, summary);
    add_result(summary);
}

const struct cli_command note_command = {
    "note",
    "Attach tags, text and observations to a trial",
    .arguments = "TRIAL [TEXT...]",
    .help = "Attaches tags, text and what was really observed to a trial, and prints its notes. "
            "They are kept beside the log, which stays untouched.",
    .common = CLI_JSON | CLI_TRIALS,
    .options = CLI_OPTIONS(
        {"tag", "TAG", "Add a tag", CLI_LIST(given.tags, given.tag_count)},
        {"untag", "TAG", "Remove one", CLI_LIST(given.untags, given.untag_count)},
        {"text", "TEXT", "Add a line of text", CLI_LIST(given.texts, given.text_count)},
        {"spilled", NULL, "It really spilled, so it counts as failed", .flag = &given.spilled},
        {"dry", NULL, "It really did not", .flag = &given.dry},
        {"lost", "GRAMS", "How much liquid was lost", .text = &given.lost},
        {"wave", "FILE.csv", "A measured wave, with the columns t and wave_mm",
         .text = &given.wave},
        {"offset", "TIME", "When the arm first moves in that file (default 0)",
         .text = &given.offset}),
    .run = run,
};
