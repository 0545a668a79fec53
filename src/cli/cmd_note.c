/* spillrig note: tags, text and what was really observed, kept beside a trial's log. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "cli/cli.h"
#include "log/log_reader.h"
#include "log/notes.h"
#include "settings/csv.h"
#include "study/compare/catalogue.h"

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

static bool attach_wave(json_t *observed, const char *log, struct error *error)
{
    static const struct csv_column columns[] = {{.name = "t"}, {.name = "wave_mm", .gaps = true}};
    double offset = 0;
    if (given.offset && !unit_parse(given.offset, UNIT_TIME, &offset, error))
        return FAIL(error, error->status, "--offset %s", error->text);
    struct csv_request request = {given.wave, columns, COUNT_OF(columns), WAVE_ROWS_MAX};
    struct measured measured = {json_array(), json_array(), offset, -INFINITY, -INFINITY};
    json_t *wave = json_pack("{s:o, s:o}", "t_s", measured.times, "wave_mm", measured.waves);
    bool saved = csv_read(&request, take_sample, &measured, error) &&
                 (isfinite(measured.peak) ||
                  FAIL(error, STATUS_BAD_INPUT, "%s: wave_mm has no values", given.wave)) &&
                 notes_save(log, NOTES_WAVE_FILE, wave, error);
    json_object_set_new(observed, "peak_wave_mm", json_finite(measured.peak));
    json_decref(wave);
    return saved;
}

static bool observe(json_t *observed, const char *log, struct error *error)
{
    double lost = 0, to_grams = 1;
    if (given.lost && !unit_parse(given.lost, UNIT_NONE, &lost, error)) {
        to_grams = 1e3;
        if (!unit_parse(given.lost, UNIT_MASS, &lost, error))
            return FAIL(error, error->status, "--lost %s", error->text);
    }
    if (lost < 0 || lost * to_grams > 1e6)
        return FAIL(error, STATUS_BAD_INPUT, "--lost takes grams, from 0 to a million.");
    if (given.spilled && given.dry)
        return FAIL(error, STATUS_BAD_INPUT, "Give --spilled or --dry, not both.");
    if (given.offset && !given.wave)
        return FAIL(error, STATUS_BAD_INPUT, "--offset is for a measured wave. Give --wave too.");
    if (given.lost)
        json_object_set_new(observed, "lost_g", json_real(lost * to_grams));
    if (given.spilled || given.dry)
        json_object_set_new(observed, "spilled", json_boolean(given.spilled));
    return !given.wave || attach_wave(observed, log, error);
}

static bool change_tags(json_t *notes, struct error *error)
{
    json_t *tags = json_object_get(notes, "tags");
    for (int i = 0; i < given.untag_count; i++)
        json_array_remove(tags, notes_find_tag(notes, given.untags[i]));
    for (const char **tag = given.tags; tag < given.tags + given.tag_count; tag++) {
        if (!**tag || strlen(*tag) > TAG_BYTES_MAX || strpbrk(*tag, " ,\t\r\n"))
            return FAIL(error, STATUS_BAD_INPUT,
                        "A tag is one word of up to %d bytes, with no comma.", TAG_BYTES_MAX);
        if (notes_find_tag(notes, *tag) < 0)
            json_array_append_new(tags, json_printable(*tag));
    }
    return true;
}

/* Joins words into one note. Pasted text keeps its lines, and its tabs become spaces. */
static void add_text(json_t *notes, const char *const *words, int count)
{
    char *text = NULL;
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
    free(text);
}

/* A lock on the log keeps two notes that are written at once from losing one. */
static bool save(const struct cli_options *options, const char *log, struct error *error)
{
    int lock = open(log, O_RDONLY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    json_t *notes = notes_load(log, NOTES_FILE, error);
    json_object_update_missing_new(notes,
                                   json_pack("{s:[], s:[], s:{}}", "tags", "notes", "observed"));
    json_t *before = json_deep_copy(notes);
    for (int i = 0; i < given.text_count; i++)
        add_text(notes, &given.texts[i], 1);
    add_text(notes, (const char *const *)options->arguments + 1, options->argument_count - 1);
    bool saved = notes && change_tags(notes, error) &&
                 observe(json_object_get(notes, "observed"), log, error) &&
                 (json_equal(notes, before) || notes_save(log, NOTES_FILE, notes, error));
    json_decref(before);
    json_decref(notes);
    close(lock);
    return saved;
}

static bool run(struct cli_options *options, struct error *error)
{
    char *path = trial_find(options->trials, options->arguments[0], error);
    json_t *summary = path ? log_peek_summary(path, error) : NULL;
    bool noted = summary && save(options, path, error) && notes_join(summary, path, error);
    if (noted && options->json) {
        cli_print_json(json_incref(summary));
    } else if (noted) {
        puts(json_text(summary, "id"));
        notes_print(stdout, summary);
    }
    json_decref(summary);
    free(path);
    return noted;
}

const struct cli_command note_command = {
    "note",
    "Attach tags, text and observations to a trial",
    .arguments = "TRIAL [TEXT...]",
    .help = "Attaches tags, text and what was really observed to a trial, and prints its notes. "
            "They are kept beside the log, which stays untouched.",
    .common = CLI_JSON | CLI_TRIALS,
    .options = CLI_OPTIONS(
        {"tag", "TAG", "Add a tag", .text = given.tags, .count = &given.tag_count,
         .most = ADDED_MAX},
        {"untag", "TAG", "Remove one", .text = given.untags, .count = &given.untag_count,
         .most = ADDED_MAX},
        {"text", "TEXT", "Add a line of text", .text = given.texts, .count = &given.text_count,
         .most = ADDED_MAX},
        {"spilled", NULL, "It really spilled, so it counts as failed", .flag = &given.spilled},
        {"dry", NULL, "It really did not", .flag = &given.dry},
        {"lost", "GRAMS", "How much liquid was lost", .text = &given.lost},
        {"wave", "FILE.csv", "A measured wave, with the columns t and wave_mm",
         .text = &given.wave},
        {"offset", "TIME", "When the arm first moves in that file (default 0)",
         .text = &given.offset}),
    .run = run,
};
