/* The reply that tells how the rig is. */
#include <string.h>

#include "base/text.h"
#include "daemon/handlers.h"
#include "log/signals.h"
#include "trial/arm_log.h"

static void put(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, json_finite(value));
}

static json_t *json_pair(double x, double y, double scale)
{
    return json_pack("[oo]", json_finite(scale * x), json_finite(scale * y));
}

static json_t *json_point(struct vec3 point)
{
    return json_pack("[ooo]", json_finite(point.x), json_finite(point.y), json_finite(point.z));
}

static json_t *json_lean(struct vec3 axis)
{
    return json_pair(atan2(axis.x, axis.z), atan2(axis.y, axis.z), 1 / DEGREE);
}

static json_t *joints_json(const struct rig *rig, const struct record *record)
{
    json_t *joints = json_array();
    for (int j = 0; j < rig->robot.joint_count; j++) {
        const struct joint_reading *reading = &record->sensors.joints[j];
        double wanted = rig_state_drives(record->control.state)
                            ? record->control.tracking.reference_angle[j]
                            : NAN;
        json_t *joint = json_pack("{s:o, s:b}", "name", json_printable(rig->robot.links[j].name),
                                  "torque_on", reading->torque_on);
        put(joint, "angle_deg", reading->angle / DEGREE);
        put(joint, "error_deg", (reading->angle - wanted) / DEGREE);
        put(joint, "load", reading->load);
        put(joint, "voltage_v", reading->voltage);
        put(joint, "temperature_c", reading->temperature);
        json_array_append_new(joints, joint);
    }
    return joints;
}

static json_t *bus_json(const struct snapshot *now, enum device device)
{
    const struct bus_health *bus = &now->record.sensors.buses[device];
    return json_pack("{s:b, s:I, s:o}", "unplugged", bus->unplugged, "bad_frames",
                     (json_int_t)now->bad_frames[device], "round_trip_ms",
                     json_finite(1e3 * bus->round_trip));
}

static json_t *loop_json(const struct loop *loop, const struct snapshot *now)
{
    json_t *json =
        json_pack("{s:f, s:I, s:I, s:b, s:b}", "rate_hz", loop->rate, "ticks",
                  (json_int_t)now->ticks, "overruns", (json_int_t)now->overruns, "realtime",
                  loop->privileges.realtime, "memory_locked", loop->privileges.locked);
    put(json, "late_p50_us", 1e6 * lateness_quantile(&loop->lateness, 0.5));
    put(json, "late_p99_us", 1e6 * lateness_quantile(&loop->lateness, 0.99));
    put(json, "late_max_us", 1e6 * lateness_quantile(&loop->lateness, 1));
    put(json, "busy_us", 1e6 * now->record.busy);
    return json;
}

static void put_cup(json_t *status, const struct daemon *daemon, const struct snapshot *now)
{
    const struct record *record = &now->record;
    const struct telemetry *control = &record->control;
    bool driven = rig_state_drives(control->state);
    struct vec3 slope = record->has_truth ? record->truth.slope : control->estimate.slope;
    json_object_set_new(status, "position", json_point(record_position(record)));
    json_object_set_new(status, "lean_deg", json_lean(record_axis(record)));
    json_object_set_new(status, "reference_lean_deg",
                        driven ? json_lean(control->tracking.reference_axis) : json_null());
    json_object_set_new(status, "slope_mm", json_pair(slope.x, slope.y, 1e3));
    const bool there = control->hindrance.progress == PROGRESS_THERE;
    json_object_update_new(
        status,
        json_pack("{s:o, s:o, s:b}", "target",
                  isnan(control->target.x) ? json_null() : json_point(control->target), "hindrance",
                  there ? json_null() : json_printable(hindrance_of(daemon, now).text), "blocked",
                  control->hindrance.progress == PROGRESS_BLOCKED));
    put(status, "tilt_deg", vec3_angle(record_axis(record), VEC3_UP) / DEGREE);
    put(status, "tilt_error_deg", driven ? record_tilt_error(record) / DEGREE : NAN);
    put(status, "wave_mm", 1e3 * now->recent_wave);
    put(status, "peak_wave_mm", 1e3 * now->peak_wave);
    put(status, "envelope_mm", 1e3 * control->estimate.envelope);
    put(status, "spill_risk", now->recent_wave / record->freeboard);
}

static void put_shared(json_t *status, struct daemon *daemon)
{
    pthread_mutex_lock(&daemon->lock);
    const struct vessel *cup = daemon->payload.vessels;
    const struct pid_gains *gains = &daemon->acting;
    json_object_update_new(status,
                           json_pack("{s:s?, s:o, s:I, s:{s:f, s:f, s:f}, s:{s:f, s:f, s:f}}",
                                     "job", daemon->job, "profile", json_printable(daemon->profile),
                                     "trials", (json_int_t)daemon->trial_count, "cup", "radius_mm",
                                     1e3 * vessel_radius(cup, cup->fill), "fill_mm",
                                     1e3 * cup->fill, "height_mm", 1e3 * cup->height, "gains", "kp",
                                     gains->kp, "ki", gains->ki, "kd", gains->kd));
    json_object_set_new(status, "vessels", vessels_json(&daemon->payload));
    pthread_mutex_unlock(&daemon->lock);
}

json_t *handle_status(struct daemon *daemon, const struct request *request, struct error *error)
{
    static const char *const phases[] = {"idle", "approach", "motion", "settle"};
    struct snapshot now;
    loop_view(&daemon->loop, &now);
    const struct record *record = &now.record;
    const struct rig *rig = &daemon->settings.rig;
    bool faulted = record->control.fault.cause != FAULT_NONE;
    if (faulted)
        describe_fault(daemon, &now, error);
    json_t *status = json_pack(
        "{s:s, s:s, s:o, s:o, s:s?, s:b, s:b, s:s, s:f}", "state",
        rig_state_name(record->control.state), "plant", plant_kind_name(daemon->plant->kind), "rig",
        json_printable(rig->name), "fault", faulted ? json_printable(error->text) : json_null(),
        "fault_name", faulted ? fault_name(record->control.fault.cause) : NULL, "loaded",
        record->control.loaded, "imu", rig->imu.fitted, "phase", phases[record->phase], "time_s",
        record->time);
    json_object_set_new(status, "stops", json_integer(atomic_load(&daemon->stops)));
    put_cup(status, daemon, &now);
    put_shared(status, daemon);
    json_object_set_new(status, "joints", joints_json(rig, record));
    json_object_set_new(status, "buses",
                        json_pack("{s:o, s:o}", "arm", bus_json(&now, DEVICE_ARM), "imu",
                                  bus_json(&now, DEVICE_IMU)));
    json_object_set_new(status, "loop", loop_json(&daemon->loop, &now));
    if (request->signals)
        json_object_set_new(status, "signals", signals_json(record));
    return status;
}
