/* The table of keys, told to people. */
#include <assert.h>

#include "settings/experiment.h"
#include "settings/settings.h"
#include "settings/table/members.h"

enum { TABLES_MAX = 128, CHOICES_SHOWN = 32 };

struct listing {
    FILE *out;
    const char *word;  /* NULL for the page */
    const char *title; /* of the section, until it is printed */
    size_t rows;
    /* The page gives a record's members once, however many keys have them. */
    struct {
        const struct key *keys;
        struct key_name name;
    } tables[TABLES_MAX];
    size_t table_count;
};

static void print_range(FILE *out, const struct key *key)
{
    const char *symbol = key->unit == UNIT_ANGLE ? "angle" : unit_symbol(key->unit);
    if (key->type == KEY_INTEGER)
        fputs(key_is_bounded(key) ? "integer, " : "integer", out);
    if (key_is_bounded(key))
        fprintf(out, "%s to %s", unit_rounded(key->least, key->unit).text,
                unit_rounded(key->most, key->unit).text);
    else if (key->type == KEY_NUMBER)
        fputs(*symbol ? symbol : "number", out);
    if (key->word || key->is_range)
        fprintf(out, ", or %s", key->is_range ? "LOW..HIGH" : key->word);
}

static void print_values(FILE *out, const struct key *key)
{
    if (key->at.shape == SHAPE_VECTOR)
        fprintf(out, "%s%zu of: ", key->is_place ? "a place's name, or " : "", key->at.count);
    else if (key_is_per_joint(key))
        fputs(key->at.shape == SHAPE_EACH ? "for all or each joint: " : "for each joint: ", out);
    else if (key->at.shape != SHAPE_ONE)
        fprintf(out, "up to %zu of: ", key->at.count);

    char name[NAME_SIZE];
    if (key->keys) {
        fputs(key->tagged ? "one key" : "keys", out);
        for (size_t i = 0; lookup_name(key, i, name, sizeof name); i++)
            fprintf(out, "%s%s", i ? ", " : ", a file, or ", name);
    } else if (key_choice(key, 0)) {
        for (size_t i = 0; i <= CHOICES_SHOWN && key_choice(key, i); i++)
            fprintf(out, "%s%s", i ? ", " : "", i < CHOICES_SHOWN ? key_choice(key, i) : "...");
    } else if (key->type == KEY_NUMBER || key->type == KEY_INTEGER) {
        print_range(out, key);
    } else {
        fputs(key->type == KEY_FLAG ? "true, false" : key->is_path ? "path" : "text", out);
    }
}

static void print_row(struct listing *listing, const struct key *key, const char *name,
                      const char *same_as)
{
    FILE *out = listing->out;
    const char *help = key->help ? key->help : "";
    const char *preset = key->preset ? key->preset : key->required ? "required" : "";
    if (listing->word && !strcasestr(name, listing->word) && !strcasestr(help, listing->word))
        return;
    if (listing->title && listing->word)
        fprintf(out, "%s%s\n", listing->rows ? "\n" : "", listing->title);
    else if (listing->title)
        fprintf(out, "\n## %s\n\n| Key | Values | Default | Meaning |\n|---|---|---|---|\n",
                listing->title);
    listing->title = NULL;
    listing->rows++;
    fprintf(out, listing->word ? "  %s: " : "| `%s` | ", name);
    print_values(out, key);
    if (same_as)
        fprintf(out, ", as in `%s`", same_as);
    if (listing->word)
        fprintf(out, "%s%s\n      %s\n",
                key->preset ? "; default "
                : *preset   ? "; "
                            : "",
                preset, help);
    else
        fprintf(out, " | %s | %s |\n", preset, help);
}

/* The name under which these members were first listed, or NULL if that is now. */
static const char *first_listing(struct listing *listing, const struct key *keys, const char *name)
{
    for (size_t i = 0; i < listing->table_count; i++)
        if (listing->tables[i].keys == keys)
            return listing->tables[i].name.text;
    assert(listing->table_count < TABLES_MAX);
    listing->tables[listing->table_count].keys = keys;
    listing->tables[listing->table_count++].name = key_name("", name);
    return NULL;
}

static void list_keys(struct listing *listing, const struct key *keys, const char *outer)
{
    for (const struct key *key = keys; key->name; key++) {
        const struct key_name name = key_name(outer, key->name);
        const char *same_as = key->keys ? first_listing(listing, key->keys, name.text) : NULL;
        const char *item = key->named ? "NAME" : key->at.shape == SHAPE_ONE ? "" : "N";
        print_row(listing, key, name.text, same_as);
        if (key->keys && !same_as)
            list_keys(listing, key->keys + key->named, key_name(name.text, item).text);
    }
}

static bool list_sections(struct listing *listing)
{
    for (const struct key_section *const *section = settings_sections; *section; section++) {
        listing->title = (*section)->title;
        list_keys(listing, (*section)->keys, "");
    }
    listing->title = "Pendulum experiment";
    list_keys(listing, experiment_keys, "");
    return listing->rows > 0;
}

void reference_page(FILE *out)
{
    fputs(
        "# Reference: every key\n\n"
        "`spillrig keys --markdown` writes this page from the table of keys. "
        "[Settings](settings.md) explains\nthe files. A key with no default is zero, empty or "
        "unused until it is given. `N` is an item's\nnumber, from 1. A rig may change the defaults "
        "given here: `spillrig keys --rig so101` prints its\nvalues.\n",
        out);
    list_sections(&(struct listing){.out = out});
    fputs("\n## Units\n\nA bare number is in the first unit of its row, but an angle other than 0 "
          "must name one.\n\n| Quantity | Units |\n|---|---|\n",
          out);
    for (enum unit unit = UNIT_LENGTH; unit < UNITS; unit++)
        fprintf(out, "| %s | %s |\n", strchr(unit_noun(unit), ' ') + 1, unit_list(unit).text);
}

bool reference_search(FILE *out, const char *word)
{
    return list_sections(&(struct listing){.out = out, .word = word});
}
