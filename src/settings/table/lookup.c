#include "settings/table/members.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/scalar.h"
#include "base/suggest.h"

/* Keys that users bring from elsewhere, and what to do instead. */
static const char *const misplaced[][2] = {
    {"rig", "Choose the rig with --rig, or start a rig file from another with \"base\"."},
    {"seed", "Choose it with --seed."},
    {"model", "If this is a pendulum experiment, run it with \"spillrig model\"."},
    {"strategy", "If this is an arm's profile, run it with \"spillrig sim\"."},
    {"<<", "YAML's merge key is not read. Use an alias for the whole value, or \"base\"."},
};

const struct key *lookup_key(const struct key *keys, const char *name, bool *is_group)
{
    size_t length = strlen(name);
    *is_group = false;
    for (const struct key *key = keys; key->name; key++) {
        if (key->name[0] != name[0] || strncmp(key->name, name, length) != 0)
            continue;
        if (!key->name[length])
            return key;
        *is_group |= key->name[length] == '.';
    }
    return NULL;
}

static const char *last_word(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

bool lookup_refuse_key(const struct key *keys, const char *name, const struct node *node,
                       struct error *error)
{
    struct suggestion suggestion = {.typed = last_word(name)};
    size_t group = suggestion.typed - name;
    for (const struct key *key = keys; key->name; key++)
        if (strncmp(key->name, name, group) == 0)
            suggestion_offer(&suggestion, key->name + group, strcspn(key->name + group, "."));
    /* The right word in the wrong place, as when a line is indented wrongly. */
    for (const struct key *key = keys; key->name && suggestion.distance != 1; key++) {
        const struct key *inner = key->stock ? lookup_key(key->keys, name, &(bool){false}) : NULL;
        if (inner || strcmp(last_word(key->name), suggestion.typed) == 0) {
            snprintf(suggestion.nearest, sizeof suggestion.nearest, "%s",
                     key_name(key->name, inner ? name : "").text);
            break;
        }
    }
    const struct key_name shown = node_path(node);
    const char *remedy = suggestion_text(&suggestion);
    if (strchr(suggestion.typed, ':'))
        remedy = "Put a space after the colon.";
    else if (strspn(suggestion.typed, "0123456789"))
        remedy = "If this is the end of a number, write it with a decimal point.";
    for (size_t i = 0; i < COUNT_OF(misplaced); i++)
        if (strcmp(shown.text, misplaced[i][0]) == 0)
            remedy = misplaced[i][1];
    error_set(error, STATUS_BAD_INPUT, "%.120s is not a key. %s", shown.text, remedy);
    return place_error(node->name_place, error);
}

const struct embedded_file *lookup_name(const struct key *key, size_t index, char *name,
                                        size_t size)
{
    const char *folder = key->folder ? key->folder : "";
    for (const struct embedded_file *row = key->folder ? embedded_files : key->stock;
         row && row->path; row++) {
        const char *rest = row->path + strnlen(row->path, strlen(folder));
        if (strncmp(row->path, folder, strlen(folder)) != 0 || strchr(rest, '/') ||
            (key->folder && !strstr(rest, ".yaml")) || index-- > 0)
            continue;
        file_stem(rest, name, size);
        return row;
    }
    return NULL;
}

char *lookup_file(const struct key *key, const char *name, const char *from, struct error *error)
{
    char *path = file_beside(from, name), known[NAME_SIZE];
    if (strncmp(path, SHIPPED, strlen(SHIPPED)) == 0 || access(path, F_OK) == 0 || errno != ENOENT)
        return path;
    struct suggestion suggestion = {.typed = basename(name)};
    for (size_t i = 0; lookup_name(key, i, known, sizeof known); i++)
        suggestion_offer(&suggestion, known, strlen(known));
    error_set(error, STATUS_BAD_INPUT, "There is no file %.200s%s%s", path,
              *suggestion.listed ? ", and nothing built in has that name. " : ".",
              suggestion_text(&suggestion));
    free(path);
    return NULL;
}
