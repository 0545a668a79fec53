#include "base/members.h"

#include <string.h>

#include "base/scalar.h"

static double in_own_unit(const struct member *member)
{
    const char *gap = member->name ? strrchr(member->name, '_') : NULL, *unit = gap ? gap + 1 : "";
    if (strcmp(unit, "mm") == 0 || strcmp(unit, "ms") == 0)
        return 1e3 * member->number;
    if (strcmp(unit, "deg") == 0)
        return member->number / DEGREE;
    return strcmp(unit, "us") == 0 ? 1e6 * member->number : member->number;
}

json_t *members_json(const struct member *members)
{
    json_t *object = json_object();
    for (const struct member *member = members; member->name || member->heading; member++)
        if (member->name)
            json_object_set_new(object, member->name,
                                member->json   ? member->json
                                : member->text ? json_path(member->text)
                                               : json_finite(in_own_unit(member)));
    return object;
}

json_t *members_row(struct table **table, const struct member *members)
{
    if (!*table) {
        *table = table_new((const char *[]){NULL});
        for (const struct member *member = members; member->name || member->heading; member++)
            if (member->heading)
                table_column(*table, "%s", member->heading);
    }
    for (const struct member *member = members; member->name || member->heading; member++) {
        const double number = in_own_unit(member);
        if (member->heading && member->text)
            table_cell(*table, "%s", member->text);
        else if (member->heading && (member->decimals < 0 || isnan(number)))
            table_number(*table, number);
        else if (member->heading)
            table_cell(*table, "%.*f", member->decimals, number);
    }
    return members_json(members);
}
