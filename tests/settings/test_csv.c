/* CSV files as people and spreadsheets save them. */
#include <stdlib.h>

#include "settings/csv.h"
#include "support/check.h"
#include "support/shell.h"

static double *load(const char *path, size_t *rows, struct error *error)
{
    static const struct csv_column columns[] = {
        {.name = "t"}, {.name = "x"}, {.name = "w", .optional = true, .gaps = true}};
    return csv_load(&(struct csv_request){path, columns, COUNT_OF(columns), 3}, rows, error);
}

static void variants_give_the_same_numbers(void **state)
{
    (void)state;
    static const char *const variants[] = {
        "t,x\n0,1.5\n0.25,-2e-3\n",
        "\xef\xbb\xbf\"T\",\"X\"\r\n\"0\",\"1.5\"\r\n\"0.25\",\"-0.002\"",
        "t,x\r0,1.5\r0.25,-0.002\r",
        "sep=;\nRun 3, \"Tuesday\n\nx;note;Time\n1,5;\"a;\nb\";0\n;;\n-0,002;;0,25\n\n",
        "t\tx\t\n0\t1,5\t\n0,25\t-0,002\t\n",
        "# t, x\n 0 , 1.5 \n# paused\n0.25, -0.002,,\n",
        "# made by hand\n# timestamp  tx\n  0   1.5\n0.25 \t -0.002 \n",
        "Time (ms);Position X [mm]\n0;1500\n250;-2\n",
        "time,posX\n\nms,[cm]\n0,150\n250,-0.2\n",
        ("header.stamp.sec,header.stamp.nanosec,twist.linear.x,pose.position.x\n"
         "0,0,9,1.5\n0,250000000,9,-0.002\n"),
        "%time,field.header.stamp,field.point.x\n7,0,1.5\n8,250000000,-0.002\n",
        "time,x in mm,x_ref_mm\n00:00:00.000,1500,1\n00:00:00.250,-2 mm,1\n",
        ",t,x,w\n1,0,1.5,\n2,0.25,-0.002,NaN\n",
    };
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        size_t rows = 0;
        struct error error;
        double *values = load(scratch_file("good.csv", variants[i]), &rows, &error);
        assert_succeeds(values != NULL, error);
        assert_non_null(values);
        assert_int_equal(rows, 2);
        assert_true(values[0] == 0 && values[1] == 1.5 && isnan(values[2]));
        assert_true(values[3] == 0.25 && values[4] == -0.002 && isnan(values[5]));
        free(values);
    }
}

static void what_is_wrong_or_ambiguous_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "No column is named t"},
        {"title\nt,vel_x\n0,1\n", "bad.csv:2: No column is named x"},
        {"0,1\n1,2\n", "no header"},
        {"t,x (px)\n0,1\n", "must be a length"},
        {"t,x\ns,px\n0,1\n", "must be a length"},
        {"t,child_frame_id,x\n0,cup,1\n0,hand,1\n", "several frames"},
        {"t,x,X\n0,1,2\n", "Two columns could be x"},
        {"t,x\n", "no rows"},
        {"t,x\n0,1\n1,abc\n", "bad.csv:3: x is \"abc\", but must be a finite number"},
        {"t,x\n0,1\n#DIV/0!,2\n", "bad.csv:3: t is \"#DIV/0!\""},
        {"t,x\n0,nan\n", "finite"},
        {"t,x,w\n0,1,inf\n", "finite"},
        {"t,x\n0,1\n1", "bad.csv:3: x has no value"},
        {"t,x\n0,1,5\n", "decimal commas"},
        {"t\tx\n0\t1,234\n", "grouping thousands"},
        {"t;x\n0,5;1.234\n", "grouping thousands"},
        {"t,x,note\n0,1,a\n1,2,\"open\n2,3,b\n", "never closed"},
        {"t,x\n0,0\n1,0\n2,0\n3,0\n", "limit of 3"},
    };
    size_t rows = 0;
    struct error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(load(scratch_file("bad.csv", cases[i][0]), &rows, &error));
        assert_contains(error.text, cases[i][1]);
    }
    assert_null(load("/dev/zero", &rows, &error));
    assert_contains(error.text, "not UTF-8");
    shell("yes 1 | head -70000 | tr -d '\\n' > $SCRATCH/long.csv");
    assert_null(load(scratch_path("long.csv"), &rows, &error));
    assert_contains(error.text, "longer than");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variants_give_the_same_numbers),
        cmocka_unit_test(what_is_wrong_or_ambiguous_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
