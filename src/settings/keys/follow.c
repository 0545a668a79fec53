/* The keys of the step `follow`, and its file of targets. */
#include "plan/follow/target.h"
#include "plan/plan.h"
#include "settings/csv.h"
#include "settings/step_keys.h"

#define CLOCK_TIME 600.0    /* a first time past this is from some other clock, s */
#define NO_ARM_REACHES 20.0 /* m */

enum { TARGETS_MAX = 50000 };

struct loading {
    struct step *step;
    double origin, last; /* of the file's times, s */
    double nearest;      /* of its targets to the base, m */
};

/* A row without a whole place is a target that was lost, so the last one stands. */
static bool take_row(void *context, const double *row, struct error *error)
{
    struct loading *loading = context;
    if (isnan(loading->origin))
        loading->origin = row[0] < 0 || row[0] > CLOCK_TIME ? row[0] : 0;
    if (row[0] < loading->last)
        return FAIL(error, STATUS_BAD_INPUT, "t goes back, from %g to %g s. Sort the rows by time.",
                    loading->last, row[0]);
    loading->last = row[0];
    if (row[0] - loading->origin > PLAN_LONGEST)
        return FAIL(error, STATUS_BAD_INPUT, "t is past the limit of %g s. Give it in seconds.",
                    PLAN_LONGEST);
    const struct vec3 at = target_brought_in((struct vec3){row[1], row[2], row[3]});
    if (isnan(at.x))
        return true;
    struct step *step = loading->step;
    step->targets = grown(step->targets, step->target_count, sizeof *step->targets);
    step->targets[step->target_count++] = (struct timed_target){row[0] - loading->origin, at};
    loading->nearest = lesser(loading->nearest, vec3_length(at));
    return true;
}

static bool load_targets(void *record, struct error *error)
{
    static const struct csv_column columns[] = {
        {.name = "t"}, {"x", .gaps = true}, {"y", .gaps = true}, {"z", .gaps = true}};
    struct loading loading = {record, NAN, -INFINITY, INFINITY};
    const char *path = loading.step->text.file;
    loading.step->target_count = 0;
    if (!csv_read(&(struct csv_request){path, columns, COUNT_OF(columns), TARGETS_MAX}, take_row,
                  &loading, error))
        return false;
    return loading.nearest < NO_ARM_REACHES ||
           FAIL(error, STATUS_BAD_INPUT,
                "%s has no target within %g m of the arm. Give x, y and z in metres.", path,
                NO_ARM_REACHES);
}

static const struct key target_keys[] = {
    {"t", AT(struct timed_target, time), UNIT_TIME, 0, PLAN_LONGEST, .required = true,
     .help = "From the step's start"},
    {"at", VECTOR(struct timed_target, at), UNIT_LENGTH, -TARGET_FURTHEST - 1, TARGET_FURTHEST + 1,
     .is_place = true, .required = true, .help = "For the centre of the still surface"},
    {0},
};

const struct key follow_keys[] = {
    {"file", AT(struct step, text.file), .input_only = true, .then_try = load_targets,
     .is_path = true, .help = "A CSV file with the columns t, x, y and z, in s and m"},
    {"targets", LIST(struct step, targets, target_count, TARGETS_MAX), .keys = target_keys,
     .help = "The rows themselves, as a trial's log keeps them"},
    {0},
};

bool follow_finish(struct step *step, struct key_origins *origins)
{
    for (size_t i = 1; i < step->target_count; i++)
        if (step->targets[i].time < step->targets[i - 1].time)
            return KEY_FAIL(origins, step->targets[i].time, "goes back. Sort the targets by time.");
    return step->target_count > 0 ||
           KEY_FAIL(origins, *step, "needs a \"file\", with the columns t, x, y and z.");
}
