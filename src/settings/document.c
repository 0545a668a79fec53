#include "settings/document.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

struct anchor {
    char *name;
    const struct node *node;
};

struct builder {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *text, *file;
    bool numbered; /* whether lines and columns mean anything to the user */
    size_t values, bytes, aliases, anchor_count;
    struct anchor anchors[DOCUMENT_ALIASES_MAX];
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
    if (!parent)
        return node;
    *(parent->last ? &parent->last->next : &parent->first) = node;
    parent->last = node;
    parent->count++;
    if (name) {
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
        free(node);
        node = next;
    }
}

static struct place place_of(const struct builder *builder, yaml_mark_t mark)
{
    if (!builder->numbered)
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
    for (char *c = dotted; *c; c++)
        *c = (char)(*c == '-' ? '_' : tolower((unsigned char)*c));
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

static bool parse_into(struct builder *builder, struct node *root, size_t size, int depth)
{
    if (!yaml_parser_initialize(&builder->parser))
        abort();
    yaml_parser_set_input_string(&builder->parser, (const unsigned char *)builder->text, size);
    bool built = build_stream(builder, root, depth);
    yaml_event_delete(&builder->event);
    yaml_parser_delete(&builder->parser);
    for (size_t i = 0; i < builder->anchor_count; i++)
        free(builder->anchors[i].name);
    return built;
}

static struct node *kept_if(bool built, struct node *root)
{
    if (!built)
        document_free(root);
    return built ? root : NULL;
}

struct node *document_parse(const char *text, size_t size, const char *file, struct error *error)
{
    struct builder builder = {.text = text, .file = file, .numbered = *file, .error = error};
    struct node *root = add_node(NULL, NULL);
    return kept_if(parse_into(&builder, root, size, 0), root);
}

static bool value_into(struct node *node, const char *text, const char *file, int depth,
                       struct error *error)
{
    text += strspn(text, " ");
    if (*text && strchr("[{\"'", *text)) {
        struct builder builder = {.text = text, .file = file, .error = error};
        return parse_into(&builder, node, strlen(text), depth);
    }
    set_scalar(node, text, strlen(text), (struct place){file, 0, 0});
    return true;
}

struct node *document_value(const char *text, const char *file, struct error *error)
{
    struct node *root = add_node(NULL, NULL);
    return kept_if(value_into(root, text, file, 0, error), root);
}

struct node *document_assignment(const char *text, const char *file, struct error *error)
{
    struct builder builder = {.error = error};
    struct place place = {file, 0, 0};
    const char *equals = strchr(text, '=');
    struct node *root = add_node(NULL, NULL), *node = root;
    char *name = allocated(strndup(text, strcspn(text, " =")));
    int depth = 0;
    bool built = equals && name[0] && text[strlen(name) + strspn(text + strlen(name), " ")] == '='
                     ? descend(&builder, &node, name, place, &depth) &&
                           value_into(node, equals + 1, file, depth, error)
                     : REFUSE(&builder, place, "Write KEY=VALUE, such as cup.fill=50mm.");
    free(name);
    return kept_if(built, root);
}

struct node *document_split(const struct node *scalar)
{
    struct node *list = add_node(NULL, NULL);
    list->kind = NODE_LIST;
    list->place = scalar->place;
    for (const char *rest = scalar->text; *rest && list->count <= DOCUMENT_VALUES_MAX;) {
        size_t length = strcspn(rest, ",");
        set_scalar(add_node(list, NULL), rest, length, scalar->place);
        rest += length + (rest[length] == ',');
        rest += strspn(rest, " ");
    }
    return list;
}
