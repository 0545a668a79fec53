/* The table of keys, told to editors. */
#include <assert.h>
#include <stdlib.h>

#include "base/text.h"
#include "model/motion.h"
#include "settings/table/members.h"

enum { TABLES_MAX = 128 };

/* Each table is defined once, so that steps can hold steps. */
struct definitions {
    json_t *json;
    const struct key *tables[TABLES_MAX];
    size_t count;
};

static json_t *key_schema(struct definitions *definitions, const struct key *key);

/* Adds one more form that a value may take. */
static void allow(json_t *schema, json_t *form)
{
    json_append_to(schema, "anyOf", form);
}

/* Keys written with dots are allowed, but not checked. */
static json_t *mapping(void)
{
    return json_pack("{s:[s, s], s:{}, s:{s:b}, s:b}", "type", "object", "null", "properties",
                     "patternProperties", "\\.", true, "additionalProperties", false);
}

static void add_member(json_t *object, const char *name, json_t *schema)
{
    json_t *properties = json_object_get(object, "properties");
    size_t length = strcspn(name, ".");
    json_t *present = json_object_getn(properties, name, length);
    if (name[length]) {
        if (!present)
            json_object_setn_new(properties, name, length, present = mapping());
        add_member(present, name + length + 1, schema);
        return;
    }
    /* A named array keeps the fixed keys that stand beside it. */
    json_object_update(json_object_get(schema, "properties"),
                       json_object_get(present, "properties"));
    json_object_set_new(properties, name, schema);
}

static json_t *table_schema(struct definitions *definitions, const struct key *key)
{
    json_t *object = mapping();
    for (const struct key *member = key->keys + key->named; member->name; member++)
        add_member(object, member->name, key_schema(definitions, member));
    if (key->tagged)
        json_object_set_new(object, "maxProperties", json_integer(1));
    if (key->folder || key->stock)
        add_member(object, "base",
                   json_pack("{s:s, s:s}", "type", "string", "description",
                             "A built-in name or a file to start from"));
    return object;
}

static json_t *record_schema(struct definitions *definitions, const struct key *key)
{
    size_t index = 0;
    while (index < definitions->count && definitions->tables[index] != key->keys)
        index++;
    char name[64], reference[80];
    snprintf(name, sizeof name, "record%zu", index + 1);
    snprintf(reference, sizeof reference, "#/definitions/%s", name);
    assert(index < TABLES_MAX);
    if (index == definitions->count) {
        definitions->tables[definitions->count++] = key->keys;
        json_object_set_new(definitions->json, name, table_schema(definitions, key));
    }
    json_t *schema = json_pack("{s:[{s:s}]}", "anyOf", "$ref", reference), *names = json_array();
    for (size_t i = 0; lookup_name(key, i, name, sizeof name); i++)
        json_array_append_new(names, json_string(name));
    if (json_array_size(names))
        allow(schema, json_pack("{s:s, s:O}", "type", "string", "examples", names));
    json_decref(names);
    const struct key *first = key->keys + key->named;
    for (const struct key *word = first; key->tagged && word->name; word++)
        if (word->keys && !word->keys->name)
            allow(schema, json_pack("{s:s}", "const", word->name));
    if (!key->tagged && first->name && key_stands_for_record(first))
        allow(schema, key_schema(definitions, first));
    return schema;
}

static json_t *number_schema(const struct key *key)
{
    json_t *number = json_pack("{s:s}", "type", key->type == KEY_INTEGER ? "integer" : "number");
    if (key->unit == UNIT_ANGLE) {
        json_object_set_new(number, "const", json_integer(0));
    } else if (key_is_bounded(key)) {
        json_object_set_new(number, "minimum", json_real(key->least));
        json_object_set_new(number, "maximum", json_real(key->most));
    }
    json_t *schema =
        json_pack("{s:[o, {s:s, s:s}]}", "anyOf", number, "type", "string", "pattern", "^[-+.0-9]");
    if (key->word)
        allow(schema, json_pack("{s:s}", "const", key->word));
    return schema;
}

static json_t *item_schema(struct definitions *definitions, const struct key *key)
{
    if (key->keys)
        return record_schema(definitions, key);
    if (key->type == KEY_FLAG)
        return json_pack("{s:[b, b, s, s, s, s]}", "enum", true, false, "on", "off", "yes", "no");
    if (key->type != KEY_TEXT && !key->choices)
        return number_schema(key);
    if (!key_choice(key, 0))
        return json_pack("{s:[s, s]}", "type", "string", "number");
    json_t *words = json_array();
    for (size_t i = 0; key_choice(key, i); i++) {
        const char *word = key_choice(key, i);
        json_array_append_new(words, json_string(word));
        if (!word[strspn(word, "0123456789")])
            json_array_append_new(words, json_integer(strtol(word, NULL, 10)));
    }
    return json_pack("{s:o}", "enum", words);
}

static json_t *many_schema(const struct key *key, json_t *item)
{
    if (key->named) {
        json_t *object = mapping();
        json_object_set_new(object, "additionalProperties", item);
        return object;
    }
    const size_t least = key->at.counter_size    ? 0
                         : key_is_per_joint(key) ? MIN_JOINTS
                                                 : key->at.count;
    json_t *schema = json_object();
    allow(schema, json_pack("{s:s, s:o, s:i, s:i}", "type", "array", "items", item, "minItems",
                            (int)least, "maxItems", (int)key->at.count));
    allow(schema, json_pack("{s:s, s:{s:O}, s:b}", "type", "object", "patternProperties",
                            "^[1-9][0-9]*$", item, "additionalProperties", false));
    if (key->at.counter_size)
        allow(schema, json_pack("{s:[s, n]}", "enum", "none"));
    if (!key->keys && key->at.shape != SHAPE_VECTOR && key->at.shape != SHAPE_JOINTS)
        allow(schema, json_incref(item));
    if (key->is_place)
        allow(schema, json_pack("{s:s}", "type", "string"));
    return schema;
}

static json_t *key_schema(struct definitions *definitions, const struct key *key)
{
    json_t *schema = item_schema(definitions, key);
    if (key->at.shape != SHAPE_ONE)
        schema = many_schema(key, schema);
    const struct quantity_text symbols = unit_list(key->unit);
    json_object_set_new(schema, "description",
                        json_sprintf("%s%s%s%s%s.", key->help ? key->help : key->name,
                                     *symbols.text ? ". Units: " : "", symbols.text,
                                     key->preset ? ". Default: " : "",
                                     key->preset ? key->preset : ""));
    return schema;
}

json_t *schema_of(const struct key *keys, const char *title)
{
    struct definitions definitions = {.json = json_object()};
    json_t *schema = json_pack("{s:s, s:s}", "$schema", "http://json-schema.org/draft-07/schema#",
                               "title", title);
    struct key root = {.type = KEY_RECORD, .keys = keys, .folder = ""};
    json_object_update_new(schema, table_schema(&definitions, &root));
    json_object_set_new(schema, "definitions", definitions.json);
    return schema;
}
