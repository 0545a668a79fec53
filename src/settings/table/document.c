#include "settings/table/document.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "base/files.h"
#include "base/text.h"

enum { BLOCK_BYTES = 8192 };
enum { FEW = 8 }; /* members of a mapping, which are quicker to go through than to index */

struct anchor {
    const char *name;
    const struct node *node;
    const struct anchor *earlier;
};

struct builder {
    struct documents *documents;
    const char *text, *file;
    bool has_lines; /* to name in messages */
    yaml_parser_t parser;
    yaml_event_t event;
    struct place place; /* of that event */
    size_t values, bytes, alias_count, anchor_count;
    const struct anchor *anchors;
    void *members; /* of every mapping, past its first few: a search tree, by mapping and name */
};

#define REFUSE(builder, ...)                                                                       \
    (error_set((builder)->documents->error, STATUS_BAD_INPUT, __VA_ARGS__),                        \
     place_error((builder)->place, (builder)->documents->error), false)

bool place_error(struct place place, struct error *error)
{
    if (place.file && place.line)
        error_prefix(error, "%s:%d:%d: ", place.file, place.line, place.column);
    else if (place.file && *place.file)
        error_prefix(error, "%.200s: ", place.file);
    return false;
}

struct key_name key_name(const char *outer, const char *word)
{
    struct key_name name;
    snprintf(name.text, sizeof name.text, "%s%s%.100s", outer, *outer && *word ? "." : "", word);
    return name;
}

struct key_name node_path(const struct node *node)
{
    char number[24] = "";
    if (node->number)
        snprintf(number, sizeof number, "%zu", node->number);
    return key_name(node->parent ? node_path(node->parent).text : "",
                    node->name ? node->name : number);
}

bool node_blame(const struct node *node, struct error *error)
{
    const struct key_name path = node_path(node);
    error_prefix(error, "%s ", *path.text ? path.text : "The file");
    return place_error(node->place, error);
}

void name_fold(char *name)
{
    for (; *name; name++)
        *name = (char)(*name == '-' ? '_' : tolower((unsigned char)*name));
}

const struct node *node_member(const struct node *map, const char *name)
{
    const struct node *member = map->kind == NODE_MAP ? map->first : NULL;
    while (member && strcmp(member->name, name) != 0)
        member = member->next;
    return member;
}

void documents_free(struct documents *documents)
{
    while (documents->block_count > 0)
        free(documents->blocks[--documents->block_count]);
    free(documents->blocks);
}

/* A copy that lasts as long as the documents, aligned for a pointer and with a NUL after it. */
static void *keep(struct documents *documents, const void *bytes, size_t size)
{
    const size_t taken = (size / sizeof(void *) + 1) * sizeof(void *);
    if (taken > documents->room) {
        documents->room = taken > BLOCK_BYTES ? taken : BLOCK_BYTES;
        documents->blocks = grown(documents->blocks, documents->block_count, sizeof(char *));
        documents->blocks[documents->block_count++] = allocated(calloc(1, documents->room));
    }
    documents->room -= taken;
    return memcpy(documents->blocks[documents->block_count - 1] + documents->room, bytes, size);
}

static int compare_members(const void *first, const void *second)
{
    const struct node *a = first, *b = second;
    return a->parent == b->parent ? strcmp(a->name, b->name) : a->parent < b->parent ? -1 : 1;
}

static struct node *find_member(struct builder *builder, struct node *map, const char *name)
{
    struct node *member = map->first;
    for (int i = 0; member && i < FEW; i++, member = member->next)
        if (strcmp(member->name, name) == 0)
            return member;
    const struct node wanted = {.name = name, .parent = map};
    struct node **found = member ? tfind(&wanted, &builder->members, compare_members) : NULL;
    return found ? *found : NULL;
}

static bool has_room(struct builder *builder, const struct node *parent)
{
    if (parent->depth == DOCUMENT_DEPTH_MAX)
        return REFUSE(builder, "This is nested more than %d deep.", DOCUMENT_DEPTH_MAX);
    if (parent->count == DOCUMENT_ITEMS_MAX)
        return NODE_FAIL(parent, builder->documents->error,
                         "has more than %d items, which no key takes.", DOCUMENT_ITEMS_MAX);
    return (++builder->values <= DOCUMENT_VALUES_MAX &&
            builder->bytes <= 2 * (size_t)DOCUMENT_BYTES_MAX) ||
           REFUSE(builder,
                  "With aliases written out, this passes the limit of %d values or %d MiB.",
                  DOCUMENT_VALUES_MAX, 2 * (DOCUMENT_BYTES_MAX >> 20));
}

/* A list's next item, or with a name that lasts, a mapping's. NULL if that passes a limit. */
static struct node *add_node(struct builder *builder, struct node *parent, const char *name)
{
    if (!has_room(builder, parent))
        return NULL;
    const struct node fresh = {.depth = (uint8_t)(parent->depth + 1),
                               .name = name,
                               .name_place = builder->place,
                               .parent = parent,
                               .number = ++parent->count};
    struct node *node = keep(builder->documents, &fresh, sizeof fresh);
    *(parent->last ? &parent->last->next : &parent->first) = node;
    if (name) {
        node->number =
            *name == '0' || name[strspn(name, "0123456789")] ? 0 : strtoul(name, NULL, 10);
        builder->bytes += strlen(name);
    }
    if (name && parent->count > FEW)
        allocated(tsearch(node, &builder->members, compare_members));
    return parent->last = node;
}

static void set_scalar(struct builder *builder, struct node *node, const void *text, size_t length)
{
    node->kind = NODE_SCALAR;
    node->text = keep(builder->documents, text, length);
    node->place = builder->place;
}

static const char *syntax_remedy(const struct builder *builder)
{
    const yaml_parser_t *parser = &builder->parser;
    if (parser->error == YAML_READER_ERROR)
        return "Save the file as UTF-8 text.";
    const char *line = builder->text;
    for (size_t i = 0; i < parser->problem_mark.line && strchr(line, '\n'); i++)
        line = strchr(line, '\n') + 1;
    if (line[strspn(line, " ")] == '\t')
        return "Indent with spaces: YAML does not allow tabs there.";
    if (*line == '`')
        return "Remove the Markdown fence.";
    if (strstr(builder->text, "\u00a0"))
        return "The file has no-break spaces, as from a web page. Retype them as plain ones.";
    return "Check the indentation, the brackets and the space after each colon.";
}

static bool advance(struct builder *builder)
{
    yaml_parser_t *parser = &builder->parser;
    yaml_event_delete(&builder->event);
    const bool parsed = yaml_parser_parse(parser, &builder->event);
    const yaml_mark_t mark = parsed ? builder->event.start_mark : parser->problem_mark;
    builder->place = builder->has_lines && parser->error != YAML_READER_ERROR
                         ? (struct place){builder->file, (int)mark.line + 1, (int)mark.column + 1}
                         : (struct place){.file = builder->file};
    return parsed || REFUSE(builder, "This is not valid YAML: %s. %s", parser->problem,
                            syntax_remedy(builder));
}

static bool refuse_twice(struct builder *builder, const struct node *node)
{
    if (!node->name_place.line)
        return REFUSE(builder, "%.60s is given twice. Remove one.", node->name);
    return REFUSE(builder, "%.60s is given twice, here and on line %d. Remove one.", node->name,
                  node->name_place.line);
}

/* Finds or makes the node that a dotted name leads to from `*node`. */
static bool descend(struct builder *builder, struct node **node, const void *dotted, size_t length)
{
    char *rest = keep(builder->documents, dotted, length);
    name_fold(rest);
    for (const char *name; *node && (name = strsep(&rest, "."));) {
        struct node *map = *node;
        if (map->kind == NODE_UNSET) {
            map->kind = NODE_MAP;
            map->place = builder->place;
        }
        if (map->kind != NODE_MAP)
            return refuse_twice(builder, map);
        *node = find_member(builder, map, name);
        *node = *node ? *node : add_node(builder, map, name);
    }
    return *node && (!(*node)->written || refuse_twice(builder, *node));
}

static bool copy(struct builder *builder, struct node *into, const struct node *from)
{
    into->kind = from->kind;
    into->place = from->place;
    into->text = from->text;
    builder->bytes += from->text ? strlen(from->text) : 0;
    for (const struct node *child = from->first; child; child = child->next) {
        struct node *twin = add_node(builder, into, child->name);
        if (!twin || !copy(builder, twin, child))
            return false;
        twin->name_place = child->name_place;
        twin->written = child->written;
    }
    return true;
}

static bool build_alias(struct builder *builder, struct node *node)
{
    const char *name = (const char *)builder->event.data.alias.anchor;
    if (++builder->alias_count > DOCUMENT_ALIASES_MAX)
        return REFUSE(builder, "There are more than %d aliases.", DOCUMENT_ALIASES_MAX);
    for (const struct anchor *anchor = builder->anchors; anchor; anchor = anchor->earlier)
        if (strcmp(anchor->name, name) == 0)
            return copy(builder, node, anchor->node);
    return REFUSE(builder, "*%.60s names no anchor that ends above it.", name);
}

static bool build(struct builder *builder, struct node *node);

static bool build_children(struct builder *builder, struct node *node)
{
    const yaml_event_t *event = &builder->event;
    node->kind = event->type == YAML_MAPPING_START_EVENT ? NODE_MAP : NODE_LIST;
    node->place = builder->place;
    while (advance(builder)) {
        if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (node->kind == NODE_MAP && event->type != YAML_SCALAR_EVENT)
            return REFUSE(builder, "A key must be a plain word.");
        struct node *child = node;
        if (node->kind == NODE_LIST)
            child = add_node(builder, node, NULL);
        else if (!descend(builder, &child, event->data.scalar.value, event->data.scalar.length) ||
                 !advance(builder))
            return false;
        if (!child || !build(builder, child))
            return false;
    }
    return false;
}

/* Fills `node` from the present event and those that belong to it. */
static bool build(struct builder *builder, struct node *node)
{
    const yaml_event_t *event = &builder->event;
    if (node->kind != NODE_UNSET && event->type != YAML_MAPPING_START_EVENT)
        return refuse_twice(builder, node);
    node->written = true;
    if (event->type == YAML_ALIAS_EVENT)
        return build_alias(builder, node);

    /* The events that begin a scalar, a list and a mapping all have their anchor first. */
    const char *anchor = (const char *)event->data.scalar.anchor;
    anchor = anchor ? keep(builder->documents, anchor, strlen(anchor)) : NULL;
    if (anchor && ++builder->anchor_count > DOCUMENT_ALIASES_MAX)
        return REFUSE(builder, "There are more than %d anchors.", DOCUMENT_ALIASES_MAX);
    if (event->type == YAML_SCALAR_EVENT)
        set_scalar(builder, node, event->data.scalar.value, event->data.scalar.length);
    else if (!build_children(builder, node))
        return false;
    const struct anchor ended = {anchor, node, builder->anchors};
    builder->anchors = anchor ? keep(builder->documents, &ended, sizeof ended) : builder->anchors;
    return true;
}

static bool build_stream(struct builder *builder, struct node *root)
{
    const yaml_event_t *event = &builder->event;
    while (advance(builder) && event->type != YAML_STREAM_END_EVENT) {
        if (event->type == YAML_STREAM_START_EVENT || event->type == YAML_DOCUMENT_START_EVENT ||
            event->type == YAML_DOCUMENT_END_EVENT ||
            (event->type == YAML_SCALAR_EVENT && event->data.scalar.length == 0))
            continue;
        if (root->kind != NODE_UNSET)
            return REFUSE(builder, "A second document begins here. Remove the \"---\" above it.");
        if (!build(builder, root))
            return false;
    }
    return event->type == YAML_STREAM_END_EVENT;
}

static void leave_alone(void *node)
{
    (void)node;
}

/* The tree of a file's text, or of one value, which may lie under a dotted `key`. */
static struct node *parse(struct documents *documents, const char *text, size_t size,
                          const char *file, bool whole, const char *key)
{
    file = file ? keep(documents, file, strlen(file)) : NULL;
    struct builder builder = {documents, text, file, whole && file && *file, .place.file = file};
    struct node *root = keep(documents, &(struct node){0}, sizeof *root), *node = root;
    bool built = !key || descend(&builder, &node, key, strcspn(key, " ="));
    const bool is_yaml = whole || (*text && strchr("[{\"'", *text));
    if (built && is_yaml) {
        if (!yaml_parser_initialize(&builder.parser))
            abort();
        yaml_parser_set_input_string(&builder.parser, (const unsigned char *)text, size);
        built = build_stream(&builder, node);
        yaml_event_delete(&builder.event);
        yaml_parser_delete(&builder.parser);
    }
    builder.place = (struct place){.file = file};
    if (built && node->kind == NODE_UNSET)
        set_scalar(&builder, node, text, is_yaml ? 0 : size);
    tdestroy(builder.members, leave_alone);
    documents->weight += size + sizeof(double) * builder.values;
    return built ? root : NULL;
}

struct node *document_read(struct documents *documents, const char *path)
{
    size_t size = 0;
    AUTO_FREE char *text = file_read(path, DOCUMENT_BYTES_MAX, &size, documents->error);
    return text ? parse(documents, text, size, path, true, NULL) : NULL;
}

struct node *document_parse(struct documents *documents, const char *text, const char *file)
{
    return parse(documents, text, strlen(text), file, true, NULL);
}

struct node *document_value(struct documents *documents, const char *text, const char *file)
{
    return parse(documents, text, strlen(text), file, false, NULL);
}

struct node *document_assignment(struct documents *documents, const char *text)
{
    AUTO_FREE char *label = file_format("--set %s", text);
    const size_t length = strcspn(text, " =");
    const char *value = text + length + strspn(text + length, " ");
    if (!length || *value++ != '=') {
        error_set(documents->error, STATUS_BAD_INPUT,
                  "%.200s: Write KEY=VALUE, such as cup.fill=50mm.", label);
        return NULL;
    }
    value += strspn(value, " ");
    return parse(documents, value, strlen(value), label, false, text);
}

bool document_split(struct documents *documents, struct node *node)
{
    struct builder builder = {documents, .place = node->place};
    node->kind = NODE_LIST;
    for (const char *rest = node->text; *rest; rest += strspn(rest, " ")) {
        const size_t length = strcspn(rest, ",");
        if (!add_node(&builder, node, NULL))
            return false;
        set_scalar(&builder, node->last, rest, length);
        rest += length + (rest[length] == ',');
    }
    return true;
}
