/* What a real arm says of itself outranks its rig file: its calibrated ranges, and its supply. */
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "daemon/daemon.h"
#include "model/dynamics.h"

#define NEAR_STOP (15 * DEGREE) /* the stops of real SO-101s lie this near their drawing's */
#define SAME_ANGLE (0.01 * DEGREE)
#define SAME_SUPPLY 0.05 /* share by which a supply is usually off its label */

/*
 * One end of a range, counted outwards. The nearer of the two holds, since a rig may keep a joint
 * short on purpose. But an arm rests on its stops, and must be able to rise from there.
 */
static double range_end(double rigs, double servos, double park, double found)
{
    bool rests_there = park > rigs - NEAR_STOP || found > rigs;
    return rests_there && servos < rigs + NEAR_STOP ? servos : lesser(rigs, servos);
}

static void adopt_range(struct daemon *daemon, int j, struct settings_sources *changes)
{
    const struct rig *rig = &daemon->settings.rig;
    const struct arm_facts *facts = &daemon->facts;
    const struct link *link = &rig->robot.links[j];
    double lower = -range_end(-link->lower, -facts->low[j], -rig->park[j], -facts->angle[j]);
    double upper = range_end(link->upper, facts->high[j], rig->park[j], facts->angle[j]);
    changes->set[changes->set_count++] = file_format("joints.%d.lower=%.17g rad", j + 1, lower);
    changes->set[changes->set_count++] = file_format("joints.%d.upper=%.17g rad", j + 1, upper);
    changes->set[changes->set_count++] =
        file_format("park.%d=%.17g rad", j + 1, clamp(rig->park[j], lower, upper));
    if (greater(fabs(lower - link->lower), fabs(upper - link->upper)) > DEGREE)
        notes_add(&daemon->notes, "%s: %.1f to %.1f deg, by its calibration", link->name,
                  lower / DEGREE, upper / DEGREE);
}

/* Through the settings' text, so that clients, logs and replay all see the same rig. */
bool facts_adopt(struct daemon *daemon, struct error *error)
{
    struct settings *settings = &daemon->settings;
    const struct robot *robot = &settings->rig.robot;
    const double supply = daemon->facts.voltage;
    bool other_supply = supply > 0 && fabs(supply / robot->servos[0].voltage - 1) > SAME_SUPPLY;
    struct settings_sources changes = {0};
    for (int j = 0; j < robot->joint_count; j++) {
        if (daemon->facts.high[j] > daemon->facts.low[j])
            adopt_range(daemon, j, &changes);
        if (!other_supply)
            continue;
        /* The rig file's figures are scaled; those of a servo model follow by themselves. */
        struct servo *given = &settings->servos.given[j];
        given->voltage = robot->servos[j].voltage;
        *given = servo_at_supply(given, round(10 * supply) / 10);
    }
    AUTO_FREE char *text = settings_text(settings);
    settings_free(settings);
    bool good = settings_from_text(settings, text, &changes, error);
    while (changes.set_count > 0)
        free((char *)changes.set[--changes.set_count]);
    if (!good)
        error_prefix(error, "With the arm's own ranges and supply, ");
    else if (supply > 0)
        notes_add(&daemon->notes,
                  "supply: %.1f V, on which the arm can hold %.0f g at the ready pose", supply,
                  floor(1e3 * robot_capacity(robot, settings->rig.ready)));
    return good;
}

void facts_explain(const struct daemon *daemon, struct error *error)
{
    const struct arm_facts *facts = &daemon->facts;
    const struct robot *robot = &daemon->settings.rig.robot;
    for (int j = 0; j < robot->joint_count; j++) {
        const struct link *link = &robot->links[j];
        bool own = fabs(link->lower - facts->low[j]) < SAME_ANGLE ||
                   fabs(link->upper - facts->high[j]) < SAME_ANGLE;
        size_t used = strlen(error->text);
        if (own && facts->high[j] > facts->low[j] && strstr(error->text, link->name) &&
            strstr(error->text, "range"))
            snprintf(error->text + used, sizeof error->text - used,
                     " The calibrated range of %s is %.1f to %.1f deg.", link->name,
                     facts->low[j] / DEGREE, facts->high[j] / DEGREE);
    }
}
