#include "daemon/facts.h"

#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "model/capacity.h"

#define NEAR_STOP (15 * DEGREE) /* the stops of real SO-101s lie this near their drawing's */
#define SAME_ANGLE (0.01 * DEGREE)
#define SAME_SUPPLY 0.05 /* share by which a supply is usually off its label */

static bool has_limits(const struct arm_facts *facts, int j)
{
    return facts->high[j] > facts->low[j];
}

/*
 * One end of a range, counted outwards. The nearer of the two holds, since a rig may keep a joint
 * short on purpose. But an arm rests on its stops, and must be able to rise from there.
 */
static double range_end(double rigs, double servos, double park, double found)
{
    bool rests_there = park > rigs - NEAR_STOP || found > rigs;
    return rests_there && servos < rigs + NEAR_STOP ? servos : lesser(rigs, servos);
}

static void add_set(struct settings_sources *changes, char *set)
{
    changes->set[changes->set_count++] = set;
}

static void adopt_range(const struct rig *rig, const struct arm_facts *facts, int j,
                        struct settings_sources *changes, struct notes *notes)
{
    const struct link *link = &rig->robot.links[j];
    double lower = -range_end(-link->lower, -facts->low[j], -rig->park[j], -facts->angle[j]);
    double upper = range_end(link->upper, facts->high[j], rig->park[j], facts->angle[j]);
    add_set(changes, file_format("joints.%d.lower=%.17g rad", j + 1, lower));
    add_set(changes, file_format("joints.%d.upper=%.17g rad", j + 1, upper));
    add_set(changes, file_format("park.%d=%.17g rad", j + 1, clamp(rig->park[j], lower, upper)));
    if (greater(fabs(lower - link->lower), fabs(upper - link->upper)) > DEGREE)
        notes_add(notes, "%s: %.1f to %.1f deg, by its calibration", link->name, lower / DEGREE,
                  upper / DEGREE);
}

/* Figures that the rig file gives are scaled; those of a servo model follow by themselves. */
static void adopt_supply(struct settings *settings, double voltage)
{
    for (int j = 0; j < settings->rig.robot.joint_count; j++) {
        struct servo *given = &settings->servos.given[j];
        given->voltage = settings->rig.robot.servos[j].voltage;
        *given = servo_at_supply(given, voltage);
    }
}

/* Through the settings' text, so that clients, logs and replay all see the same rig. */
static bool apply(struct settings *settings, struct settings_sources *changes, struct error *error)
{
    struct settings changed;
    char *text = settings_text(settings);
    bool good = settings_from_text(&changed, text, changes, error);
    free(text);
    while (changes->set_count > 0)
        free((char *)changes->set[--changes->set_count]);
    if (!good) {
        error_prefix(error, "With the arm's own ranges and supply, ");
        return false;
    }
    settings_free(settings);
    *settings = changed;
    return true;
}

bool facts_adopt(struct settings *settings, const struct arm_facts *facts, struct notes *notes,
                 struct error *error)
{
    const struct robot *robot = &settings->rig.robot;
    struct settings_sources changes = {0};
    for (int j = 0; j < robot->joint_count; j++)
        if (has_limits(facts, j))
            adopt_range(&settings->rig, facts, j, &changes, notes);
    if (facts->voltage > 0 && fabs(facts->voltage / robot->servos[0].voltage - 1) > SAME_SUPPLY)
        adopt_supply(settings, round(10 * facts->voltage) / 10);
    if (!apply(settings, &changes, error))
        return false;
    if (facts->voltage > 0)
        notes_add(notes, "supply: %.1f V, on which the arm can hold %.0f g at the ready pose",
                  facts->voltage, floor(1e3 * robot_capacity(robot, settings->rig.ready)));
    return true;
}

void facts_explain(const struct arm_facts *facts, const struct robot *robot, struct error *error)
{
    for (int j = 0; j < robot->joint_count; j++) {
        const struct link *link = &robot->links[j];
        bool own = fabs(link->lower - facts->low[j]) < SAME_ANGLE ||
                   fabs(link->upper - facts->high[j]) < SAME_ANGLE;
        size_t used = strlen(error->text);
        if (own && has_limits(facts, j) && strstr(error->text, link->name) &&
            strstr(error->text, "range"))
            snprintf(error->text + used, sizeof error->text - used,
                     " The calibrated range of %s is %.1f to %.1f deg.", link->name,
                     facts->low[j] / DEGREE, facts->high[j] / DEGREE);
    }
}
