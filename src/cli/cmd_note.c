/* spillrig note: tags, text and what was really observed, kept beside a trial's log. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "cli/cli.h"
#include "log/notes.h"
#include "settings/csv.h"
#include "study/compare/catalogue.h"

enum { KEY_TAG = 256, KEY_UNTAG, KEY_TEXT, KEY_SPILLED, KEY_DRY, KEY_LOST, KEY_WAVE, KEY_OFFSET };
enum { TAG_BYTES_MAX = 64, WAVE_ROWS_MAX = 1000000 };

struct own {
    json_t *tags, *untags, *texts, *observed;
    const char *wave;
    double offset; /* s; NaN unless given */
};

static double quantity(struct argp_state *state, const char *option, const char *text,
                       enum unit unit)
{
    struct error error;
    double value = 0;
    if (!unit_parse(text, unit, &value, &error))
        argp_error(state, "%s %s", option, error.text);
    return value;
}

static void take_lost(struct own *own, const char *text, struct argp_state *state)
{
    double grams = 0;
    if (!unit_parse(text, UNIT_NONE, &grams, &(struct error){0}))
        grams = 1e3 * quantity(state, "--lost", text, UNIT_MASS);
    if (grams < 0 || grams > 1e6)
        argp_error(state, "--lost takes grams, from 0 to a million");
    json_object_set_new(own->observed, "lost_g", json_real(grams));
}

/* Pasted text keeps its lines, and its tabs become spaces. */
static void add_text(json_t *texts, char *text)
{
    char *kept = text;
    for (const char *next = text; *next; next++)
        if (*next != '\r')
            *kept++ = (char)(*next == '\t' ? ' ' : *next);
    *kept = '\0';
    if (text[strspn(text, " \n")])
        json_array_append_new(texts, json_printable(text));
}

static void take(void *context, int key, char *value, struct argp_state *state)
{
    struct own *own = context;
    if (key == KEY_TAG && (!*value || strlen(value) > TAG_BYTES_MAX || strpbrk(value, " ,\t\r\n")))
        argp_error(state, "a tag is one word of up to %d bytes, with no comma", TAG_BYTES_MAX);
    else if (key == KEY_TAG || key == KEY_UNTAG)
        json_array_append_new(key == KEY_TAG ? own->tags : own->untags, json_printable(value));
    else if (key == KEY_TEXT)
        add_text(own->texts, value);
    else if (key == KEY_SPILLED || key == KEY_DRY)
        json_object_set_new(own->observed, "spilled", json_boolean(key == KEY_SPILLED));
    else if (key == KEY_LOST)
        take_lost(own, value, state);
    else if (key == KEY_WAVE)
        own->wave = value;
    else
        own->offset = quantity(state, "--offset", value, UNIT_TIME);
}

static const struct argp_option own_options[] = {
    {"tag", KEY_TAG, "TAG", 0, "Add a tag", 0},
    {"untag", KEY_UNTAG, "TAG", 0, "Remove one", 0},
    {"text", KEY_TEXT, "TEXT", 0, "Add a line of text", 0},
    {"spilled", KEY_SPILLED, NULL, 0, "It really spilled", 0},
    {"dry", KEY_DRY, NULL, 0, "It really did not", 0},
    {"lost", KEY_LOST, "GRAMS", 0, "How much liquid was lost", 0},
    {"wave", KEY_WAVE, "FILE.csv", 0, "A measured wave, with the columns t and wave_mm", 0},
    {"offset", KEY_OFFSET, "TIME", 0, "When the arm first moves in that file (default 0)", 0},
    {0},
};

static const struct cli_syntax syntax = {
    .arguments = "TRIAL [TEXT...]",
    .help = "Attaches tags, text and what was really observed to a trial, and prints its notes. "
            "They are kept beside the log, which stays untouched.",
    .least = 1,
    .most = INT_MAX,
    .common = CLI_JSON | CLI_TRIALS,
    .options = own_options,
    .take = take,
};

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
    measured->peak = greater(row[1], measured->peak);
    json_array_append_new(measured->times, json_finite(row[0] - measured->offset));
    json_array_append_new(measured->waves, json_finite(row[1]));
    return true;
}

static bool attach_wave(struct own *own, const char *log, struct error *error)
{
    static const struct csv_column columns[] = {
        {.name = "t|time|t_s|time_s|time (s)"},
        {.name = "wave_mm|wave mm|wave (mm)", .gaps = true}};
    struct csv_request request = {own->wave, columns, COUNT_OF(columns), WAVE_ROWS_MAX};
    struct measured measured = {json_array(), json_array(), isnan(own->offset) ? 0 : own->offset,
                                -INFINITY, -INFINITY};
    json_t *wave = json_pack("{s:o, s:o}", "t_s", measured.times, "wave_mm", measured.waves);
    bool saved = csv_read(&request, take_sample, &measured, error) &&
                 (isfinite(measured.peak) ||
                  FAIL(error, STATUS_BAD_INPUT, "%s: wave_mm has no values", own->wave)) &&
                 notes_save(log, NOTES_WAVE_FILE, wave, error);
    json_object_set_new(own->observed, "peak_wave_mm", json_finite(measured.peak));
    json_decref(wave);
    return saved;
}

static void apply(const struct own *own, json_t *notes)
{
    json_object_update_missing_new(notes,
                                   json_pack("{s:[], s:[], s:{}}", "tags", "notes", "observed"));
    json_t *tags = json_object_get(notes, "tags");
    for (size_t i = 0; i < json_array_size(own->untags); i++)
        json_array_remove(tags, notes_find_tag(notes, json_item_text(own->untags, i)));
    for (size_t i = 0; i < json_array_size(own->tags); i++)
        if (notes_find_tag(notes, json_item_text(own->tags, i)) < 0)
            json_array_append(tags, json_array_get(own->tags, i));
    json_array_extend(json_object_get(notes, "notes"), own->texts);
    json_object_update(json_object_get(notes, "observed"), own->observed);
}

/* A lock on the log keeps two notes that are written at once from losing one. */
static bool save(struct own *own, const char *log, struct error *error)
{
    if (!own->wave && !isnan(own->offset))
        return FAIL(error, STATUS_BAD_INPUT, "--offset is for a measured wave. Give --wave too.");
    if (!own->wave && json_array_size(own->tags) + json_array_size(own->untags) +
                              json_array_size(own->texts) + json_object_size(own->observed) ==
                          0)
        return true;
    int lock = open(log, O_RDONLY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    json_t *notes = notes_load(log, NOTES_FILE, error);
    bool saved = notes && (!own->wave || attach_wave(own, log, error));
    if (saved) {
        apply(own, notes);
        saved = notes_save(log, NOTES_FILE, notes, error);
    }
    json_decref(notes);
    close(lock);
    return saved;
}

static void take_words(struct own *own, char **words, int count)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = allocated(open_memstream(&text, &size));
    for (int i = 0; i < count; i++)
        fprintf(out, i > 0 ? " %s" : "%s", words[i]);
    fclose(out);
    add_text(own->texts, text);
    free(text);
}

static int run(int argc, char **argv)
{
    struct own own = {json_array(), json_array(), json_array(), json_object(), NULL, NAN};
    struct cli_options options = cli_parse(&syntax, argc, argv, &own);
    take_words(&own, options.arguments + 1, options.argument_count - 1);
    struct error error;
    char *path = trial_find(options.trials, options.arguments[0], &error);
    json_t *summary = path ? trial_summary(path, &error) : NULL;
    bool noted = summary && save(&own, path, &error) && notes_join(summary, path, &error);
    if (noted && options.json) {
        cli_print_json(json_incref(summary));
    } else if (noted) {
        puts(json_text(summary, "id"));
        notes_print(stdout, summary);
    }
    json_t *held[] = {own.tags, own.untags, own.texts, own.observed, summary};
    for (size_t i = 0; i < COUNT_OF(held); i++)
        json_decref(held[i]);
    free(path);
    return noted ? STATUS_PASS : cli_fail(&options, &error);
}

const struct cli_command note_command = {"note", "Attach tags, text and observations to a trial",
                                         run};
