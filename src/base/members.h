/* A result described once, member by member, for both its JSON object and its row in a table. */
#pragma once

#include "base/table.h"
#include "base/text.h"

struct member {
    const char *name;    /* in JSON, ending in its unit; NULL for what only the table shows */
    const char *heading; /* of its column, as for TABLE(); NULL for what only JSON holds */
    int decimals;        /* in the table; -1 for four figures or so */
    double number;       /* in SI. Both give it in the unit of its name */
    const char *text;    /* in its place */
    json_t *json;        /* in its place in JSON, which takes it over */
};

#define MEMBERS(...) ((const struct member[]){__VA_ARGS__, {0}})

json_t *members_json(const struct member *members);

/* The same, and adds a row to `*table`, which the first row makes. */
json_t *members_row(struct table **table, const struct member *members);
