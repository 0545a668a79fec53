#include "study/pendulum/bench.h"

#include <stdlib.h>

#include "base/text.h"
#include "log/log_writer.h"
#include "log/output.h"
#include "study/pendulum/specimen.h"

#define LOG_INTERVAL_MAX 0.01 /* s: a coarse `sample` must not spoil the report's animation */
#define PARTED (10 * DEGREE)  /* a twin this far away is on another path */

struct bench_row {
    double time; /* s */
    struct observation seen[SPECIMEN_ROLES];
    double separation; /* of the twin, over both angles, rad */
};

/* What an experiment must be or have for a column to apply: any one of its flags. */
enum {
    SIMPLE = 1 << MODEL_SIMPLE,
    DOUBLE = 1 << MODEL_DOUBLE,
    SPHERICAL = 1 << MODEL_SPHERICAL,
    ALL = SIMPLE | DOUBLE | SPHERICAL,
    TWIN = 8,
    TWIN_OF_TWO = 16,
};

#define COLUMN(heading, unit, member, applies)                                                     \
    {                                                                                              \
        heading, FIELD(heading unit, struct bench_row, member), applies                            \
    }
#define MAIN(heading, unit, member, applies)                                                       \
    COLUMN(heading, unit, seen[SPECIMEN_MAIN].member, applies)

static const struct {
    const char *heading;
    struct field field;
    unsigned applies;
} columns[] = {
    COLUMN("t", "_s", time, ALL),
    MAIN("theta1", "_rad", angle[0], ALL),
    MAIN("omega1", "_rad_s", rate[0], ALL),
    MAIN("theta2", "_rad", angle[1], DOUBLE | SPHERICAL),
    MAIN("omega2", "_rad_s", rate[1], DOUBLE | SPHERICAL),
    COLUMN("theta1_linear", "_rad", seen[SPECIMEN_LINEAR].angle[0], SIMPLE),
    COLUMN("omega1_linear", "_rad_s", seen[SPECIMEN_LINEAR].rate[0], SIMPLE),
    MAIN("x1", "_m", end[0].x, ALL),
    MAIN("y1", "_m", end[0].y, SPHERICAL),
    MAIN("z1", "_m", end[0].z, ALL),
    MAIN("x2", "_m", end[1].x, DOUBLE),
    MAIN("z2", "_m", end[1].z, DOUBLE),
    MAIN("pivot_x", "_m", pivot.x, SPHERICAL),
    MAIN("pivot_y", "_m", pivot.y, SPHERICAL),
    MAIN("pivot_z", "_m", pivot.z, SPHERICAL),
    MAIN("tilt", "_rad", tilt, SPHERICAL),
    MAIN("tension1", "_n", tension[0], ALL),
    MAIN("tension2", "_n", tension[1], DOUBLE),
    MAIN("kinetic", "_j", kinetic, ALL),
    MAIN("potential", "_j", potential, ALL),
    MAIN("energy", "_j", energy, ALL),
    MAIN("drift", "_j", drift, ALL),
    MAIN("momentum", "_n_m_s", momentum, SPHERICAL),
    MAIN("torque1", "_n_m", torque[0], ALL),
    MAIN("torque2", "_n_m", torque[1], DOUBLE | SPHERICAL),
    COLUMN("theta1_twin", "_rad", seen[SPECIMEN_TWIN].angle[0], TWIN),
    COLUMN("theta2_twin", "_rad", seen[SPECIMEN_TWIN].angle[1], TWIN_OF_TWO),
    COLUMN("separation", "_rad", separation, TWIN),
};

struct bench {
    const struct bench_request *request;
    unsigned flags; /* a column applies if it has any of them */
    struct log_writer *log;
    struct specimen specimens[SPECIMEN_ROLES];
    bool runs[SPECIMEN_ROLES];
    struct bench_row row;
    /* The most so far: */
    double angle, tension, drift, energy, linear_error;
    double parted;      /* when the twin did, s */
    double hold_errors; /* summed squares, rad^2 */
    long rows;
};

static void add_figures(struct bench *bench)
{
    const struct bench_row *row = &bench->row;
    const struct observation *seen = &row->seen[SPECIMEN_MAIN];
    const struct hold *hold = &bench->request->experiment->hold;
    for (int i = 0; i < ANGLES; i++) {
        bench->angle = greater(bench->angle, fabs(seen->angle[i]));
        bench->tension = greater(bench->tension, seen->tension[i]);
        if (i < hold->angle_count && !isnan(hold->angle[i]))
            bench->hold_errors += square(seen->angle[i] - hold->angle[i]);
    }
    bench->drift = greater(bench->drift, fabs(seen->drift));
    bench->energy = greater(bench->energy, seen->kinetic);
    bench->linear_error =
        greater(bench->linear_error, fabs(seen->angle[0] - row->seen[SPECIMEN_LINEAR].angle[0]));
    if (isnan(bench->parted) && row->separation > PARTED)
        bench->parted = row->time;
    bench->rows++;
}

static bool take_row(struct bench *bench, double time, struct error *error)
{
    struct bench_row *row = &bench->row;
    for (int role = 0; role < SPECIMEN_ROLES; role++)
        if (bench->runs[role] &&
            !specimen_observe(&bench->specimens[role], time, &row->seen[role], error))
            return false;
    const double *angle = row->seen[SPECIMEN_MAIN].angle, *twin = row->seen[SPECIMEN_TWIN].angle;
    row->time = time;
    if (bench->runs[SPECIMEN_TWIN])
        row->separation =
            hypot(remainder(angle[0] - twin[0], 2 * M_PI), remainder(angle[1] - twin[1], 2 * M_PI));
    add_figures(bench);
    log_write(bench->log, 0, time, row);
    if (log_checkpoint_due(bench->log))
        log_checkpoint(bench->log);
    return true;
}

/* With no row, the headings. */
static void print_row(const struct bench *bench, const struct bench_row *row)
{
    char line[COUNT_OF(columns) * OUTPUT_NUMBER_SIZE], *end = line;
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (!(columns[i].applies & bench->flags))
            continue;
        const double value =
            row ? field_load(FIELD_DOUBLE, (const char *)row + columns[i].field.offset) : NAN;
        end = !row              ? stpcpy(end, columns[i].heading)
              : isfinite(value) ? output_number(end, value, 13)
                                : end;
        *end++ = ',';
    }
    end[-1] = '\n';
    fwrite(line, 1, end - line, bench->request->csv);
}

static bool take_rows(struct bench *bench, struct error *error)
{
    const struct experiment *experiment = bench->request->experiment;
    FILE *csv = bench->request->csv;
    long each = lround(ceil(experiment->sample / LOG_INTERVAL_MAX - 1e-9));
    if (csv)
        print_row(bench, NULL);
    bool last = false;
    for (long i = 0; !last && !log_failure(bench->log); i++) {
        double time = (double)i * experiment->sample / (double)each;
        last = time > experiment->duration - 1e-9;
        if (!take_row(bench, last ? experiment->duration : time, error))
            return false;
        if (csv && (i % each == 0 || last))
            print_row(bench, &bench->row);
    }
    return true;
}

static void set_figure(json_t *outcome, const char *name, double value)
{
    if (isfinite(value))
        json_object_set_new(outcome, name, json_real(value));
}

static bool is_free(const struct experiment *experiment)
{
    bool pushed = experiment->hold.on;
    for (int kind = 0; kind < PUSH_KINDS; kind++)
        pushed |= experiment->pushes[kind].on;
    return !pushed;
}

static void set_simple_figures(const struct bench *bench, json_t *outcome)
{
    const struct experiment *experiment = bench->request->experiment;
    const struct experiment_link *link = experiment->links;
    struct plane_state start = {{link->angle}, {link->rate}};
    if (is_free(experiment))
        set_figure(outcome, "period_s", specimen_period(&bench->specimens[SPECIMEN_MAIN]));
    if (is_free(experiment) && link->body.friction == 0)
        set_figure(outcome, "exact_period_s", plane_period(&experiment->pendulum, &start));
    set_figure(outcome, "linear_period_s", plane_linear_period(&experiment->pendulum));
    set_figure(outcome, "max_linear_error_deg", bench->linear_error / DEGREE);
}

static void set_figures(const struct bench *bench, json_t *outcome)
{
    const struct experiment *experiment = bench->request->experiment;
    const struct specimen *specimen = &bench->specimens[SPECIMEN_MAIN];
    set_figure(outcome, "duration_s", bench->row.time);
    if (experiment->model == MODEL_SIMPLE)
        set_simple_figures(bench, outcome);
    set_figure(outcome, "max_angle_deg", bench->angle / DEGREE);
    set_figure(outcome, "max_tension_n", bench->tension);
    if (experiment->hold.on)
        set_figure(outcome, "rms_hold_error_deg",
                   sqrt(bench->hold_errors / (double)bench->rows) / DEGREE);
    set_figure(outcome, "twin_parts_at_s", bench->parted);
    set_figure(outcome, "start_energy_j", specimen->first_energy);
    set_figure(outcome, "energy_drift_j", bench->drift);
    /* The energy may start at zero, so its size is at least what the swing turns into motion. */
    set_figure(outcome, "relative_energy_drift",
               bench->drift / greater(fabs(specimen->first_energy), bench->energy));
    json_object_set_new(outcome, "steps", json_integer(specimen->integrator.steps));
}

static json_t *about_json(const struct bench_request *request)
{
    const struct experiment *experiment = request->experiment;
    return json_pack("{s:s, s:o, s:s, s:s, s:s, s:I}", "kind", "pendulum", "profile",
                     json_printable(experiment->name), "plant", "sim", "model",
                     pendulum_model_names[experiment->model], "integrator",
                     ode_method_names[experiment->method], "seed", (json_int_t)request->seed);
}

static struct log_writer *open_log(const struct bench *bench, struct error *error)
{
    struct field fields[COUNT_OF(columns)];
    struct topic topic = {"signals", fields, 0};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (columns[i].applies & bench->flags)
            fields[topic.count++] = columns[i].field;
    const struct bench_request *request = bench->request;
    const struct experiment *experiment = request->experiment;
    const struct plane_link *links = experiment->pendulum.links;
    char *settings = experiment_text(experiment);
    json_t *scene = json_pack("{s:s, s:[f, f]}", "model", pendulum_model_names[experiment->model],
                              "lengths_m", links[0].length, links[1].length);
    struct log_writer *log = log_create(&(struct log_request){.path = request->path,
                                                              .directory = request->directory,
                                                              .about = about_json(request),
                                                              .scene = scene,
                                                              .settings = settings,
                                                              .topics = &topic,
                                                              .topic_count = 1,
                                                              .offline = true},
                                        error);
    free(settings);
    return log;
}

json_t *bench_run(const struct bench_request *request, struct error *error)
{
    const struct experiment *experiment = request->experiment;
    struct bench bench = {request, .parted = NAN,
                          .runs = {true, experiment->model == MODEL_SIMPLE, experiment->twin != 0}};
    bench.flags = 1U << experiment->model;
    if (experiment->twin != 0)
        bench.flags |= experiment->angles > 1 ? TWIN | TWIN_OF_TWO : TWIN;
    bench.log = open_log(&bench, error);
    if (!bench.log)
        return NULL;
    for (int role = 0; role < SPECIMEN_ROLES; role++)
        specimen_begin(&bench.specimens[role], experiment, role, request->seed);

    bool ran = take_rows(&bench, error);
    json_t *outcome = about_json(request);
    json_object_set_new(outcome, "verdict", json_string(ran ? "pass" : "fail"));
    if (!ran)
        json_object_set_new(outcome, "reason", json_printable(error->text));
    set_figures(&bench, outcome);
    json_t *path = json_path(log_writer_path(bench.log));
    int problem = log_finish(bench.log, json_deep_copy(outcome));
    json_object_set_new(outcome, "log", path);
    if (!problem)
        return outcome;
    error_set(error, STATUS_RIG_FAULT, "Cannot write %s: %s.", json_string_value(path),
              strerror(problem));
    json_decref(outcome);
    return NULL;
}
