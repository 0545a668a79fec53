/* The reply that tells how the rig is. */
#include "base/members.h"
#include "daemon/request.h"
#include "log/arm_writer.h"
#include "log/signals.h"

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
        const struct joint_reading *joint = &record->sensors.joints[j];
        double error = joint->angle - record->control.tracking.reference_angle[j];
        json_array_append_new(
            joints,
            members_json(MEMBERS(
                {"name", .json = json_printable(rig->robot.links[j].name)},
                {"torque_on", .json = json_boolean(joint->torque_on)},
                {"angle_deg", .number = joint->angle},
                {"error_deg", .number = rig_state_drives(record->control.state) ? error : NAN},
                {"load", .number = joint->load}, {"voltage_v", .number = joint->voltage},
                {"temperature_c", .number = joint->temperature})));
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
    return members_json(MEMBERS({"rate_hz", .number = loop->rate},
                                {"ticks", .json = json_integer(now->ticks)},
                                {"overruns", .json = json_integer(now->overruns)},
                                {"realtime", .json = json_boolean(loop->privileges.realtime)},
                                {"memory_locked", .json = json_boolean(loop->privileges.locked)},
                                {"late_p50_us", .number = lateness_quantile(&loop->lateness, 0.5)},
                                {"late_p99_us", .number = lateness_quantile(&loop->lateness, 0.99)},
                                {"late_max_us", .number = lateness_quantile(&loop->lateness, 1)},
                                {"busy_us", .number = now->record.busy}));
}

static json_t *cup_members(const struct daemon *daemon, const struct snapshot *now)
{
    const struct record *record = &now->record;
    const struct telemetry *control = &record->control;
    bool driven = rig_state_drives(control->state),
         there = control->hindrance.progress == PROGRESS_THERE;
    struct vec3 slope = record->has_truth ? record->truth.slope : control->estimate.slope;
    return members_json(MEMBERS(
        {"position", .json = json_point(record_position(record))},
        {"lean_deg", .json = json_lean(record_axis(record))},
        {"reference_lean_deg",
         .json = driven ? json_lean(control->tracking.reference_axis) : json_null()},
        {"slope_mm", .json = json_pair(slope.x, slope.y, 1e3)},
        {"target", .json = isnan(control->target.x) ? json_null() : json_point(control->target)},
        {"hindrance",
         .json = there ? json_null() : json_printable(hindrance_of(daemon, control).text)},
        {"blocked", .json = json_boolean(control->hindrance.progress == PROGRESS_BLOCKED)},
        {"tilt_deg", .number = vec3_angle(record_axis(record), VEC3_UP)},
        {"tilt_error_deg", .number = driven ? record_tilt_error(record) : NAN},
        {"wave_mm", .number = now->recent_wave}, {"peak_wave_mm", .number = now->peak_wave},
        {"envelope_mm", .number = control->estimate.envelope},
        {"spill_risk", .number = now->recent_wave / record->freeboard}));
}

static json_t *shared_members(struct daemon *daemon)
{
    HOLD_LOCK(&daemon->lock);
    const struct vessel *cup = daemon->payload.vessels;
    const struct pid_gains *gains = &daemon->acting;
    return json_pack("{s:s?, s:o, s:I, s:{s:f, s:f, s:f}, s:{s:f, s:f, s:f}, s:o}", "job",
                     daemon->job, "profile", json_printable(daemon->profile), "trials",
                     (json_int_t)daemon->trial_count, "cup", "radius_mm",
                     1e3 * vessel_radius(cup, cup->fill), "fill_mm", 1e3 * cup->fill, "height_mm",
                     1e3 * cup->height, "gains", "kp", gains->kp, "ki", gains->ki, "kd", gains->kd,
                     "vessels", vessels_json(&daemon->payload));
}

json_t *status_json(struct daemon *daemon, bool with_signals)
{
    static const char *const phases[] = {"idle", "approach", "motion", "settle"};
    const struct snapshot now = loop_view(&daemon->loop);
    const struct record *record = &now.record;
    const struct rig *rig = &daemon->settings.rig;
    struct error fault;
    bool faulted = !require_no_fault(daemon, &now, &fault);
    json_t *status = json_pack(
        "{s:s, s:s, s:o, s:o, s:s?, s:b, s:b, s:s, s:f, s:I}", "state",
        rig_state_name(record->control.state), "plant", plant_kind_name(daemon->plant->kind), "rig",
        json_printable(rig->name), "fault", faulted ? json_printable(fault.text) : json_null(),
        "fault_name", faulted ? fault_name(record->control.fault.cause) : NULL, "loaded",
        record->control.loaded, "imu", rig->imu.fitted, "phase", phases[record->phase], "time_s",
        record->time, "stops", (json_int_t)daemon->stops);
    json_object_update_new(status, cup_members(daemon, &now));
    json_object_update_new(status, shared_members(daemon));
    json_object_update_new(
        status, json_pack("{s:o, s:{s:o, s:o}, s:o, s:o*}", "joints", joints_json(rig, record),
                          "buses", "arm", bus_json(&now, DEVICE_ARM), "imu",
                          bus_json(&now, DEVICE_IMU), "loop", loop_json(&daemon->loop, &now),
                          "signals", with_signals ? signals_json(record) : NULL));
    return status;
}
