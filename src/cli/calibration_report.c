#include "cli/calibration_report.h"

#include "base/table.h"

/* Leaves the row's last cell, for its spread. */
static void add_vector(struct table *table, const char *name, struct vec3 value, double scale,
                       const char *unit)
{
    table_cell(table, "%s", name);
    table_cell(table, "%.2f", value.x * scale);
    table_cell(table, "%.2f", value.y * scale);
    table_cell(table, "%.2f", value.z * scale);
    table_cell(table, "%s", unit);
}

static void add_scalar(struct table *table, double value, const char *unit)
{
    table_cell(table, " ");
    table_cell(table, " ");
    table_cell(table, isnan(value) ? "-" : "%.2f", value);
    table_cell(table, "%s", unit);
}

static void add_imu(struct table *table, const struct calibration *found)
{
    const struct imu_mount *imu = &found->imu;
    add_vector(table, "IMU rotation", imu->rotation, 1 / DEGREE, "deg");
    table_cell(table, "+- %.2f; %.1f deg from the rig's", found->rotation_spread / DEGREE,
               found->turned / DEGREE);
    add_vector(table, "IMU offset", imu->offset, 1e3, "mm");
    table_cell(table,
               isnan(found->offset_spread) ? "not observed: measure it, as imu.offset" : "+- %.1f",
               1e3 * found->offset_spread);
    add_vector(table, "gyro bias", imu->gyro_bias, 1 / DEGREE, "deg/s");
    table_end_row(table);
    add_vector(table, "accelerometer bias", imu->accel_bias, 1, "m/s^2");
    table_end_row(table);
    table_cell(table, "IMU delay");
    add_scalar(table, 1e3 * imu->delay, "ms");
    table_cell(table, "+- %.1f", 1e3 * found->delay_spread);
}

static const char *why_unseen(int joint, int count)
{
    if (joint == 0)
        return "it turns the whole arm, which no sensor on it can feel";
    if (joint == count - 1)
        return "it looks like the IMU's mounting; use --upright";
    return "it looks like the next joint's";
}

void calibration_print(FILE *out, const struct calibration *found, const struct rig *rig,
                       const json_t *trial, const char *file)
{
    fprintf(out, "Calibration on the %s plant (+- is one standard deviation, from noise alone)\n",
            outcome_plant(trial));
    struct table *table = TABLE("", ">", ">", ">", "", "");
    add_imu(table, found);
    for (int j = 0; j < found->joint_count; j++) {
        const bool seen = !isnan(found->trim_spread[j]);
        table_cell(table, "trim %s", rig->robot.links[j].name);
        add_scalar(table, seen ? found->trim[j] / DEGREE : NAN, "deg");
        if (seen)
            table_cell(table, "+- %.2f", found->trim_spread[j] / DEGREE);
        else
            table_cell(table, "not observed: %s", why_unseen(j, found->joint_count));
    }
    table_print(table, out, 2);
    fprintf(out, "The fit leaves %.2f deg/s and %.3f m/s^2 RMS.\n", found->gyro_error / DEGREE,
            found->accel_error);
    if (found->base_tilt > 1 * DEGREE)
        fprintf(out, "The base leans by %.1f deg. Level it, or the cup will lean too.\n",
                found->base_tilt / DEGREE);
    if (fabs(found->gyro_scale - 1) > 0.03 || fabs(found->accel_scale - 1) > 0.03)
        fprintf(out,
                "The gyro reads %.2f times the truth and the accelerometer %.2f times, which is "
                "not corrected. Use its maker's calibration.\n",
                found->gyro_scale, found->accel_scale);
    fprintf(out, "Wrote %s. Start spillrigd again with \"--with %s\".\n", file, file);
}

static json_t *vector_json(struct vec3 value, double scale)
{
    return json_pack("[fff]", value.x * scale, value.y * scale, value.z * scale);
}

json_t *calibration_json(const struct calibration *found, const json_t *trial, const char *file)
{
    const struct imu_mount *imu = &found->imu;
    json_t *trims = json_array();
    for (int j = 0; j < found->joint_count; j++)
        json_array_append_new(
            trims, isnan(found->trim_spread[j]) ? json_null() : json_real(found->trim[j] / DEGREE));
    const struct {
        const char *name;
        json_t *value;
    } members[] = {
        {"plant", json_incref(json_object_get(trial, "plant"))},
        {"log", json_incref(json_object_get(trial, "log"))},
        {"file", json_string(file)},
        {"rotation_deg", vector_json(imu->rotation, 1 / DEGREE)},
        {"rotation_change_deg", json_real(found->turned / DEGREE)},
        {"rotation_spread_deg", json_real(found->rotation_spread / DEGREE)},
        {"offset_mm", isnan(found->offset_spread) ? json_null() : vector_json(imu->offset, 1e3)},
        {"gyro_bias_deg_s", vector_json(imu->gyro_bias, 1 / DEGREE)},
        {"accel_bias_m_s2", vector_json(imu->accel_bias, 1)},
        {"delay_ms", json_real(1e3 * imu->delay)},
        {"trim_change_deg", trims},
        {"base_tilt_deg", json_real(found->base_tilt / DEGREE)},
        {"gyro_scale", json_real(found->gyro_scale)},
        {"accel_scale", json_real(found->accel_scale)},
    };
    json_t *object = json_object();
    for (size_t i = 0; i < COUNT_OF(members); i++)
        json_object_set_new(object, members[i].name, members[i].value);
    return object;
}
