#include "sim/table.h"

/* All of these are estimates for a plastic cup on a desk, between rubber pads. */
#define CONTACT_RATE 100.0      /* of the held mass on the pads, rad/s */
#define CONTACT_DAMPING 0.6     /* ratio */
#define GRIP_HOLDS 0.003        /* squeeze of the pads at which the cup slides: three weights, m */
#define DRAGGING 0.05           /* a slower rattle of the jaws stays in the pads, m/s */
#define NUDGE 0.002             /* that a standing cup can be pushed without tipping, m */
#define SAFE_FALL 0.003         /* m */
#define SAFE_LEAN (10 * DEGREE) /* from which a cup that is let go of rocks back, unspilled */

static void befall(struct sim_table *table, enum mishap mishap)
{
    if (table->mishap == MISHAP_NONE)
        table->mishap = mishap;
}

static void list_cups(struct sim_table *table)
{
    table->standing.obstacle_count = 0;
    scene_add_cups(&table->standing, table->payload, &table->scene.cups);
}

static struct vec3 stood(const struct sim_table *table, struct vec3 place)
{
    return vec3_add_scaled(place, VEC3_UP, -scene_height(&table->scene, table->payload, place));
}

void table_stage(struct sim_table *table, const struct scene *scene)
{
    struct standing_cups *cups = &table->scene.cups;
    table->scene = *scene;
    table->mishap = MISHAP_NONE;
    if (scene->staged)
        scene_raise(&table->scene, INFINITY, table->error);
    for (size_t i = 0; i < cups->count; i++)
        cups->at[i] = stood(table, vec3_add(cups->at[i], table->cup_error));
    list_cups(table);
}

bool table_offers(const struct sim_table *table, struct vec3 place)
{
    return !table->scene.staged || standing_find(&table->scene.cups, table->payload, place) >= 0;
}

bool table_take(struct sim_table *table, struct vec3 place)
{
    const bool found = table_offers(table, place);
    const double height = scene_height(&table->scene, table->payload, place);
    if (!found)
        befall(table, MISHAP_MISSED);
    const bool was_standing = standing_take(&table->scene.cups, table->payload, place);
    table->seat =
        was_standing ? -height - GRAVITY / square(CONTACT_RATE) : 0; /* it bears it still */
    list_cups(table);
    return found;
}

void table_put(struct sim_table *table, struct pose cup)
{
    table->seat = table->steadied = 0;
    table->push = (struct vec3){0};
    if (!table->scene.staged)
        return;
    if (scene_height(&table->scene, table->payload, cup.position) > SAFE_FALL)
        befall(table, MISHAP_DROPPED);
    else if (vec3_angle(cup.rotation.z, VEC3_UP) > SAFE_LEAN)
        befall(table, MISHAP_KNOCKED);
    else
        standing_add(&table->scene.cups, stood(table, cup.position));
    list_cups(table);
}

void table_bear(struct sim_table *table, const struct body_motion *cup, double mass)
{
    const double squeeze = -scene_height(&table->scene, table->payload, cup->pose.position);
    table->push.z = table->steadied = 0;
    if (squeeze <= 0 || vec3_angle(cup->pose.rotation.z, VEC3_UP) > SAFE_LEAN)
        return;
    table->seat += greater(squeeze - GRIP_HOLDS, 0);
    const double give = squeeze - 2 * CONTACT_DAMPING / CONTACT_RATE * cup->velocity.z;
    table->push.z = mass * square(CONTACT_RATE) * clamp(give, 0, GRIP_HOLDS);
    if (vec3_length(cup->velocity) < DRAGGING)
        table->steadied = lesser(square(CONTACT_RATE) * squeeze / GRAVITY, 1);
}

void table_strike(struct sim_table *table, const struct robot *robot,
                  const double angle[MAX_JOINTS])
{
    struct standing_cups *cups = &table->scene.cups;
    if (cups->count == 0)
        return;
    struct robot_frames frames;
    robot_place(robot, angle, &frames);
    const struct gap gap = scene_obstacle_gaps(&table->standing, robot, &frames).least;
    if (gap.distance > -NUDGE)
        return;
    befall(table, MISHAP_KNOCKED);
    cups->at[gap.other] = cups->at[--cups->count];
    list_cups(table);
}
