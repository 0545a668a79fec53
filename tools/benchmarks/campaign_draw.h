/* The random rigs, cups, moves and faults of the fault campaign. */
#pragma once

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "math/random.h"
#include "plan/strategy.h"
#include "settings/settings.h"

enum { SETS = 8, SET_SIZE = 256 };

/* What `spillrig sim across` needs to be given for the same trial. */
struct incident {
    struct settings_sources sources;
    bool has_wire; /* its rig can be emulated, at its rate */
    char sets[SETS][SET_SIZE];
};

static inline size_t draw_index(struct random *random, size_t count)
{
    return random_bits(random) % count;
}

static inline bool draw_chance(struct random *random, double share)
{
    return random_between(random, 0, 1) < share;
}

/* Evenly in the logarithm, so that small faults are tried as often as large ones. */
static inline double draw_size(struct random *random, double least, double most)
{
    return exp(random_between(random, log(least), log(most)));
}

static inline struct vec3 draw_vector(struct random *random, double least, double most)
{
    struct vec3 direction;
    direction.x = random_normal(random);
    direction.y = random_normal(random);
    direction.z = random_normal(random);
    return vec3_scale(vec3_unit(direction), draw_size(random, least, most));
}

__attribute__((format(printf, 2, 3))) static inline void scene_set(struct incident *scene,
                                                                   const char *format, ...)
{
    char *text = scene->sets[scene->sources.set_count];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, SET_SIZE, format, arguments);
    va_end(arguments);
    scene->sources.set[scene->sources.set_count++] = text;
}

static inline void draw_point(struct random *random, char text[64])
{
    double reach = random_between(random, 0.26, 0.42), turn = random_between(random, -0.9, 0.9);
    snprintf(text, 64, "[%.3f, %.3f, %.3f]", reach * cos(turn), reach * sin(turn),
             random_between(random, 0.07, 0.28));
}

/* It may be out of reach, or too heavy: the planner then refuses it, and another is drawn. */
static inline void draw_scene(struct incident *scene, struct random *random)
{
    static const char *const rigs[] = {"so101", "so101", "ideal", "wx250", "modbus-arm"};
    static const int rates[] = {20, 50, 100, 200, 500, 1000};
    scene->sources = (struct settings_sources){.rig = rigs[draw_index(random, COUNT_OF(rigs))],
                                               .profile = "across"};
    size_t strategies = 1;
    while (strategy_at(strategies))
        strategies++;
    scene_set(scene, "strategy=%s", strategy_at(draw_index(random, strategies))->name);
    const bool other_rate = draw_chance(random, 0.25);
    scene->has_wire = !other_rate && strcmp(scene->sources.rig, "ideal") != 0;
    if (other_rate)
        scene_set(scene, "rate=%d", rates[draw_index(random, COUNT_OF(rates))]);
    double radius = random_between(random, 0.018, 0.045);
    double fill = radius * random_between(random, 0.8, 2.5);
    scene_set(scene, "cup={radius: %.4f, fill: %.4f, height: %.4f}", radius, fill,
              fill + random_between(random, 0.012, 0.030));
    /* A quarter of the moves are bold ones, which leave a fault or a stop little room. */
    if (draw_chance(random, 0.25))
        scene_set(scene, "limits={wave: %.4f, spill_risk: none}", draw_size(random, 0.002, 0.010));
    char points[3][64];
    for (int i = 0; i < 3; i++)
        draw_point(random, points[i]);
    scene_set(scene, "start=%s", points[0]);
    if (draw_chance(random, 0.75))
        scene_set(scene, "steps=[{move: {to: %s}}]", points[1]);
    else
        scene_set(scene, "steps=[{move: {to: %s}}, {move: {to: %s}}]", points[1], points[2]);
}

static inline void draw_target(struct injection *fault, const struct robot *robot,
                               struct random *random)
{
    bool sensor = !injection_is_physical(fault->kind);
    fault->imu = sensor && draw_chance(random, 0.4);
    bool whole = fault->kind == INJECT_UNPLUG || (sensor && draw_chance(random, 0.25));
    fault->joints = fault->imu ? 0
                    : whole    ? robot_all_joints(robot)
                               : 1U << draw_index(random, (size_t)robot->joint_count);
}

static inline void draw_error(struct injection *fault, struct random *random, double scale)
{
    if (!fault->imu)
        fault->amount = scale * copysign(draw_size(random, 0.01, 1), random_normal(random));
    else if (draw_chance(random, 0.5))
        fault->gyro = draw_vector(random, 0.02 * scale, 4 * scale);
    else
        fault->accel = draw_vector(random, 0.2 * scale, 15 * scale);
}

/* One fault, which starts within `span` seconds. */
static inline struct injection draw_fault(struct random *random, const struct robot *robot,
                                          double span)
{
    struct injection fault = {.kind = (enum injection_kind)draw_index(random, INJECTION_KINDS)};
    fault.at = random_between(random, 0, span);
    fault.duration = draw_chance(random, 0.6) ? INFINITY : draw_size(random, 0.02, 1);
    draw_target(&fault, robot, random);
    if (fault.kind == INJECT_OFFSET || fault.kind == INJECT_NOISE)
        draw_error(&fault, random, fault.kind == INJECT_OFFSET ? 1 : 0.3);
    else if (fault.kind == INJECT_DELAY)
        fault.amount = draw_size(random, 0.01, INJECTED_DELAY_MAX);
    else if (fault.kind == INJECT_CORRUPT || fault.kind == INJECT_BROWNOUT)
        fault.amount = random_between(random, 0.05, 0.95);
    else if (fault.kind == INJECT_TORQUE)
        fault.amount = copysign(draw_size(random, 0.1, 4), random_normal(random));
    else if (fault.kind == INJECT_PUSH)
        fault.vector = draw_vector(random, 0.5, 20);
    else if (fault.kind == INJECT_SLIP)
        fault.vector = draw_vector(random, 1 * DEGREE, 30 * DEGREE);
    return fault;
}
