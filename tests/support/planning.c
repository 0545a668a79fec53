#include "support/planning.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/check.h"

#define DT 0.001 /* s */

void only_in_release(void)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip();
#endif
}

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
    struct payload payload;
    struct payload_stepper steppers[FREQUENCY_SCALES];
    struct payload_waves waves[FREQUENCY_SCALES];
    struct judgement verdict;
};

static void judge_rates(struct judge *judge, const double angle[MAX_JOINTS])
{
    const struct rig *rig = &judge->settings->rig;
    struct judgement *verdict = &judge->verdict;
    for (int j = 0; j < rig->robot.joint_count; j++) {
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

static struct vec3 small_turn(struct mat3 m)
{
    return vec3_scale((struct vec3){m.y.z - m.z.y, m.z.x - m.x.z, m.x.y - m.y.x}, 0.5);
}

static double judge_liquid(struct judge *judge, const double angle[MAX_JOINTS])
{
    struct pose *cup = judge->cup;
    cup[2] = cup[1];
    cup[1] = cup[0];
    cup[0] = robot_cup_pose(&judge->settings->rig.robot, angle);
    /* In the axes of the middle pose, the turns before and after it are small. */
    const struct mat3 back = mat3_transpose(cup[1].rotation);
    const struct vec3 after = small_turn(mat3_multiply(back, cup[0].rotation));
    const struct vec3 before = small_turn(mat3_multiply(back, cup[2].rotation));
    const struct vec3 accel = second_difference(cup[0].position, cup[1].position, cup[2].position);
    const struct slosh_drive drive = {mat3_apply(back, specific_force(accel)),
                                      vec3_scale(vec3_sub(after, before), 1 / (2 * DT)),
                                      second_difference(after, (struct vec3){0}, before)};
    struct judgement *verdict = &judge->verdict;
    double wave = 0;
    verdict->heave = fmax(verdict->heave, fabs(drive.force.z / GRAVITY - 1));
    for (int i = 0; i < FREQUENCY_SCALES; i++)
        wave = fmax(
            wave,
            accurate_step(&judge->payload, &judge->steppers[i], &judge->waves[i], &drive).wave);
    verdict->wave = fmax(verdict->wave, wave);
    verdict->end_tilt = vec3_angle(cup[1].rotation.z, VEC3_UP);
    verdict->tilt = fmax(verdict->tilt, verdict->end_tilt);
    verdict->end = cup[1].position;
    verdict->lowest = fmin(verdict->lowest, verdict->end.z);
    return wave;
}

struct judgement judge_plan(const struct settings *settings, const struct plan *plan)
{
    struct judge judge = {.settings = settings, .verdict = {.lowest = INFINITY, .in_range = true}};
    judge.payload = settings->profile.payload;
    for (int i = 0; i < judge.payload.liquid_count; i++)
        judge.payload.liquids[i].damping *= 0.79; /* as the planner has it */
    for (int i = 0; i < FREQUENCY_SCALES; i++)
        payload_stepper_init(&judge.steppers[i], &judge.payload, DT,
                             1 + (i - 1) * settings->profile.limits.spread);
    for (int i = 0; i < 3; i++) {
        plan_start(plan, judge.angle[i]);
        judge.cup[i] = robot_cup_pose(&settings->rig.robot, judge.angle[i]);
    }
    struct plan_cursor cursor;
    plan_cursor_begin(&cursor, plan);
    while (cursor.time < plan_duration(plan) + 1) {
        /* The differences tell of the instant before this step. */
        bool playing = cursor.time < plan_duration(plan);
        plan_cursor_advance(&cursor, plan, DT);
        judge_rates(&judge, cursor.joints.angle);
        double wave = judge_liquid(&judge, cursor.joints.angle);
        judge.verdict.residual = playing ? 0 : fmax(judge.verdict.residual, wave);
    }
    for (int j = 0; j < MAX_JOINTS; j++)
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
        playing = plan_cursor_advance(&cursor, planned->plan, 0.005);
        visit(context, cursor.time, &cursor.joints,
              robot_cup_pose(&rig->robot, cursor.joints.angle).position);
    }
}
