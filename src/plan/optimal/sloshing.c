/*
 * The waves along the spline, and their Jacobians by forward sensitivities. Each sample's drive
 * stands for the step that is centred on it. Most of the planner's memory is here, so in floats.
 */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "math/simd.h"
#include "plan/optimal/problem.h"

#define RING_SWING 0.3 /* of the main mode from one sample of the residual to the next, rad */
#define STRETCH 1e-3   /* for the derivative by the duration; large beside a float's rounding */

/* Numbers that are linear in a step: a value, a slope by the stretch, and a row of the Jacobian. */
struct linear {
    float *value, *by_stretch, *by_column;
};

struct wave {
    struct wave_case of;
    const struct slosh_view *view;
    uint32_t parts_of[SYMMETRIES]; /* a bit for each part of the wall that has it */
    struct slosh_stepper stepper;
    struct slosh_state *history; /* before each sample's step */
    struct linear wall;          /* each sample's parts */
    struct linear left;          /* the coordinates at the end */
    float bias[MAX_COORDINATES]; /* what the check found there beyond these samples */
    float *ringing;              /* for each coordinate, its weight at each later time */
};

struct sloshing {
    int count, stride;   /* of waves; of columns, in whole vectors */
    int rings;           /* samples after the end, in whole vectors */
    float *levels;       /* room for each part of the wall, and its crest, at every time */
    size_t *felt_before; /* the sum of columns_felt() over earlier samples */
    struct slosh_view *views;
    struct wave waves[];
};

static float *floats(size_t count)
{
    return allocated(malloc(count * sizeof(float)));
}

static struct linear linear_create(size_t count, size_t slopes)
{
    float *numbers = floats(2 * count + slopes);
    return (struct linear){numbers, numbers + count, numbers + 2 * count};
}

/* How many columns have had any effect by this sample, in whole vectors. */
static int columns_felt(const struct problem *problem, int sample)
{
    const int felt = (sample / problem->per_span + 1) * problem->spline.width;
    return round_up(felt < problem->columns ? felt : problem->columns, OCTET);
}

/* A sample's rows, one for each part. They end at the last column felt, which halves the memory. */
static float *wall_rows(const struct sloshing *all, const struct wave *wave, int sample)
{
    return wave->wall.by_column + all->felt_before[sample] * wave->view->part_count;
}

struct sloshing *sloshing_create(const struct problem *problem, const struct wave_models *models)
{
    const int count = wave_case_count(models);
    const double swing = RESIDUAL_WINDOW * payload_main_mode(models->payload).frequency;
    struct sloshing *all = allocated(calloc(1, sizeof *all + count * sizeof *all->waves));
    all->count = count;
    all->stride = round_up(problem->columns, OCTET);
    all->rings = round_up((int)(swing / RING_SWING), OCTET);
    all->levels = allocated(calloc(
        (MAX_WALL_PARTS + 1) * (size_t)(all->rings + problem->count + OCTET), sizeof(float)));
    all->felt_before = allocated(calloc(problem->count + 1, sizeof *all->felt_before));
    for (int i = 0; i < problem->count; i++)
        all->felt_before[i + 1] = all->felt_before[i] + columns_felt(problem, i);
    all->views = allocated(malloc(count / FREQUENCY_SCALES * sizeof *all->views));
    for (int c = 0; c < count; c++) {
        struct wave *wave = &all->waves[c];
        struct slosh_view *view = &all->views[c / FREQUENCY_SCALES];
        wave->of = wave_case_at(models, c);
        if (c % FREQUENCY_SCALES == 0)
            slosh_view_init(view, wave->of.model, wave->of.accurate);
        wave->view = view;
        for (int n = 0; n < view->coordinate_count / 2; n++)
            wave->parts_of[view->shapes[n].symmetry] |= 1U << view->part_of[n];
        wave->history = allocated(malloc(problem->count * sizeof *wave->history));
        wave->wall = linear_create(problem->count * view->part_count,
                                   all->felt_before[problem->count] * view->part_count);
        wave->left = linear_create(view->coordinate_count, view->coordinate_count * all->stride);
        wave->ringing = floats(all->rings * view->coordinate_count);
        slosh_ringing(view, RESIDUAL_WINDOW / (all->rings - 1), wave->of.scale, all->rings,
                      wave->ringing);
    }
    return all;
}

void sloshing_free(struct sloshing *sloshing)
{
    for (struct wave *wave = sloshing->waves; wave < sloshing->waves + sloshing->count; wave++) {
        free(wave->history);
        free(wave->wall.value);
        free(wave->left.value);
        free(wave->ringing);
    }
    free(sloshing->levels);
    free(sloshing->felt_before);
    free(sloshing->views);
    free(sloshing);
}

static const struct slosh_drive *drive_at(const struct problem *problem, int sample)
{
    return (const void *)(problem->samples[sample].signals + ORDERS * problem->spline.width);
}

/* Along the spline; or, with the drives that it would then have, for STRETCH longer. */
static void run(const struct problem *problem, int index, const struct slosh_drive *stretched)
{
    struct wave *wave = &problem->sloshing->waves[index];
    const int part_count = wave->view->part_count;
    const double dt = problem->spline.length * (stretched ? 1 + STRETCH : 1) / problem->count;
    float *wall = stretched ? wave->wall.by_stretch : wave->wall.value;
    float *left = stretched ? wave->left.by_stretch : wave->left.value;
    struct slosh_state state = problem->task->start->waves.cases[index];
    struct slosh_stepper stepper, *used = stretched ? &stepper : &wave->stepper;
    double numbers[MAX_COORDINATES];
    slosh_stepper_init(used, wave->of.model, dt, wave->of.scale);
    slosh_rest(wave->of.model, &state, -dt / 2, wave->of.scale);
    for (int i = 0; i < problem->count; i++) {
        if (!stretched)
            wave->history[i] = state;
        slosh_view_step(wave->view, used, &state, stretched ? &stretched[i] : drive_at(problem, i),
                        numbers);
        for (int part = 0; part < part_count; part++)
            wall[i * part_count + part] = (float)numbers[part];
    }
    slosh_rest(wave->of.model, &state, dt / 2, wave->of.scale);
    slosh_coordinates(wave->view, &state, numbers);
    for (int i = 0; i < wave->view->coordinate_count; i++)
        left[i] = (float)numbers[i] + wave->bias[i];
}

void sloshing_evaluate(const struct problem *problem)
{
    for (int c = 0; c < problem->sloshing->count; c++)
        run(problem, c, NULL);
}

void sloshing_correct(const struct problem *problem, const struct waves *checked)
{
    for (int c = 0; c < problem->sloshing->count; c++) {
        struct wave *wave = &problem->sloshing->waves[c];
        double coordinates[MAX_COORDINATES];
        slosh_coordinates(wave->view, &checked->cases[c], coordinates);
        for (int i = 0; i < wave->view->coordinate_count; i++) {
            wave->bias[i] += (float)coordinates[i] - wave->left.value[i];
            wave->left.value[i] = (float)coordinates[i];
        }
    }
}

/* Gives the drive for a duration that is STRETCH longer. */
static struct slosh_drive find_drive_rows(const struct problem *problem, int sample,
                                          const struct slosh_tangent *tangent, float *rows)
{
    struct slosh_drive stretched = *drive_at(problem, sample);
    for (int d = 0; d < SLOSH_DRIVES; d++) {
        double row[MOST_COLUMNS + OCTET];
        memset(row + tangent->first_driven, 0,
               (tangent->count - tangent->first_driven) * sizeof *row);
        row[problem->columns] = 0;
        problem_add_gradient(problem, sample, ORDERS * problem->spline.width + d, 1, row);
        ((double *)&stretched)[d] += STRETCH * row[problem->columns];
        row[problem->columns] = 0;
        for (int column = tangent->first_driven; column < tangent->count; column++)
            rows[d * tangent->stride + column] = (float)row[column];
    }
    return stretched;
}

static void take_differences(struct linear *linear, int count, bool stretches)
{
    for (int i = 0; i < count; i++)
        linear->by_stretch[i] =
            stretches ? (linear->by_stretch[i] - linear->value[i]) / (float)STRETCH : 0;
}

void sloshing_linearise(const struct problem *problem)
{
    struct sloshing *all = problem->sloshing;
    struct wave *const end = all->waves + all->count;
    struct slosh_drive *stretched = allocated(malloc(problem->count * sizeof *stretched));
    float rows[SLOSH_DRIVES * MOST_COLUMNS];
    struct slosh_tangent tangent = {all->stride, .drive = rows};
    for (struct wave *wave = all->waves; wave < end; wave++)
        memset(wave->left.by_column, 0, wave->view->coordinate_count * sizeof(float) * all->stride);
    for (int i = 0; i < problem->count; i++) {
        const int moving = column_of(problem, i / problem->per_span);
        tangent.first_driven = moving < 0 ? 0 : moving / OCTET * OCTET;
        tangent.count = columns_felt(problem, i);
        stretched[i] = find_drive_rows(problem, i, &tangent, rows);
        for (struct wave *wave = all->waves; wave < end; wave++) {
            tangent.state = wave->left.by_column;
            tangent.parts = wall_rows(all, wave, i);
            slosh_tangent_step(wave->view, &wave->stepper, &wave->history[i], drive_at(problem, i),
                               &tangent);
        }
    }
    for (struct wave *wave = all->waves; wave < end; wave++) {
        tangent.state = wave->left.by_column;
        for (int half = 0; half < 2; half++)
            slosh_tangent_finish(wave->view, &wave->stepper, &tangent);
        if (stretches(problem))
            run(problem, (int)(wave - all->waves), stretched);
        take_differences(&wave->wall, problem->count * wave->view->part_count, stretches(problem));
        take_differences(&wave->left, wave->view->coordinate_count, stretches(problem));
    }
    free(stretched);
}

/* The level that has no violation while the problem's own level is 1, m. */
static double allowed_level(const struct problem *problem, const struct wave *wave,
                            enum limit limit)
{
    const struct plan_limits *limits = &problem->task->limits.of;
    return problem->aim[limit] *
           slosh_view_level(wave->view, limit == LIMIT_WAVE ? limits->wave : limits->residual);
}

/* A step as the scan of the waves needs it. */
struct change {
    float columns[MOST_COLUMNS];
    float stretch, rise; /* relative changes of the duration and of the wave's level */
};

static float predict(const struct linear *linear, int index, const float *row,
                     const struct change *change, int felt)
{
    if (!change)
        return linear->value[index];
    return linear->value[index] + change->stretch * linear->by_stretch[index] +
           octets_dot(row, change->columns, felt);
}

/*
 * `parts` has a row of `times` for each part. Sets the highest level round the wall at each time.
 * Each place in the first quarter gives its three mirror images too.
 */
static void find_crests(const struct wave *wave, const float *parts, int times, float *crests)
{
    for (int n = 0; n < times; n += OCTET) {
        octet highest = {0};
        for (int place = 0; place < QUARTER_PLACES; place++) {
            octet sums[SYMMETRIES] = {0};
#pragma GCC unroll 4
            for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
                for (uint32_t left = wave->parts_of[symmetry]; left; left &= left - 1)
                    sums[symmetry] += wave->view->weights[place][__builtin_ctz(left)] *
                                      *(const octet *)&parts[__builtin_ctz(left) * times + n];
            const octet same = sums[EVEN] + sums[ODD_BOTH], along = sums[ODD_X] + sums[ODD_Y];
            const octet opposite = sums[EVEN] - sums[ODD_BOTH], across = sums[ODD_X] - sums[ODD_Y];
            const octet a = same + OCTET_SIZE(along), b = opposite + OCTET_SIZE(across);
            const octet level = OCTET_GREATER(a, b);
            highest = OCTET_GREATER(level, highest);
        }
        *(octet *)(crests + n) = highest;
    }
}

static int highest_place(const struct slosh_view *view, const float *parts, int times)
{
    int best = 0;
    float highest = -INFINITY;
    for (int place = 0; place < SLOSH_PLACES; place++) {
        float level = 0;
        for (int part = 0; part < view->part_count; part++)
            level += view->weights[place][part] * parts[part * times];
        best = level > highest ? place : best;
        highest = level > highest ? level : highest;
    }
    return best;
}

/* Reports each peak in time of the wall in `levels`. */
static void report_peaks(const struct problem *problem, struct scan *scan, struct cut cut,
                         int count, double rise)
{
    const struct wave *wave = &problem->sloshing->waves[cut.index];
    const int times = round_up(count, OCTET);
    const float *parts = problem->sloshing->levels;
    float *crests = problem->sloshing->levels + wave->view->part_count * times;
    const double allowed = allowed_level(problem, wave, cut.limit), unit = level_unit(problem);
    const double least = allowed * (problem->level + unit * rise);
    find_crests(wave, parts, times, crests);
    for (int n = 0; n < count; n++) {
        const double rise_to = n > 0 ? crests[n] - crests[n - 1] : 0;
        const double fall = n + 1 < count ? crests[n] - crests[n + 1] : 0;
        if (rise_to < 0 || fall < 0)
            continue;
        cut.between = rise_to > 0 && fall > 0 ? square(rise_to - fall) / (8 * (rise_to + fall)) : 0;
        const double over = crests[n] + cut.between - least;
        const double violation = constraints[cut.limit]->weight * over / (allowed * unit);
        cut.sample = n;
        if (scan->cuts && violation > scan->threshold)
            cut.place = highest_place(wave->view, parts + n, times);
        scan_report(scan, cut, violation);
    }
}

static void scan_wave(const struct problem *problem, struct scan *scan, int index,
                      const struct change *change)
{
    const struct sloshing *all = problem->sloshing;
    const struct wave *wave = &all->waves[index];
    const int part_count = wave->view->part_count, times = round_up(problem->count, OCTET);
    const double rise = change ? change->rise : 0;
    memset(all->levels, 0, part_count * sizeof(float) * all->rings);
    for (int i = 0; i < wave->view->coordinate_count; i++) {
        const float left =
            predict(&wave->left, i, wave->left.by_column + i * all->stride, change, all->stride);
        float *part = all->levels + wave->view->part_of[i] * all->rings;
        for (int n = 0; n < all->rings; n += OCTET)
            *(octet *)(part + n) += left * *(const octet *)&wave->ringing[i * all->rings + n];
    }
    report_peaks(problem, scan, (struct cut){LIMIT_RESIDUAL, .index = index}, all->rings, rise);

    for (int i = 0; i < problem->count; i++)
        for (int part = 0, felt = columns_felt(problem, i); part < part_count; part++)
            all->levels[part * times + i] =
                predict(&wave->wall, i * part_count + part, wall_rows(all, wave, i) + part * felt,
                        change, felt);
    report_peaks(problem, scan, (struct cut){LIMIT_WAVE, .index = index}, problem->count, rise);
}

VECTORISED void sloshing_scan(const struct problem *problem, struct scan *scan)
{
    struct change change = {0};
    for (int column = 0; scan->step && column < problem->columns; column++)
        change.columns[column] = (float)scan->step[column];
    if (scan->step)
        *(stretches(problem) ? &change.stretch : &change.rise) =
            (float)scan->step[problem->columns + COLUMN_GOAL];
    for (int c = 0; c < problem->sloshing->count; c++)
        scan_wave(problem, scan, c, scan->step ? &change : NULL);
}

VECTORISED double sloshing_row(const struct problem *problem, const struct cut *cut, double *row)
{
    const struct sloshing *all = problem->sloshing;
    const struct wave *wave = &all->waves[cut->index];
    const struct slosh_view *view = wave->view;
    const bool moving = cut->limit == LIMIT_WAVE;
    const struct linear *linear = moving ? &wave->wall : &wave->left;
    const int count = moving ? view->part_count : view->coordinate_count;
    const int felt = moving ? columns_felt(problem, cut->sample) : all->stride;
    const float *rows = moving ? wall_rows(all, wave, cut->sample) : linear->by_column;
    const float *weights = view->weights[cut->place];
    float slopes[MOST_COLUMNS];
    double level = 0, by_stretch = 0;
    memset(slopes, 0, all->stride * sizeof *slopes);
    for (int i = 0; i < count; i++) {
        const int index = moving ? cut->sample * count + i : i;
        const float share =
            moving ? weights[i]
                   : weights[view->part_of[i]] * wave->ringing[i * all->rings + cut->sample];
        level += share * linear->value[index];
        by_stretch += share * linear->by_stretch[index];
        for (int column = 0; column < felt; column += OCTET)
            *(octet *)(slopes + column) += share * OCTET_AT(rows + i * felt + column);
    }
    const double weight = constraints[cut->limit]->weight;
    const double allowed = allowed_level(problem, wave, cut->limit);
    const double scale = weight / (allowed * level_unit(problem));
    for (int column = 0; column < problem->columns; column++)
        row[column] += scale * slopes[column];
    row[problem->columns + COLUMN_GOAL] = stretches(problem) ? scale * by_stretch : -weight;
    return scale * (level + cut->between - allowed * problem->level);
}
