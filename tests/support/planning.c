#include "support/planning.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/check.h"

#define DT 0.001 /* s */

const struct planned *try_plan(const char *rig, const char *format, ...)
{
    static struct planned planned;
    static bool loaded;
    static const char *path;
    free(planned.plan);
    if (loaded)
        settings_free(&planned.settings);
    path = path ? path : scratch_path("profile.yaml");
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(file, format, arguments);
    va_end(arguments);
    fclose(file);
    struct settings *settings = &planned.settings;
    loaded = settings_load(settings, &(struct settings_sources){.rig = rig, .profile = path},
                           &planned.error);
    const struct plan_request request = {.rig = &settings->rig, .profile = &settings->profile};
    planned.plan = loaded ? plan_profile(&request, &planned.error) : NULL;
    return &planned;
}

const struct planned *check_planned(const struct planned *planned, const char *file, int line)
{
    check_succeeds(planned->plan != NULL, &planned->error, file, line);
    return planned;
}

struct judge {
    const struct settings *settings;
    double angle[4][MAX_JOINTS]; /* newest first */
    struct pose cup[3];
    struct liquid_model model;
    struct liquid_stepper steppers[PITCHES];
    struct liquid liquid[PITCHES];
    struct judgement verdict;
};

static void judge_rates(struct judge *judge, const double angle[MAX_JOINTS])
{
    const struct rig *rig = &judge->settings->rig;
    struct judgement *verdict = &judge->verdict;
    for (int j = 0; j < JOINTS; j++) {
        double a = angle[j], b = judge->angle[0][j], c = judge->angle[1][j], d = judge->angle[2][j];
        verdict->speed = fmax(verdict->speed, fabs(a - b) / DT / rig->robot.limits.speed[j]);
        verdict->accel =
            fmax(verdict->accel, fabs(a - 2 * b + c) / (DT * DT) / rig->robot.limits.accel[j]);
        verdict->jerk = fmax(verdict->jerk, fabs(a - 3 * b + 3 * c - d) / (DT * DT * DT) /
                                                rig->robot.limits.jerk[j]);
        judge->angle[2][j] = c;
        judge->angle[1][j] = b;
        judge->angle[0][j] = a;
    }
    verdict->in_range = verdict->in_range && robot_outside_range(&rig->robot, angle) < 0;
}

static struct vec3 second_difference(struct vec3 a, struct vec3 b, struct vec3 c)
{
    return vec3_scale(vec3_add_scaled(vec3_add(a, c), b, -2), 1 / (DT * DT));
}

static double judge_liquid(struct judge *judge, const double angle[MAX_JOINTS])
{
    struct pose *cup = judge->cup;
    cup[2] = cup[1];
    cup[1] = cup[0];
    cup[0] = robot_cup_pose(&judge->settings->rig.robot, angle);
    const struct cup_motion motion = {
        .accel = second_difference(cup[0].position, cup[1].position, cup[2].position),
        .axis = cup[1].rotation.z,
        .axis_rate = vec3_scale(vec3_sub(cup[0].rotation.z, cup[2].rotation.z), 1 / (2 * DT)),
        .axis_accel = second_difference(cup[0].rotation.z, cup[1].rotation.z, cup[2].rotation.z)};
    struct judgement *verdict = &judge->verdict;
    double wave = 0;
    for (int p = 0; p < PITCHES; p++) {
        struct liquid_drive drive = liquid_feel(&judge->liquid[p], &motion);
        verdict->heave = fmax(verdict->heave, fabs(drive.axial / GRAVITY - 1));
        wave =
            fmax(wave, liquid_step(&judge->liquid[p], &judge->model, &judge->steppers[p], &drive));
    }
    verdict->wave = fmax(verdict->wave, wave);
    verdict->end_tilt = vec3_angle(motion.axis, VEC3_UP);
    verdict->tilt = fmax(verdict->tilt, verdict->end_tilt);
    verdict->end = cup[1].position;
    verdict->lowest = fmin(verdict->lowest, verdict->end.z);
    return wave;
}

struct judgement judge_plan(const struct settings *settings, const struct plan *plan)
{
    struct judge judge = {.settings = settings, .verdict = {.lowest = INFINITY, .in_range = true}};
    liquid_model_init(&judge.model, &settings->profile.cup);
    judge.model.damping *= 0.79; /* as the planner has it */
    for (int i = 0; i < PITCHES; i++) {
        judge.liquid[i] = liquid_at_rest();
        liquid_stepper_init(&judge.steppers[i], &judge.model, DT,
                            1 + (i - 1) * settings->profile.limits.spread);
    }
    for (int i = 0; i < 3; i++) {
        plan_start(plan, judge.angle[i]);
        judge.cup[i] = robot_cup_pose(&settings->rig.robot, judge.angle[i]);
    }
    struct plan_cursor cursor;
    plan_cursor_begin(&cursor, plan);
    while (cursor.time < plan_duration(plan) + 1) {
        /* The differences tell of the instant before this step. */
        bool playing = cursor.time < plan_duration(plan);
        plan_cursor_advance(&cursor, plan, &settings->rig, DT);
        judge_rates(&judge, cursor.joints.angle);
        double wave = judge_liquid(&judge, cursor.joints.angle);
        judge.verdict.residual = playing ? 0 : fmax(judge.verdict.residual, wave);
    }
    for (int j = 0; j < JOINTS; j++)
        assert_true(cursor.joints.speed[j] == 0 && cursor.joints.accel[j] == 0);
    return judge.verdict;
}

struct judgement judge_joints(const struct planned *planned)
{
    struct judgement verdict = judge_plan(&planned->settings, planned->plan);
    assert_true(verdict.in_range);
    assert_below(verdict.speed, 1);
    assert_below(verdict.accel, 1);
    assert_below(verdict.jerk, 1);
    double predicted = plan_summary(planned->plan).wave;
    assert_near(verdict.wave, predicted, 0.01 * predicted + 1e-5);
    return verdict;
}

struct judgement judge_all(const struct planned *planned)
{
    const struct plan_limits *limits = &planned->settings.profile.limits;
    struct judgement verdict = judge_joints(planned);
    assert_below(verdict.wave, limits->wave);
    assert_below(verdict.residual, limits->residual);
    assert_below(verdict.heave, limits->heave);
    return verdict;
}

void trace_plan(const struct planned *planned,
                void (*visit)(void *context, double time, const struct joint_state *joints,
                              struct vec3 place),
                void *context)
{
    const struct rig *rig = &planned->settings.rig;
    struct plan_cursor cursor;
    plan_cursor_begin(&cursor, planned->plan);
    for (bool playing = true; playing;) {
        playing = plan_cursor_advance(&cursor, planned->plan, rig, 0.005);
        visit(context, cursor.time, &cursor.joints,
              robot_cup_pose(&rig->robot, cursor.joints.angle).position);
    }
}
