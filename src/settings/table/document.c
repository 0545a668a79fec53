#include "settings/table/document.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "base/files.h"

struct anchor {
    char *name;
    const struct node *node;
};

struct builder {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *text, *file;
    bool whole; /* a file, rather than one value */
    size_t values, bytes, aliases, anchor_count;
    struct anchor *anchors;
    struct error *error;
};

#define REFUSE(builder, place, ...)                                                                \
    (error_set((builder)->error, STATUS_BAD_INPUT, __VA_ARGS__),                                   \
     place_error(place, (builder)->error), false)

bool place_error(struct place place, struct error *error)
{
    if (place.file && place.line)
        error_prefix(error, "%s:%d:%d: ", place.file, place.line, place.column);
    else if (place.file && *place.file)
        error_prefix(error, "%.200s: ", place.file);
    return false;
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

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct node *)a)->name, ((const struct node *)b)->name);
}

const struct node *node_member(const struct node *map, const char *name)
{
    struct node wanted = {.name = (char *)name};
    struct node **found = tfind(&wanted, &map->index, compare_names);
    return found ? *found : NULL;
}

bool node_is_empty(const struct node *node)
{
    return node->kind == NODE_SCALAR && !*node->text;
}

static struct node *add_node(struct node *parent, const char *name)
{
    struct node *node = allocated(calloc(1, sizeof *node));
    *(parent->last ? &parent->last->next : &parent->first) = node;
    parent->last = node;
    node->parent = parent;
    node->number = ++parent->count;
    if (name) {
        node->number =
            *name == '0' || name[strspn(name, "0123456789")] ? 0 : strtoul(name, NULL, 10);
        node->name = allocated(strdup(name));
        allocated(tsearch(node, &parent->index, compare_names));
    }
    return node;
}

static void set_scalar(struct node *node, const char *text, size_t length, struct place place)
{
    node->kind = NODE_SCALAR;
    node->text = allocated(strndup(text, length));
    node->place = place;
}

static void leave_alone(void *node)
{
    (void)node;
}

void document_free(struct node *node)
{
    while (node) {
        struct node *next = node->next;
        tdestroy(node->index, leave_alone);
        document_free(node->first);
        free(node->name);
        free(node->text);
        free(node->file);
        free(node);
        node = next;
    }
}

static struct place place_of(const struct builder *builder, yaml_mark_t mark)
{
    if (!builder->whole || !*builder->file)
        return (struct place){builder->file, 0, 0};
    return (struct place){builder->file, (int)mark.line + 1, (int)mark.column + 1};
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
    yaml_event_delete(&builder->event);
    if (yaml_parser_parse(&builder->parser, &builder->event))
        return true;
    const yaml_parser_t *parser = &builder->parser;
    struct place place = place_of(builder, parser->problem_mark);
    if (parser->error == YAML_READER_ERROR)
        place.line = 0;
    return REFUSE(builder, place, "This is not valid YAML: %s. %s", parser->problem,
                  syntax_remedy(builder));
}

static bool spend(struct builder *builder, struct place place, int depth, size_t bytes)
{
    if (depth > DOCUMENT_DEPTH_MAX)
        return REFUSE(builder, place, "This is nested more than %d deep.", DOCUMENT_DEPTH_MAX);
    builder->bytes += bytes;
    if (++builder->values > DOCUMENT_VALUES_MAX || builder->bytes > 2 * (size_t)DOCUMENT_BYTES_MAX)
        return REFUSE(builder, place,
                      "With aliases written out, this passes the limit of %d "
                      "values or %d MiB.",
                      DOCUMENT_VALUES_MAX, 2 * (DOCUMENT_BYTES_MAX >> 20));
    return true;
}

static bool refuse_twice(struct builder *builder, const struct node *node, struct place place)
{
    if (!node->name_place.line)
        return REFUSE(builder, place, "%.60s is given twice. Remove one.", node->name);
    return REFUSE(builder, place, "%.60s is given twice, here and on line %d. Remove one.",
                  node->name, node->name_place.line);
}

/* Finds or makes the node that a dotted name leads to from `*node`. */
static bool descend(struct builder *builder, struct node **node, char *dotted, struct place place,
                    int *depth)
{
    name_fold(dotted);
    for (char *name; (name = strsep(&dotted, "."));) {
        struct node *map = *node;
        if (map->kind == NODE_UNSET) {
            map->kind = NODE_MAP;
            map->place = place;
        }
        if (map->kind != NODE_MAP)
            return refuse_twice(builder, map, place);
        *node = (struct node *)node_member(map, name);
        ++*depth;
        if (*node)
            continue;
        if (!spend(builder, place, *depth, strlen(name)))
            return false;
        *node = add_node(map, name);
        (*node)->name_place = place;
    }
    return !(*node)->written || refuse_twice(builder, *node, place);
}

static bool copy(struct builder *builder, struct node *into, const struct node *from, int depth)
{
    struct place place = place_of(builder, builder->event.start_mark);
    if (!spend(builder, place, depth,
               strlen(from->text ? from->text : "") + strlen(from->name ? from->name : "")))
        return false;
    into->kind = from->kind;
    into->place = from->place;
    into->text = from->text ? allocated(strdup(from->text)) : NULL;
    for (const struct node *child = from->first; child; child = child->next) {
        struct node *twin = add_node(into, child->name);
        twin->name_place = child->name_place;
        twin->written = child->written;
        if (!copy(builder, twin, child, depth + 1))
            return false;
    }
    return true;
}

static bool build_alias(struct builder *builder, struct node *node, struct place place, int depth)
{
    const char *name = (const char *)builder->event.data.alias.anchor;
    if (++builder->aliases > DOCUMENT_ALIASES_MAX)
        return REFUSE(builder, place, "There are more than %d aliases.", DOCUMENT_ALIASES_MAX);
    for (size_t i = builder->anchor_count; i-- > 0;)
        if (builder->anchors[i].node && strcmp(builder->anchors[i].name, name) == 0)
            return copy(builder, node, builder->anchors[i].node, depth);
    return REFUSE(builder, place, "*%.60s names no anchor that ends above it.", name);
}

static bool build(struct builder *builder, struct node *node, int depth);

static bool build_member(struct builder *builder, struct node *map, int depth)
{
    struct place place = place_of(builder, builder->event.start_mark);
    if (builder->event.type != YAML_SCALAR_EVENT)
        return REFUSE(builder, place, "A key must be a plain word.");
    return descend(builder, &map, (char *)builder->event.data.scalar.value, place, &depth) &&
           advance(builder) && build(builder, map, depth);
}

static bool build_children(struct builder *builder, struct node *node, int depth)
{
    while (advance(builder)) {
        yaml_event_type_t type = builder->event.type;
        if (type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT)
            return true;
        bool built = node->kind == NODE_MAP ? build_member(builder, node, depth)
                                            : spend(builder, node->place, depth + 1, 0) &&
                                                  build(builder, add_node(node, NULL), depth + 1);
        if (!built)
            return false;
    }
    return false;
}

static const char *anchor_of(const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return (const char *)event->data.scalar.anchor;
    case YAML_SEQUENCE_START_EVENT:
        return (const char *)event->data.sequence_start.anchor;
    default:
        return (const char *)event->data.mapping_start.anchor;
    }
}

/* Fills `node` from the present event and those that belong to it. */
static bool build(struct builder *builder, struct node *node, int depth)
{
    const yaml_event_t *event = &builder->event;
    struct place place = place_of(builder, event->start_mark);
    if (node->kind != NODE_UNSET && event->type != YAML_MAPPING_START_EVENT)
        return refuse_twice(builder, node, place);
    node->written = true;
    if (event->type == YAML_ALIAS_EVENT)
        return build_alias(builder, node, place, depth);

    struct anchor unnamed, *anchor = &unnamed;
    if (anchor_of(event)) {
        if (builder->anchor_count == DOCUMENT_ALIASES_MAX)
            return REFUSE(builder, place, "There are more than %d anchors.", DOCUMENT_ALIASES_MAX);
        anchor = &builder->anchors[builder->anchor_count++];
        *anchor = (struct anchor){allocated(strdup(anchor_of(event))), NULL};
    }
    if (event->type == YAML_SCALAR_EVENT) {
        set_scalar(node, (const char *)event->data.scalar.value, event->data.scalar.length, place);
    } else {
        node->kind = event->type == YAML_MAPPING_START_EVENT ? NODE_MAP : NODE_LIST;
        node->place = place;
        if (!build_children(builder, node, depth))
            return false;
    }
    anchor->node = node;
    return true;
}

static bool build_stream(struct builder *builder, struct node *root, int depth)
{
    while (advance(builder)) {
        const yaml_event_t *event = &builder->event;
        if (event->type == YAML_STREAM_END_EVENT) {
            if (root->kind == NODE_UNSET)
                set_scalar(root, "", 0, (struct place){builder->file, 0, 0});
            return true;
        }
        bool framing = event->type == YAML_STREAM_START_EVENT ||
                       event->type == YAML_DOCUMENT_START_EVENT ||
                       event->type == YAML_DOCUMENT_END_EVENT ||
                       (event->type == YAML_SCALAR_EVENT && event->data.scalar.length == 0);
        if (framing)
            continue;
        if (root->kind != NODE_UNSET)
            return REFUSE(builder, place_of(builder, event->start_mark),
                          "A second document begins here. Remove the \"---\" above it.");
        if (!build(builder, root, depth))
            return false;
    }
    return false;
}

/* One value is YAML only if it starts with a bracket or a quote. */
static bool parse_into(struct builder *builder, struct node *node, size_t size, int depth)
{
    if (!builder->whole && (!*builder->text || !strchr("[{\"'", *builder->text))) {
        set_scalar(node, builder->text, size, (struct place){builder->file, 0, 0});
        return true;
    }
    builder->anchors = allocated(malloc(DOCUMENT_ALIASES_MAX * sizeof *builder->anchors));
    if (!yaml_parser_initialize(&builder->parser))
        abort();
    yaml_parser_set_input_string(&builder->parser, (const unsigned char *)builder->text, size);
    bool built = build_stream(builder, node, depth);
    yaml_event_delete(&builder->event);
    yaml_parser_delete(&builder->parser);
    for (size_t i = 0; i < builder->anchor_count; i++)
        free(builder->anchors[i].name);
    free(builder->anchors);
    return built;
}

/* The tree of the builder's text, under the dotted `key` if there is one. It takes over `file`. */
static struct node *parse(struct builder *builder, size_t size, char *key, char *file)
{
    struct node *root = allocated(calloc(1, sizeof *root)), *node = root;
    int depth = 0;
    builder->file = root->file = file;
    if ((key && !descend(builder, &node, key, (struct place){file, 0, 0}, &depth)) ||
        !parse_into(builder, node, size, depth)) {
        document_free(root);
        return NULL;
    }
    root->weight = size + sizeof(double) * builder->values;
    return root;
}

struct node *document_parse(const char *text, size_t size, const char *file, struct error *error)
{
    return parse(&(struct builder){.text = text, .whole = true, .error = error}, size, NULL,
                 file_format("%s", file));
}

struct node *document_value(const char *text, const char *file, struct error *error)
{
    return parse(&(struct builder){.text = text, .error = error}, strlen(text), NULL,
                 file ? file_format("%s", file) : NULL);
}

struct node *document_assignment(const char *text, struct error *error)
{
    const size_t length = strcspn(text, " =");
    const char *value = text + length + strspn(text + length, " ");
    if (!length || *value++ != '=') {
        error_set(error, STATUS_BAD_INPUT, "--set %.200s: Write KEY=VALUE, such as cup.fill=50mm.",
                  text);
        return NULL;
    }
    value += strspn(value, " ");
    char *key = allocated(strndup(text, length));
    struct node *root = parse(&(struct builder){.text = value, .error = error}, strlen(value), key,
                              file_format("--set %s", text));
    free(key);
    return root;
}

void document_split(struct node *node)
{
    node->kind = NODE_LIST;
    for (const char *rest = node->text; *rest && node->count <= DOCUMENT_VALUES_MAX;) {
        size_t length = strcspn(rest, ",");
        set_scalar(add_node(node, NULL), rest, length, node->place);
        rest += length + (rest[length] == ',');
        rest += strspn(rest, " ");
    }
}
