/* One motion, written down as many tools write it, gives one wave. */
#include <stdio.h>

#include "math/rotation.h"
#include "support/check.h"
#include "support/shell.h"

#define SLOSH "spillrig slosh $SCRATCH/motion.csv "
#define MUG "--cup mug "

/* A letter of `cells` stands for one number of the pose, and anything else for itself. */
static void write_cell(FILE *out, char cell, double time, struct pose pose)
{
    const struct mat3 y_up = {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}},
                      flange = {{1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
    const struct quaternion q = rotation_to_quaternion(pose.rotation);
    const struct quaternion turned = rotation_to_quaternion(
        mat3_multiply(mat3_multiply(y_up, pose.rotation), mat3_transpose(y_up)));
    const struct quaternion hung = rotation_to_quaternion(mat3_multiply(pose.rotation, flange));
    const struct vec3 at = pose.position, raised = mat3_apply(y_up, at), axis = pose.rotation.z;
    const struct vec3 rpy = rotation_to_rpy(pose.rotation),
                      turn = rotation_to_vector(pose.rotation);
    const struct mat3 r = pose.rotation;
    const struct {
        char cell;
        int count;
        double numbers[9];
    } cells[] = {
        {'t', 1, {time}},
        {'m', 1, {1e3 * time}},
        {'e', 1, {1.7e9 + time}},
        {'n', 1, {1.7e18 + 1e9 * time}},
        {'s', 2, {1.7e9 + floor(time), 1e9 * fmod(time, 1)}},
        {'p', 3, {at.x, at.y, at.z}},
        {'P', 3, {1e3 * at.x, 1e3 * at.y, 1e3 * at.z}},
        {'q', 4, {q.w, q.x, q.y, q.z}},
        {'Q', 4, {q.x, q.y, q.z, q.w}},
        {'r', 3, {rpy.x, rpy.y, rpy.z}},
        {'R', 3, {rpy.x / DEGREE, rpy.y / DEGREE, rpy.z / DEGREE}},
        {'v', 3, {turn.x, turn.y, turn.z}},
        {'a', 2, {asin(axis.x) / DEGREE, asin(axis.y) / DEGREE}},
        {'M', 9, {r.x.x, r.y.x, r.z.x, r.x.y, r.y.y, r.z.y, r.x.z, r.y.z, r.z.z}},
        {'y', 7, {raised.x, raised.y, raised.z, turned.w, turned.x, turned.y, turned.z}},
        {'f', 4, {hung.w, hung.x, hung.y, hung.z}},
    };
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        for (int n = 0; cells[i].cell == cell && n < cells[i].count; n++)
            fprintf(out, "%.7f,", cells[i].numbers[n]);
    if (cell == '0' || cell == 'A' || cell == 'B')
        fprintf(out, "%c,", cell);
    if (cell == '/')
        fputc('\n', out);
}

/* A carry that tips the cup by 8 deg and turns it. `edit` is a filter for the file. */
static void record(const char *header, const char *cells, const char *edit)
{
    FILE *out = fopen(scratch_path("raw.csv"), "w");
    assert_non_null(out);
    fputs(header, out);
    for (int row = 0; row < 150; row++) {
        const double time = row / 100.0, u = clamp(time - 0.2, 0, 1),
                     s = u * u * u * (10 - 15 * u + 6 * u * u);
        const double tip = 8 * DEGREE * pow(sin(M_PI * u), 4);
        const struct pose pose = {rotation_from_rpy((struct vec3){0.6 * tip, 0.8 * tip, 0.4 + s}),
                                  {0.3, 0.17 * s, 0.1}};
        for (const char *cell = cells; *cell; cell++)
            write_cell(out, *cell, time, pose);
        fputc('\n', out);
    }
    fclose(out);
    shell("sed 's/,$//' $SCRATCH/raw.csv | %s > $SCRATCH/motion.csv", edit ? edit : "cat");
}

struct form {
    const char *header, *cells, *edit, *options, *without;
};

#define TF                                                                                         \
    "%time,field.transforms0.header.stamp,field.transforms0.child_frame_id,"                       \
    "field.transforms0.transform.translation.x,field.transforms0.transform.translation.y,field."   \
    "transforms0.transform.translation.z,"                                                         \
    "field.transforms0.transform.rotation.x,field.transforms0.transform.rotation.y,field."         \
    "transforms0.transform.rotation.z,field.transforms0.transform.rotation.w\n"

/* Those with options are refused without them, in words that hold `without`. */
static const struct form forms[] = {
    {"t,x,y,z,roll,pitch,yaw\n", .cells = "tpr"},
    {"Time [ms],X [mm],Y [mm],Z [mm],Roll [deg],Pitch [deg],Yaw (\u00b0)\n", .cells = "mPR"},
    {"Run 7\ntime,x,y,z,roll,pitch,yaw\nms,mm,mm,mm,deg,deg,deg\n", "mPR", .edit = "tr ,. ';,'"},
    {"# a pose\n# timestamp tx ty tz qx qy qz qw\n", "epQ", .edit = "tr , ' '"},
    {"#timestamp, p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], q_RS_y [], "
     "q_RS_z [], v_RS_R_x [m s^-1], b_w_RS_S_x [rad s^-1]\n",
     .cells = "npq00"},
    {"__time,/c/header/stamp,/c/pose/position/x,/c/pose/position/y,/c/pose/position/z,/c/pose/"
     "orientation/w,/c/pose/orientation/x,/c/pose/orientation/y,/c/pose/orientation/z,/c/twist/"
     "angular/x\n",
     .cells = "0epq0"},
    {"sec,nanosec,posX,posY,posZ,quatX,quatY,quatZ,quatW\n", .cells = "spQ"},
    {"t,x,y,z,r11,r12,r13,r21,r22,r23,r31,r32,r33\n", .cells = "tpM"},
    {TF, .cells = "nnApQ"},
    {"__time,/tf/c/translation/x,/tf/c/translation/y,/tf/c/translation/z,/tf/c/rotation/w,"
     "/tf/c/rotation/x,/tf/c/rotation/y,/tf/c/rotation/z,/tf/c/rotation/yaw\n",
     .cells = "epq0"},
    {"t,tcp_px,tcp_py,tcp_pz,tcp_qw,tcp_qx,tcp_qy,tcp_qz,tcp_vx\n", .cells = "tpq0"},
    {"t,x,y,z,roll (\xb0),pitch (\xb0),yaw (\xb0)\n", .cells = "tpR"},
    {"Take 7\nZeit [ms],u_mm,v_mm,w_mm,A,B,C\n,,,,deg,deg,deg\n", "mPR",
     .options = "--columns t,x,y,z,roll,pitch,yaw"},
    {"t,p[0],p[1],h_mm,qw,qx,qy,qz\n", "tpq",
     "awk -F, -v OFS=, 'NR > 1 { $4 = 100 + NR % 2 / 100 } 1'",
     .options = "--columns 'x=p[0],y=p[1],z=h_mm'"},
    {"t,x,y,z,qw,qx,qy,qz\n", "tpq",
     .edit = "sed '40,42s/,.*/,,,,,,,/; 70s/,.*/,nan,nan,nan,0,0,0,0/'"},
    {TF, "nnApQ/nnB000Q", NULL, "--frame A", "--frame"},
    {"", "epQ", "tr , ' '", "--columns t,x,y,z,qx,qy,qz,qw", "no header"},
    {"t,x,y,z,roll,pitch,yaw\n", "tpR", NULL, "--units deg", "--units deg"},
    {"t,x,y,z,qw,qx,qy,qz\n", "tPq", NULL, "--units mm", "--units mm"},
    {"t,x,y,z,qw,qx,qy,qz\n", "mpq", NULL, "--units ms", "--units ms"},
    {"t,x,y,z,rx,ry,rz\n", "tpv", NULL, "--columns rotvec_x=rx,rotvec_y=ry,rotvec_z=rz",
     "\"rx\" looks like orientation"},
    {"t,x,y,z,q0,q1,q2,q3\n", "tpq", NULL, "--columns qw=q0,qx=q1,qy=q2,qz=q3",
     "\"q0\" looks like orientation"},
    {"t,a/pos/x,a/pos/y,a/pos/z,b/pos/x,qw,qx,qy,qz\n", "tp0q", NULL, "--columns x=a/pos/x",
     "Two columns could be x"},
    {"t,x,y,z,qw,qx,qy,qz\n", "tpf", NULL, "--axis=-z", "--axis=-z"},
    {"t,x,y,z,qw,qx,qy,qz\n", "ty", NULL, "--up y", "--up=y"},
};

static void every_form_gives_the_clean_result(void **state)
{
    (void)state;
    record("t,x,y,z,qw,qx,qy,qz\n", "tpq", NULL);
    const double clean = number_in(shell_json(SLOSH "--cup food-tray --json"), "peak_wave_mm");
    assert_between(clean, 10, 30);
    for (const struct form *form = forms; form < forms + COUNT_OF(forms); form++) {
        record(form->header, form->cells, form->edit);
        json_t *result =
            shell_json(SLOSH "--cup food-tray --json %s", form->options ? form->options : "");
        assert_near(number_in(result, "peak_wave_mm"), clean, 0.01 * clean);
        assert_near(number_in(result, "max_tilt_deg"), 8, 0.1);
        if (form->without)
            assert_contains(shell(SLOSH MUG).err, form->without);
    }
}

static void our_own_tilts_serve_a_round_cup_only(void **state)
{
    (void)state;
    record("t,x,y,z,qw,qx,qy,qz\n", "tpq", "sed '40,42s/,.*/,,,,,,,/'");
    json_t *clean = shell_json(SLOSH MUG "--json");
    const double peak = number_in(clean, "peak_wave_mm");
    assert_near(number_in(clean, "rows_skipped"), 3, 0);
    record("t,tilt_deg,tilt_x_deg,tilt_y_deg,x_mm,y_mm,z_mm,x_ref_mm\n", "t0aP0", NULL);
    assert_near(number_in(shell_json(SLOSH MUG "--json"), "peak_wave_mm"), peak, 0.01 * peak);
    assert_contains(shell(SLOSH "--cup food-tray").err, "which a box or a tray feels");
}

static void no_column_that_may_be_orientation_goes_unread(void **state)
{
    (void)state;
    static const char *const names[] = {
        "u (deg)",           "u_rad",      "\u03b8", "nx", "up_x", "e1", "R_12", "eul_x",
        "actual_TCP_pose_3", "inclination"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_contains(
            shell("printf 't,x,y,z,%s\\n0,0,0,0,0\\n' >$SCRATCH/motion.csv; " SLOSH MUG, names[i])
                .err,
            "looks like orientation");
}

static void a_tray_names_its_worst_cup(void **state)
{
    (void)state;
    record("t,x,y,z,qw,qx,qy,qz\n", "tpq", NULL);
    const char *tray = scratch_file(
        "tray.yaml", "cups: [{at: [0, 0], base: bowl}, {at: [0, 120 mm], fill: 77 mm}]");
    const struct ran ran = shell(SLOSH "--with %s", tray);
    assert_contains(ran.out, "s in cup 1, as predicted");
    assert_contains(ran.out, " in cup 2: it spills");
    json_t *trial = shell_json(
        "spillrig sim across --rig ideal --with %s --trials $SCRATCH/trials --json", tray);
    assert_near(number_in(trial, "worst_cup"), 2, 0);
}

/* Read as z up, its carry along z is a lift, which raises no wave. */
static void a_y_up_cup_that_never_turns_is_questioned(void **state)
{
    (void)state;
    shell("spillrig plan across --rig ideal --set strategy=level --poses - | awk -F, 'NR == 1 "
          "{ print; next } { print $1 \",0,\" $4 \",\" $3 \",1,0,0,0\" }' >$SCRATCH/motion.csv");
    assert_contains(shell(SLOSH MUG).err, "360 mm along z and 0 mm along y");
    assert_contains(shell(SLOSH MUG).out, "give --up=y");
    assert_string_equal(shell(SLOSH MUG "--up=z").err, "");
    assert_below(1, number_in(shell_json(SLOSH MUG "--up=y --json"), "peak_wave_mm"));
    record("t,x,y,z,qw,qx,qy,qz\n", "tpq", NULL);
    assert_int_equal(shell(SLOSH MUG "2>&1 | grep up=y").status, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_gives_the_clean_result),
        cmocka_unit_test(our_own_tilts_serve_a_round_cup_only),
        cmocka_unit_test(a_y_up_cup_that_never_turns_is_questioned),
        cmocka_unit_test(no_column_that_may_be_orientation_goes_unread),
        cmocka_unit_test(a_tray_names_its_worst_cup),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
