#include "study/pendulum/columns.h"

#include "log/output.h"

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
} table[] = {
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

void columns_choose(struct bench_columns *columns, const struct experiment *experiment)
{
    unsigned flags = 1U << experiment->model;
    if (experiment->twin != 0)
        flags |= experiment->angles > 1 ? TWIN | TWIN_OF_TWO : TWIN;
    columns->count = 0;
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (table[i].applies & flags) {
            columns->fields[columns->count] = table[i].field;
            columns->headings[columns->count++] = table[i].heading;
        }
}

void columns_print_header(const struct bench_columns *columns, FILE *out)
{
    for (size_t i = 0; i < columns->count; i++)
        fprintf(out, "%s%c", columns->headings[i], i + 1 < columns->count ? ',' : '\n');
}

void columns_print_row(const struct bench_columns *columns, const struct bench_row *row, FILE *out)
{
    char line[BENCH_COLUMNS_MAX * OUTPUT_NUMBER_SIZE], *end = line;
    for (size_t i = 0; i < columns->count; i++) {
        double value = field_load(FIELD_DOUBLE, (const char *)row + columns->fields[i].offset);
        end = isfinite(value) ? output_number(end, value, 13) : end;
        *end++ = i + 1 < columns->count ? ',' : '\n';
    }
    fwrite(line, 1, end - line, out);
}
