#include "settings/urdf_xml.h"

#include <expat.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "math/rotation.h"

enum { DEPTH_MAX = 32, DEPTH_READ = 5 };

#define VALUE_MAX 1e6
#define COLLISION "/robot/link/collision"

struct attribute {
    const char *element, *name;
    size_t offset, size;
    int numbers; /* 0 for text */
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define IN(type, member) offsetof(struct type, member), sizeof(((struct type *)0)->member)
// NOLINTEND(bugprone-macro-parentheses)

static const struct attribute attributes[] = {
    {"/robot/link", "name", IN(urdf_link, name), 0},
    {"/robot/link/inertial/origin", "xyz", IN(urdf_link, own.xyz), 3},
    {"/robot/link/inertial/origin", "rpy", IN(urdf_link, own.rpy), 3},
    {"/robot/link/inertial/mass", "value", IN(urdf_link, own.mass), 1},
    {"/robot/link/inertial/inertia", "ixx", IN(urdf_link, own.inertia[0]), 1},
    {"/robot/link/inertial/inertia", "iyy", IN(urdf_link, own.inertia[1]), 1},
    {"/robot/link/inertial/inertia", "izz", IN(urdf_link, own.inertia[2]), 1},
    {"/robot/link/inertial/inertia", "ixy", IN(urdf_link, own.inertia[3]), 1},
    {"/robot/link/inertial/inertia", "ixz", IN(urdf_link, own.inertia[4]), 1},
    {"/robot/link/inertial/inertia", "iyz", IN(urdf_link, own.inertia[5]), 1},
    {COLLISION "/origin", "xyz", IN(urdf_link, shape.xyz), 3},
    {COLLISION "/origin", "rpy", IN(urdf_link, shape.rpy), 3},
    {COLLISION "/geometry/box", "size", IN(urdf_link, shape.size), 3},
    {COLLISION "/geometry/sphere", "radius", IN(urdf_link, shape.radius), 1},
    {COLLISION "/geometry/cylinder", "radius", IN(urdf_link, shape.radius), 1},
    {COLLISION "/geometry/cylinder", "length", IN(urdf_link, shape.length), 1},
    {COLLISION "/geometry/capsule", "radius", IN(urdf_link, shape.radius), 1},
    {COLLISION "/geometry/capsule", "length", IN(urdf_link, shape.length), 1},
    {"/robot/joint", "name", IN(urdf_joint, name), 0},
    {"/robot/joint", "type", IN(urdf_joint, type), 0},
    {"/robot/joint/parent", "link", IN(urdf_joint, parent), 0},
    {"/robot/joint/child", "link", IN(urdf_joint, child), 0},
    {"/robot/joint/origin", "xyz", IN(urdf_joint, joint.xyz), 3},
    {"/robot/joint/origin", "rpy", IN(urdf_joint, joint.rpy), 3},
    {"/robot/joint/axis", "xyz", IN(urdf_joint, joint.axis), 3},
    {"/robot/joint/limit", "lower", IN(urdf_joint, joint.lower), 1},
    {"/robot/joint/limit", "upper", IN(urdf_joint, joint.upper), 1},
    {"/robot/joint/limit", "velocity", IN(urdf_joint, joint.speed), 1},
    {"/robot/joint/limit", "effort", IN(urdf_joint, joint.effort), 1},
    {"/robot/joint/mimic", "joint", IN(urdf_joint, mimics), 0},
};

struct reading {
    XML_Parser parser;
    struct urdf *urdf;
    char *part;       /* the link or joint being read */
    char element[80]; /* such as "/robot/joint/origin" */
    size_t lengths[DEPTH_MAX];
    int depth;
    bool refused;
};

#define REFUSE(reading, ...) FAIL((reading)->urdf->error, STATUS_BAD_INPUT, __VA_ARGS__)

static bool read_numbers(const char *text, int count, double most, char *member)
{
    for (int i = 0; i < count; i++) {
        char *end = NULL;
        double value = strtod(text, &end);
        if (end == text || !(fabs(value) <= most) || (*end && *end != ' '))
            return false;
        memcpy(member + i * sizeof value, &value, sizeof value);
        text = end;
    }
    return !text[strspn(text, " ")];
}

static bool refuse_xacro(const struct reading *reading)
{
    return REFUSE(reading, "This is a xacro file. Expand it first: xacro '%.300s' > arm.urdf",
                  reading->urdf->path);
}

static bool read_attribute(struct reading *reading, const struct attribute *row, const char *text)
{
    if (strstr(text, "${") || strstr(text, "$("))
        return refuse_xacro(reading);
    char *member = reading->part + row->offset;
    if (!row->numbers && strlen(text) >= row->size)
        return REFUSE(reading, "This %s is longer than %zu bytes.", row->name, row->size - 1);
    if (!row->numbers) {
        strncpy(member, text, row->size);
        text_make_printable(member);
        member[strcspn(member, "\n")] = '\0';
        return true;
    }
    /* Some exporters write the largest number for a limit that does not apply. */
    const double most = strstr(row->element, "/limit") ? INFINITY : VALUE_MAX;
    return read_numbers(text, row->numbers, most, member) ||
           REFUSE(reading, "%s=\"%.80s\" must be %s.", row->name, text,
                  row->numbers == 1 ? "a number" : "three numbers with spaces between");
}

static bool begin_part(struct reading *reading)
{
    struct urdf *urdf = reading->urdf;
    if (urdf->links_end - urdf->links == URDF_PARTS_MAX ||
        urdf->joints_end - urdf->joints == URDF_PARTS_MAX)
        return REFUSE(reading, "A robot may have up to %d links.", URDF_PARTS_MAX - 1);
    if (strcmp(reading->element, "/robot/link") == 0)
        reading->part = (char *)urdf->links_end++;
    if (strcmp(reading->element, "/robot/joint") == 0) {
        struct urdf_joint *joint = urdf->joints_end++;
        joint->joint.axis.x = 1;
        joint->line = (int)XML_GetCurrentLineNumber(reading->parser);
        reading->part = (char *)joint;
    }
    return true;
}

static bool read_element(struct reading *reading, const char *name, const char **pairs)
{
    if (reading->depth == DEPTH_MAX)
        return REFUSE(reading, "This is nested more than %d deep.", DEPTH_MAX);
    if (strncmp(name, "xacro:", strlen("xacro:")) == 0)
        return refuse_xacro(reading);
    size_t length = reading->lengths[reading->depth++] = strlen(reading->element);
    snprintf(reading->element + length, sizeof reading->element - length, "/%s", name);
    if (reading->depth == 2 && !begin_part(reading))
        return false;
    for (size_t i = 0; reading->depth <= DEPTH_READ && i < COUNT_OF(attributes); i++) {
        if (strcmp(attributes[i].element, reading->element) != 0)
            continue;
        for (const char **pair = pairs; *pair; pair += 2)
            if (strcmp(pair[0], attributes[i].name) == 0 &&
                !read_attribute(reading, &attributes[i], pair[1]))
                return false;
    }
    return true;
}

static void begin_element(void *context, const char *name, const char **pairs)
{
    struct reading *reading = context;
    if (!reading->refused && !read_element(reading, name, pairs)) {
        reading->refused = true;
        XML_StopParser(reading->parser, false);
    }
}

/* A box becomes a capsule along its longest side. A mesh leaves the link's shape to be guessed. */
static void end_collision(struct urdf_link *link)
{
    struct vec3 size = link->shape.size, half = {0, 0, link->shape.length / 2};
    double radius = link->shape.radius, longest = greater(size.x, greater(size.y, size.z));
    if (longest > 0) {
        half = longest == size.x   ? (struct vec3){longest / 2, 0, 0}
               : longest == size.y ? (struct vec3){0, longest / 2, 0}
                                   : (struct vec3){0, 0, longest / 2};
        radius = vec3_length(vec3_add_scaled(half, size, -0.5));
    }
    struct pose frame = {rotation_from_rpy(link->shape.rpy), link->shape.xyz};
    if (radius > 0)
        capsules_add(link->own.capsules, &link->own.capsule_count,
                     capsule_moved(frame, (struct capsule){vec3_scale(half, -1), half, radius}));
    link->own.guess_shape |= !(radius > 0);
    memset(&link->shape, 0, sizeof link->shape);
}

static void end_element(void *context, const char *name)
{
    (void)name;
    struct reading *reading = context;
    if (!reading->refused && strcmp(reading->element, COLLISION) == 0)
        end_collision((struct urdf_link *)reading->part);
    if (!reading->refused)
        reading->element[reading->lengths[--reading->depth]] = '\0';
}

bool urdf_read_xml(struct urdf *urdf, const char *text, size_t size)
{
    struct reading reading = {allocated(XML_ParserCreate(NULL)), .urdf = urdf};
    urdf->links_end = urdf->links;
    urdf->joints_end = urdf->joints;
    XML_SetUserData(reading.parser, &reading);
    XML_SetElementHandler(reading.parser, begin_element, end_element);
    const bool read = XML_Parse(reading.parser, text, (int)size, true) == XML_STATUS_OK;
    if (!read && !reading.refused)
        error_set(urdf->error, STATUS_BAD_INPUT, "This is not valid XML: %s.",
                  XML_ErrorString(XML_GetErrorCode(reading.parser)));
    if (!read)
        error_prefix(urdf->error, "%s:%lu: ", urdf->path, XML_GetCurrentLineNumber(reading.parser));
    XML_ParserFree(reading.parser);
    return read;
}
