#include "settings/teach.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"
#include "settings/settings.h"

enum { FILE_SIZE_MAX = 1 << 20 };

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define ROUNDING 1e-4 /* m */

static const char new_file[] =
    "# From \"spillrig teach\". Give it to a profile by --with.\nplaces:\n";

static bool read_places(const char *path, struct places *places, struct error *error)
{
    AUTO_FREE struct settings *settings = allocated(malloc(sizeof *settings));
    if (!settings_load(settings, &(struct settings_sources){.with = {path}, .with_count = 1},
                       error))
        return false;
    *places = settings->places;
    settings_free(settings);
    return true;
}

static const struct named_place *find(const struct places *places, const char *name)
{
    for (size_t i = 0; i < places->count; i++)
        if (strcasecmp(places->items[i].name, name) == 0)
            return &places->items[i];
    return NULL;
}

/* The text with the place's line replaced, or added at the end with the indent of the last. */
static char *edited(const char *text, const char *name, struct vec3 at)
{
    const char *line = text, *end = text;
    int indent = 2;
    for (; *line; line = end) {
        end = line + strcspn(line, "\n");
        end += *end != '\0';
        int spaces = (int)strspn(line, " ");
        indent = spaces > 0 && strchr(LETTERS, line[spaces]) ? spaces : indent;
        if (spaces > 0 && strncasecmp(line + spaces, name, strlen(name)) == 0 &&
            line[spaces + strlen(name)] == ':')
            break;
    }
    return file_format("%.*s%s%*s%s: [%.4f, %.4f, %.4f]\n%s", (int)(line - text), text,
                       line > text && line[-1] != '\n' ? "\n" : "", indent, "", name, at.x, at.y,
                       at.z, end);
}

/* The edit is made on a copy, which replaces the file only if it reads back as it should. */
static bool replace(const char *path, const char *text, const char *name, struct vec3 at,
                    size_t count, struct error *error)
{
    AUTO_FREE char *wanted = file_format("%s.new", path),
                   *copy = file_save(wanted, NULL, text, error);
    if (!copy)
        return false;
    struct places places = {0};
    const struct named_place *place =
        read_places(copy, &places, error) ? find(&places, name) : NULL;
    bool good =
        (place && places.count == count && vec3_length(vec3_sub(place->at, at)) < ROUNDING) ||
        FAIL(error, STATUS_BAD_INPUT,
             "%s cannot take it: `places` must come last, with one on each line, and have "
             "room. Add \"%s: [%.4f, %.4f, %.4f]\" by hand, or name a new file.",
             path, name, at.x, at.y, at.z);
    good =
        good && (rename(copy, path) == 0 ||
                 FAIL(error, STATUS_BAD_INPUT, "%s cannot be written: %s.", path, strerror(errno)));
    if (!good)
        unlink(copy);
    return good;
}

bool teach_place(const char *path, char *name, struct vec3 at, struct error *error)
{
    struct places places = {0};
    bool exists = access(path, F_OK) == 0;
    if (exists && !read_places(path, &places, error))
        return false;
    for (int number = 1; !*name; number++) {
        snprintf(name, NAME_SIZE, "place%d", number);
        if (find(&places, name))
            *name = '\0';
    }
    if (!strchr(LETTERS, *name) || name[strspn(name, LETTERS "0123456789_-")])
        return FAIL(error, STATUS_BAD_INPUT,
                    "\"%s\" cannot name a place. Begin with a letter, and go on with letters, "
                    "digits, _ and -.",
                    name);
    size_t size = 0;
    AUTO_FREE char *before = exists ? file_read(path, FILE_SIZE_MAX, &size, error) : NULL;
    if (exists && !before)
        return false;
    AUTO_FREE char *text = edited(size > 0 ? before : new_file, name, at);
    return replace(path, text, name, at, places.count + !find(&places, name), error);
}
