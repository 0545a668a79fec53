#include "study/pendulum/bench.h"

#include "base/members.h"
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

// clang-format off
#define COLUMN(name, member, applies) {FIELD(name, struct bench_row, member), applies}
#define MAIN(name, member, applies) COLUMN(name, seen[SPECIMEN_MAIN].member, applies)
// clang-format on

static const struct {
    struct field field;
    unsigned applies;
} columns[] = {
    COLUMN("t_s", time, ALL),
    MAIN("theta1_rad", angle[0], ALL),
    MAIN("omega1_rad_s", rate[0], ALL),
    MAIN("theta2_rad", angle[1], DOUBLE | SPHERICAL),
    MAIN("omega2_rad_s", rate[1], DOUBLE | SPHERICAL),
    COLUMN("theta1_linear_rad", seen[SPECIMEN_LINEAR].angle[0], SIMPLE),
    COLUMN("omega1_linear_rad_s", seen[SPECIMEN_LINEAR].rate[0], SIMPLE),
    MAIN("x1_m", end[0].x, ALL),
    MAIN("y1_m", end[0].y, SPHERICAL),
    MAIN("z1_m", end[0].z, ALL),
    MAIN("x2_m", end[1].x, DOUBLE),
    MAIN("z2_m", end[1].z, DOUBLE),
    MAIN("pivot_x_m", pivot.x, SPHERICAL),
    MAIN("pivot_y_m", pivot.y, SPHERICAL),
    MAIN("pivot_z_m", pivot.z, SPHERICAL),
    MAIN("tilt_rad", tilt, SPHERICAL),
    MAIN("tension1_n", tension[0], ALL),
    MAIN("tension2_n", tension[1], DOUBLE),
    MAIN("kinetic_j", kinetic, ALL),
    MAIN("potential_j", potential, ALL),
    MAIN("energy_j", energy, ALL),
    MAIN("drift_j", drift, ALL),
    MAIN("momentum_n_m_s", momentum, SPHERICAL),
    MAIN("torque1_n_m", torque[0], ALL),
    MAIN("torque2_n_m", torque[1], DOUBLE | SPHERICAL),
    COLUMN("theta1_twin_rad", seen[SPECIMEN_TWIN].angle[0], TWIN),
    COLUMN("theta2_twin_rad", seen[SPECIMEN_TWIN].angle[1], TWIN_OF_TWO),
    COLUMN("separation_rad", separation, TWIN),
};

struct bench {
    const struct bench_request *request;
    struct field fields[COUNT_OF(columns)]; /* of the columns that apply */
    struct topic topic;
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

/* A heading is its column's name without the unit. */
static void print_headings(const struct topic *topic, FILE *csv)
{
    for (size_t i = 0; i < topic->count; i++)
        fprintf(csv, "%.*s%c", (int)strlen(field_label(topic->fields[i].name).words),
                topic->fields[i].name, i + 1 < topic->count ? ',' : '\n');
}

static void print_row(const struct topic *topic, const struct bench_row *row, FILE *csv)
{
    double values[COUNT_OF(columns)];
    for (size_t i = 1; i < topic->count; i++)
        values[i - 1] = topic_value(topic, (int)i, (const unsigned char *)row);
    output_row(csv, row->time, values, topic->count - 1, 13);
}

static bool take_rows(struct bench *bench, struct error *error)
{
    const struct experiment *experiment = bench->request->experiment;
    FILE *csv = bench->request->csv;
    long each = lround(ceil(experiment->sample / LOG_INTERVAL_MAX - 1e-9));
    if (csv)
        print_headings(&bench->topic, csv);
    bool last = false;
    for (long i = 0; !last && !log_failure(bench->log); i++) {
        double time = (double)i * experiment->sample / (double)each;
        last = time > experiment->duration - 1e-9;
        if (!take_row(bench, last ? experiment->duration : time, error))
            return false;
        if (csv && (i % each == 0 || last))
            print_row(&bench->topic, &bench->row, csv);
    }
    return true;
}

/* Those that do not apply are left out. */
static void report_figures(json_t *outcome, const struct bench *bench)
{
    const struct experiment *experiment = bench->request->experiment;
    const struct specimen *specimen = &bench->specimens[SPECIMEN_MAIN];
    const struct experiment_link *link = experiment->links;
    const struct plane_state start = {{link->angle}, {link->rate}};
    const bool simple = experiment->model == MODEL_SIMPLE;
    bool swings = simple && !experiment->hold.on; /* freely */
    for (int kind = 0; kind < PUSH_KINDS; kind++)
        swings &= !experiment->pushes[kind].on;
    const bool lossless = swings && link->body.friction == 0;
    const double hold_error = sqrt(bench->hold_errors / (double)bench->rows);
    /* The energy may start at zero, so its size is at least what the swing turns into motion. */
    const double energy = greater(fabs(specimen->first_energy), bench->energy);
    json_auto_t *figures = members_json(MEMBERS(
        {"duration_s", .number = bench->row.time},
        {"period_s", .number = swings ? specimen_period(specimen) : NAN},
        {"exact_period_s", .number = lossless ? plane_period(&experiment->pendulum, &start) : NAN},
        {"linear_period_s", .number = simple ? plane_linear_period(&experiment->pendulum) : NAN},
        {"max_linear_error_deg", .number = simple ? bench->linear_error : NAN},
        {"max_angle_deg", .number = bench->angle}, {"max_tension_n", .number = bench->tension},
        {"rms_hold_error_deg", .number = experiment->hold.on ? hold_error : NAN},
        {"twin_parts_at_s", .number = bench->parted},
        {"start_energy_j", .number = specimen->first_energy},
        {"energy_drift_j", .number = bench->drift},
        {"relative_energy_drift", .number = bench->drift / energy},
        {"steps", .json = json_integer(specimen->integrator.steps)}));
    for (void *at = json_object_iter(figures); at; at = json_object_iter_next(figures, at))
        if (!json_is_null(json_object_iter_value(at)))
            json_object_set(outcome, json_object_iter_key(at), json_object_iter_value(at));
}

static json_t *about_json(const struct bench_request *request)
{
    const struct experiment *experiment = request->experiment;
    return json_pack("{s:s, s:o, s:s, s:s, s:s, s:I}", "kind", "pendulum", "profile",
                     json_printable(experiment->name), "plant", "sim", "model",
                     pendulum_model_names[experiment->model], "integrator",
                     ode_method_names[experiment->method], "seed", (json_int_t)request->seed);
}

static bool open_log(struct bench *bench, struct error *error)
{
    const struct bench_request *request = bench->request;
    const struct experiment *experiment = request->experiment;
    const unsigned twin = experiment->angles > 1 ? TWIN | TWIN_OF_TWO : TWIN;
    bench->topic = (struct topic){"signals", bench->fields, 0};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (columns[i].applies & (1U << experiment->model | (experiment->twin != 0 ? twin : 0)))
            bench->fields[bench->topic.count++] = columns[i].field;
    const struct plane_link *links = experiment->pendulum.links;
    AUTO_FREE char *settings = experiment_text(experiment);
    json_t *scene = json_pack("{s:s, s:[f, f]}", "model", pendulum_model_names[experiment->model],
                              "lengths_m", links[0].length, links[1].length);
    const struct log_request log = {.path = request->path,
                                    .directory = request->directory,
                                    .about = about_json(request),
                                    .scene = scene,
                                    .settings = settings,
                                    .topics = &bench->topic,
                                    .topic_count = 1,
                                    .offline = true};
    bench->log = log_create(&log, error);
    return bench->log != NULL;
}

json_t *bench_run(const struct bench_request *request, struct error *error)
{
    const struct experiment *experiment = request->experiment;
    struct bench bench = {request, .parted = NAN,
                          .runs = {true, experiment->model == MODEL_SIMPLE, experiment->twin != 0}};
    if (!open_log(&bench, error))
        return NULL;
    for (int role = 0; role < SPECIMEN_ROLES; role++)
        specimen_begin(&bench.specimens[role], experiment, role, request->seed);

    bool ran = take_rows(&bench, error);
    json_auto_t *outcome = about_json(request);
    json_object_set_new(outcome, "verdict", json_string(ran ? "pass" : "fail"));
    if (!ran)
        json_object_set_new(outcome, "reason", json_printable(error->text));
    report_figures(outcome, &bench);
    json_t *path = json_path(log_writer_path(bench.log));
    int problem = log_finish(bench.log, json_deep_copy(outcome));
    json_object_set_new(outcome, "log", path);
    if (!problem)
        return json_incref(outcome);
    error_set(error, STATUS_RIG_FAULT, "Cannot write %s: %s.", json_string_value(path),
              strerror(problem));
    return NULL;
}
