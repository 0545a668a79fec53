/* Jogs and live targets through the whole wire path, judged by the emulator's true wave. */
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "support/check.h"
#include "support/ride.h"
#include "support/shell.h"
#include "support/wire_rig.h"

#define RIM 20.0 /* above the default cup's surface, in mm as the emulator gives its wave */

static struct wire_rig *rig;

static int start(void **state)
{
    (void)state;
    rig = wire_rig_start(&(struct settings_sources){.rig = "so101"}, 0, 1);
    wire_rig_do(rig, "enable");
    return 0;
}

static int end(void **state)
{
    (void)state;
    wire_rig_stop(rig);
    return 0;
}

static struct vec3 point_in(const json_t *status, const char *key)
{
    return (struct vec3){json_value(json_item_in(status, key, 0)),
                         json_value(json_item_in(status, key, 1)),
                         json_value(json_item_in(status, key, 2))};
}

static struct vec3 position(void)
{
    json_t *status = wire_rig_ask(rig, "status");
    const struct vec3 at = point_in(status, "position");
    json_decref(status);
    return at;
}

static bool status_has(const char *key, const char *text)
{
    json_t *status = wire_rig_ask(rig, "status");
    const bool has =
        *text ? strstr(json_text(status, key), text) != NULL : !*json_text(status, key);
    json_decref(status);
    return has;
}

/* Sends one request, and waits for the next one's turn. */
static bool send_vector(const char *command, const char *member, struct vec3 v)
{
    const double next = clock_now() + STREAM_PERIOD;
    char line[200];
    snprintf(line, sizeof line, "{\"command\": \"%s\", \"%s\": [%.6f, %.6f, %.6f]}", command,
             member, v.x, v.y, v.z);
    json_t *reply = wire_rig_ask(rig, line);
    json_decref(reply);
    clock_sleep_until(next);
    return reply != NULL;
}

static void await(const char *key, const char *text)
{
    for (int i = 0; !status_has(key, text); i++) {
        assert_below(i, 200);
        clock_sleep_until(clock_now() + 0.05);
    }
}

static void a_held_key_stops_at_the_edge_and_says_which(void **state)
{
    (void)state;
    for (int i = 0; i < 30; i++)
        send_vector("jog", "by", (struct vec3){0, 0, -0.005});
    const struct vec3 low = position();
    int presses = 0;
    while (send_vector("jog", "by", (struct vec3){0.005, 0, 0}) || strstr(rig->error.text, "ahead"))
        assert_below(++presses, 150);
    assert_non_null(strstr(rig->error.text, "torque limit (shoulder_lift)"));
    for (int i = 0; i < 15; i++)
        send_vector("jog", "by", (struct vec3){0.005, 0, 0});
    await("state", "holding");
    assert_true(status_has("hindrance", "torque"));
    assert_above(position().x, low.x + 0.02);
    assert_above(position().z, 0.07);
    assert_below(provoke(rig->emulated, "wave"), 0.75 * RIM);
}

static void following_is_a_trial_that_replays(void **state)
{
    (void)state;
    struct stream stream =
        stream_begin(STREAM_HAND, vec3_add(position(), (struct vec3){-0.03, 0, -0.03}), 1);
    struct vec3 target;
    while (stream.time < 2)
        assert_true(send_vector("target", "to", target = stream_next(&stream)));
    assert_true(status_has("state", "following"));
    assert_null(wire_rig_ask(rig, "{\"command\": \"target\", \"to\": [NaN, 0, 0.2]}"));
    assert_null(wire_rig_ask(rig, "{\"command\": \"run\", \"profile\": \"across\"}"));

    await("job", ""); /* the client has gone silent */
    assert_below(vec3_length(vec3_sub(position(), target)), 0.01);
    assert_below(provoke(rig->emulated, "wave"), 0.75 * RIM);
    json_t *reply = wire_rig_ask(rig, "trials");
    const json_t *outcome = json_array_get(json_object_get(reply, "trials"), 0);
    assert_string_equal(json_text(outcome, "reason"), "");
    assert_string_equal(json_text(outcome, "verdict"), "pass");
    assert_between(json_number_in(outcome, "follow_error_mm"), 5, 60);
    assert_between(json_number_in(outcome, "follow_lag_ms"), 50, 450);
    const struct ran replayed = shell("spillrig replay '%s'", json_text(outcome, "log"));
    assert_int_equal(replayed.status, 0);
    json_decref(reply);
}

static void a_stop_holds_against_a_client_that_streams_on(void **state)
{
    (void)state;
    const struct vec3 target = vec3_add(position(), (struct vec3){-0.04, 0.15, 0});
    for (int i = 0; i < 10; i++)
        assert_true(send_vector("target", "to", target));
    wire_rig_do(rig, "stop");
    for (int i = 0; i < 60; i++)
        assert_false(send_vector("target", "to", target));
    assert_true(status_has("state", "holding"));
    assert_below(provoke(rig->emulated, "wave"), 0.75 * RIM);
    clock_sleep_until(clock_now() + 1.1);
    assert_true(send_vector("target", "to", position()));
}

static void a_target_in_mid_trial_is_refused(void **state)
{
    (void)state;
    const struct wire_trial trial = {
        .sources = {.profile = "across"},
        .cues = {{0.5, "{\"command\": \"target\", \"to\": [0.3, 0, 0.3]}"}}};
    assert_string_equal(wire_rig_run(rig, &trial).verdict, "pass");
    assert_below(vec3_length(vec3_sub(position(), (struct vec3){0.30, 0.18, 0.14})), 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_held_key_stops_at_the_edge_and_says_which, start, end),
        cmocka_unit_test_setup_teardown(following_is_a_trial_that_replays, start, end),
        cmocka_unit_test_setup_teardown(a_stop_holds_against_a_client_that_streams_on, start, end),
        cmocka_unit_test_setup_teardown(a_target_in_mid_trial_is_refused, start, end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
