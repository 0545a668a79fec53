/* What the user asks for: a cup, a strategy, limits and steps. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "model/payload.h"
#include "motion/constraint.h"

enum step_kind {
    STEP_MOVE,
    STEP_DWELL,
    STEP_GO,
    STEP_PICK,
    STEP_PLACE,
    STEP_GRIP,
    STEP_RELEASE,
    STEP_VIA,
    STEP_CIRCLE,
    STEP_EIGHT,
    STEP_TABLE,
    STEP_JOINTS,
    STEP_TRAJECTORY,
    STEP_STEP,
    STEP_SINE,
    STEP_CHIRP,
    STEP_FOLLOW,
    STEP_REPEAT,
    STEP_KINDS
};

enum plane { PLANE_XY, PLANE_XZ, PLANE_YZ };

/* What an excitation drives: a joint by its index, or the cup along an axis of the base frame. */
enum { CHANNEL_X = MAX_JOINTS, CHANNEL_Y, CHANNEL_Z };

enum { AMPLITUDE_SIZE = 32 };

/* As a file gives them, until the members of struct step are worked out. Planning reads none. */
struct step_text {
    char file[512];
    char joint[NAME_SIZE];
    char amplitude[AMPLITUDE_SIZE], end_amplitude[AMPLITUDE_SIZE];
};

/* One point of another planner's trajectory. A count is that of the joints, or 0 if not given. */
struct waypoint {
    double time; /* s */
    struct joint_state joints;
    int angle_count, speed_count, accel_count;
};

struct timed_target {
    double time;    /* from the step's start, s */
    struct vec3 at; /* m */
};

struct step {
    enum step_kind kind;
    int line;       /* in the profile's file, for messages */
    struct vec3 to; /* move: centre of the still surface, m */
    double yaw;     /* move: at its end, if `turns_cup`; rad */
    bool turns_cup;
    double duration; /* s; 0 for as short as the limits allow. Of a `step`, each way */

    struct vec3 *points; /* via, table: m; the profile owns them */
    size_t point_count;

    struct timed_target *targets; /* follow: the profile owns them */
    size_t target_count;

    struct vec3 centre; /* circle: m */
    double radius;      /* circle: m; 0 for one through the cup */
    double size[2];     /* eight: along the two axes of its plane, m */
    enum plane plane;   /* circle, eight */
    double turns;       /* circle, eight: negative for clockwise */

    double angles[MAX_JOINTS]; /* joints: rad */
    bool relative;             /* joints: the angles are added to the present ones */

    struct waypoint *waypoints; /* trajectory: the profile owns them */
    size_t waypoint_count;
    bool retime; /* trajectory: only their path counts */

    int times;         /* repeat */
    struct step *body; /* repeat: the profile owns them */
    size_t body_count;

    int channel;          /* step, sine, chirp */
    double amplitude;     /* rad or m */
    double end_amplitude; /* chirp: 0 for the same */
    double frequency;     /* sine, and the start of a chirp, Hz */
    double end_frequency; /* chirp, Hz */
    double hold;          /* step: before it comes back, s */

    struct step_text text;
};

struct profile {
    char name[NAME_SIZE];
    char file[256]; /* for messages */
    struct payload payload;
    char strategy[NAME_SIZE];
    double pendulum_ratio; /* rod length over cup height */
    double speed;          /* share of full speed, for a slow dry run; 0 counts as 1 */
    struct plan_limits limits;
    struct vec3 start;               /* m */
    double start_joints[MAX_JOINTS]; /* instead, if there are any; rad */
    int start_joint_count;
    int start_line;
    bool holding;      /* as a file gives it */
    bool empty_handed; /* at the start: its opposite, so that zero is the usual */
    struct step *steps;
    size_t step_count;
};

/* As a profile writes it, such as "move". */
const char *step_kind_name(enum step_kind kind);

/* With those inside each repeat, once. Steps are numbered in this order, that of the file. */
size_t steps_counted(const struct step *steps, size_t count);

/* Whether any of them is of a kind from `first` to `last`. */
bool steps_have(const struct step *steps, size_t count, enum step_kind first, enum step_kind last);

/* The newest target of the step of that number, this long into it; NaN if it has none. */
struct vec3 steps_target(const struct step *steps, size_t count, size_t number, double time);

/* Whether any of them leaves its duration to the planner. */
bool steps_have_free_time(const struct step *steps, size_t count);
