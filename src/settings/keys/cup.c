/* The keys of the payload: one cup, or a tray of them. */
#include <stdlib.h>
#include <string.h>

#include "settings/settings.h"

enum { GIVEN_WALL_MAX = 2000 };

#define TRAY_REMEDY "Change one of those, as in cups.2.fill, or set cups to none."
#define CUP(member) AT(struct given_cup, member)

/* At 20 C. */
static const struct embedded_file liquids[] = {
    {"water", "{density: 998.2, viscosity: 1.002e-3}"},
    {"milk", "{density: 1030, viscosity: 2.1 mPa s}"},
    {"ethanol", "{density: 789, viscosity: 1.2 mPa s}"},
    {"oil", "{density: 915, viscosity: 80 mPa s}"},
    {"glycerol", "{density: 1261, viscosity: 1.41 Pa s}"},
    {0},
};

/* Typical sizes, inside. */
static const struct embedded_file catalogue[] = {
    {"paper-cup", "{wall: [[0, 29 mm], [110 mm, 43.5 mm]], fill: 90 mm}"},
    {"mug", "{radius: 38 mm, height: 90 mm, fill: 70 mm}"},
    {"tumbler", "{wall: [[0, 28 mm], [95 mm, 37 mm]], fill: 75 mm}"},
    {"wine-glass", "{wall: [[0, 5 mm], [5 mm, 18 mm], [15 mm, 31 mm], [30 mm, 39 mm], "
                   "[45 mm, 41 mm], [75 mm, 37 mm], [105 mm, 31 mm]], fill: 42 mm}"},
    {"bowl", "{wall: [[0, 30 mm], [15 mm, 45 mm], [30 mm, 55 mm], [65 mm, 67 mm]], fill: 45 mm}"},
    {"beaker", "{radius: 33 mm, height: 93 mm, fill: 58 mm}"},
    {"conical-flask", "{wall: [[0, 41 mm], [100 mm, 16 mm], [135 mm, 16 mm]], fill: 50 mm}"},
    {"food-tray", "{length: 160 mm, width: 110 mm, height: 50 mm, fill: 30 mm}"},
    {0},
};

/* A later file may give another kind of shape, or of fill, which then replaces the earlier. */
static void drop_wall(struct given_cup *cup)
{
    cup->height =
        cup->height == 0 && cup->wall_count ? cup->wall[cup->wall_count - 1].height : cup->height;
    free(cup->wall);
    cup->wall = NULL;
    cup->wall_count = 0;
}

static void took_radius(void *record)
{
    struct given_cup *cup = record;
    if (cup->radius > 0) {
        drop_wall(cup);
        cup->length = cup->width = 0;
    }
}

static void took_wall(void *record)
{
    struct given_cup *cup = record;
    if (cup->wall_count > 0)
        cup->radius = cup->length = cup->width = cup->height = 0;
}

static void took_side(void *record)
{
    struct given_cup *cup = record;
    drop_wall(cup);
    cup->radius = 0;
}

static void took_volume(void *record)
{
    struct given_cup *cup = record;
    cup->fill[0] = cup->fill[1] = 0;
}

static bool took_lone_cup(void *record, struct error *error)
{
    return ((struct settings *)record)->cups.tray_count == 0 ||
           FAIL(error, STATUS_BAD_INPUT,
                "cup has no effect beside the tray in `cups`. " TRAY_REMEDY);
}

static const struct key liquid_keys[] = {
    {"density", AT(struct given_liquid, density), UNIT_DENSITY, 300, 20000, "998.2",
     .help = "Density"},
    {"viscosity", AT(struct given_liquid, viscosity), UNIT_VISCOSITY, 1e-5, 2, "1.002 mPa s",
     .help = "Dynamic viscosity"},
    {0},
};

struct point {
    struct wall_point whole;
};

static const struct key point_keys[] = {
    {"point", VECTOR(struct point, whole), UNIT_LENGTH, 0, 1, .required = true,
     .help = "Height above the inside bottom, and radius there"},
    {0},
};

/* A lone cup has all but the first. */
static const struct key cup_keys[] = {
    {"at", VECTOR(struct given_cup, at), UNIT_LENGTH, -1, 1,
     .help = "Where its axis stands on the tray, along the cup frame's x and y"},
    {"radius", CUP(radius), UNIT_LENGTH, 0.005, 0.5, "30 mm", NONE_IS(0), .then = took_radius,
     .help = "Inside radius of a cylinder"},
    {"wall", LIST(struct given_cup, wall, wall_count, GIVEN_WALL_MAX), .keys = point_keys,
     .then = took_wall,
     .help = "Outline of any round vessel, as [height, radius] from the inside bottom up"},
    {"length", CUP(length), UNIT_LENGTH, 0.01, 1, .then = took_side,
     .help = "Inside length of a box, along the cup's x"},
    {"width", CUP(width), UNIT_LENGTH, 0.01, 1, .then = took_side, .help = "Inside width of a box"},
    {"height", CUP(height), UNIT_LENGTH, 0.005, 1, "80 mm", .word = "auto",
     .help = "Inside height of the rim; with a wall, its top unless given"},
    {"fill", CUP(fill), UNIT_LENGTH, 0.002, 1, "60 mm", .is_range = true,
     .help = "Depth of the liquid; with a range, plans hold for all of it"},
    {"volume", CUP(volume), UNIT_VOLUME, 1e-7, 0.2, .is_range = true, .input_only = true,
     .then = took_volume, .help = "How much liquid, in place of `fill`"},
    {"liquid", CUP(liquid), .preset = "water", .keys = liquid_keys, .stock = liquids,
     .help = "The liquid, by name or by its density and viscosity"},
    {0},
};

static const struct key keys[] = {
    {"cup", AT(struct settings, cups.lone), .preset = "{}", .keys = cup_keys + 1,
     .stock = catalogue, .then_try = took_lone_cup,
     .help = "The vessel, by name or by its shape and fill"},
    {"cups", ARRAY(struct settings, cups.tray, cups.tray_count), .keys = cup_keys,
     .stock = catalogue,
     .help = "A tray, in place of `cup`; a profile's places are those of the first one's surface"},
    {"liquid", AT(struct settings, cups.lone.liquid), .keys = liquid_keys, .stock = liquids,
     .input_only = true,
     .help = "The same as `cup.liquid`; on a tray, the liquid of each cup that names none"},
    {0},
};

/* Two keys that exclude each other, written in one file. */
static bool clash(struct place a, struct place b)
{
    return a.line > 0 && b.line > 0 && strcmp(a.file, b.file) == 0;
}

static bool check_choices(struct given_cup *cup, struct key_origins *origins)
{
    const struct place radius = KEY_PLACE(origins, cup->radius),
                       wall = KEY_PLACE(origins, cup->wall);
    const struct place length = KEY_PLACE(origins, cup->length);
    /* Settings that were written out have "radius: none", in a text that has no file's name. */
    if (clash(wall, length) || ((clash(radius, wall) || clash(radius, length)) && *radius.file))
        return KEY_FAIL(origins, *cup,
                        "has two shapes. Give one of radius, wall, or length and width.");
    if (clash(KEY_PLACE(origins, cup->fill), KEY_PLACE(origins, cup->volume)))
        return KEY_FAIL(origins, cup->volume, "and fill say the same thing. Give one of them.");
    if (cup->radius == 0 && cup->wall_count == 0 && (cup->length == 0 || cup->width == 0))
        return KEY_FAIL(origins, *cup,
                        "needs a shape: a radius, a wall, or both length and width.");
    return cup->height > 0 || cup->wall_count > 0 ||
           KEY_FAIL(origins, cup->height, "can be auto only with a wall. Give the inside height.");
}

static bool check_wall(struct given_cup *cup, struct key_origins *origins)
{
    const struct wall_point *wall = cup->wall;
    if (cup->wall_count < 2 || wall[0].height != 0)
        return KEY_FAIL(origins, cup->wall,
                        "needs two or more of [height, radius], beginning at height 0, such as "
                        "[[0, 29 mm], [110 mm, 43.5 mm]].");
    for (size_t i = 1; i < cup->wall_count; i++) {
        if (wall[i].height < wall[i - 1].height + 1e-6)
            return KEY_FAIL(origins, wall[i],
                            "is no higher than the point before. Give [height, radius] from the "
                            "bottom up; a ledge needs a small rise.");
        if (wall[i].radius < 1e-5)
            return KEY_FAIL(origins, wall[i],
                            "closes the vessel. Only the bottom may have no radius.");
    }
    const double top = wall[cup->wall_count - 1].height;
    return cup->height <= top * (1 + 1e-12) ||
           KEY_FAIL(origins, cup->height, "is above the wall's top, %s. Leave it out.",
                    unit_rounded(top, UNIT_LENGTH).text);
}

static bool find_fill(struct given_cup *cup, struct vessel *vessel, struct key_origins *origins)
{
    const double holds = vessel_volume(vessel, vessel->height);
    const bool by_volume = cup->fill[1] == 0;
    if (by_volume && cup->volume[1] >= holds)
        return KEY_FAIL(origins, cup->volume, "leaves no rim: the cup holds %s.",
                        unit_rounded(holds, UNIT_VOLUME).text);
    for (int end = 0; end < 2 && by_volume; end++)
        cup->fill[end] = vessel_depth(vessel, cup->volume[end]);
    if (cup->fill[0] < 0.002)
        return KEY_FAIL(origins, cup->volume, "is only %s deep. The model needs 2 mm.",
                        unit_rounded(cup->fill[0], UNIT_LENGTH).text);
    vessel->least_fill = cup->fill[0];
    vessel->fill = cup->fill[1];
    if (vessel->fill < vessel->height)
        return true;
    const double *blamed = cup->height > 0 ? &cup->height : cup->at;
    const bool fill_given = KEY_GIVEN(origins, cup->fill);
    key_refuse(origins, fill_given ? cup->fill : blamed,
               fill_given ? sizeof cup->fill : sizeof *blamed,
               "leaves no rim: the cup is %s high and filled to %s.",
               unit_rounded(vessel->height, UNIT_LENGTH).text,
               unit_rounded(vessel->fill, UNIT_LENGTH).text);
    return false;
}

static bool make_vessel(struct given_cup *cup, struct vessel *vessel, struct key_origins *origins)
{
    if (!check_choices(cup, origins) || (cup->wall_count && !check_wall(cup, origins)))
        return false;
    *vessel = cup->wall_count   ? vessel_round(cup->wall, cup->wall_count, 0)
              : cup->radius > 0 ? vessel_cylinder(cup->radius, 0, cup->height)
                                : vessel_box(cup->length, cup->width, 0, cup->height);
    vessel->height = cup->height > 0 ? lesser(cup->height, vessel->height) : vessel->height;
    vessel->density = cup->liquid.density;
    vessel->viscosity = cup->liquid.viscosity;
    struct error reason;
    return find_fill(cup, vessel, origins) &&
           (vessel_is_covered(vessel, &reason) || KEY_FAIL(origins, *cup, "%s", reason.text));
}

/* Rims may overhang one another, but no vessel's middle can be inside another. */
static bool place_on_tray(struct given_cups *cups, struct payload *payload, size_t index,
                          struct key_origins *origins)
{
    struct vessel *vessel = &payload->vessels[index];
    for (int axis = 0; axis < 2; axis++)
        vessel->at[axis] = cups->tray[index].at[axis] - cups->tray[0].at[axis];
    for (const struct vessel *other = payload->vessels; other < vessel; other++)
        if (vessel_surrounds(other, vessel->at) || vessel_surrounds(vessel, other->at))
            return KEY_FAIL(origins, cups->tray[index],
                            "stands inside cup %td. Give each its own place, as in at: [0, 90 mm].",
                            other - payload->vessels + 1);
    return true;
}

static bool finish(struct settings *settings, struct key_origins *origins)
{
    struct given_cups *cups = &settings->cups;
    struct payload *payload = &settings->profile.payload;
    const struct place lone = KEY_PLACE(origins, cups->lone);
    if (cups->tray_count && clash(lone, KEY_PLACE(origins, cups->tray)) && *lone.file)
        return KEY_FAIL(origins, cups->lone,
                        "has no effect beside the tray in `cups`. " TRAY_REMEDY);
    payload->count = cups->tray_count ? cups->tray_count : 1;
    if (cups->tray_count == 0 && !make_vessel(&cups->lone, payload->vessels, origins))
        return false;
    for (size_t i = 0; i < cups->tray_count; i++) {
        struct given_cup *cup = &cups->tray[i];
        if (!KEY_GIVEN(origins, cup->liquid))
            cup->liquid = cups->lone.liquid;
        if (!make_vessel(cup, &payload->vessels[i], origins) ||
            !place_on_tray(cups, payload, i, origins))
            return false;
    }
    struct error reason;
    return payload_prepare(payload, &reason) ||
           (cups->tray_count ? KEY_FAIL(origins, cups->tray, "%s", reason.text)
                             : KEY_FAIL(origins, cups->lone.fill, "%s", reason.text));
}

const struct key_section cup_section = {"Vessels", keys, finish};
