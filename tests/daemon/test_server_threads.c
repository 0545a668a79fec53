/* The daemon's threads together, in this process, among clients and a disk that misbehave. */
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "daemon/client.h"
#include "daemon/request.h"
#include "daemon/server.h"
#include "support/check.h"
#include "support/live_daemon.h"
#include "support/loading.h"

static struct {
    struct daemon *daemon;
    struct listener listener;
    int ending;
    pthread_t thread;
    atomic_bool disk_stalls;
} rig;

/* Stands in for the C library's, in this program only. */
int fdatasync(int fildes)
{
    while (atomic_load(&rig.disk_stalls))
        clock_sleep_until(clock_now() + 0.01);
    return fildes >= 0 ? 0 : -1;
}

static void *serve_rig(void *context)
{
    return serve(rig.daemon, rig.listener.fd, rig.ending) ? context : NULL;
}

static int open_rig(void **state)
{
    (void)state;
    (void)state;
    struct error error;
    struct settings_sources sources = {.rig = "ideal", .set = {"rate=100"}, .set_count = 1};
    rig.daemon = daemon_open(
        &(struct daemon_request){&sources, CHOOSE_SIM, 1, scratch_path("trials"), NULL}, &error);
    assert_succeeds(rig.daemon && listener_open(&rig.listener, NULL, NULL, &error) &&
                        listener_listen(&rig.listener, &error),
                    error);
    rig.ending = eventfd(0, 0);
    return pthread_create(&rig.thread, NULL, serve_rig, &rig);
}

static int close_rig(void **state)
{
    (void)state;
    (void)state;
    void *served = NULL;
    eventfd_write(rig.ending, 1);
    pthread_join(rig.thread, &served);
    assert_non_null(served);
    daemon_close(rig.daemon);
    listener_close(&rig.listener);
    return close(rig.ending);
}

static struct channel sending(const char *bytes, size_t size)
{
    struct channel channel;
    struct error error;
    assert_succeeds(client_open(&channel, NULL, &error), error);
    send(channel.fd, bytes, size, MSG_NOSIGNAL | MSG_DONTWAIT);
    return channel;
}

static void await_status(const char *key, const char *value)
{
    struct error error;
    for (double until = clock_now() + 40;; clock_sleep_until(clock_now() + 0.02)) {
        json_t *status = client_ask(NULL, "status", &error);
        bool reached = strcmp(json_text(status, key), value) == 0;
        json_decref(status);
        if (reached)
            return;
        assert_below(clock_now(), until);
    }
}

static struct channel begin_long_trial(void)
{
    struct channel channel = sending("", 0);
    channel_send(&channel, json_pack("{s:s, s:s}", "command", "run", "profile",
                                     scratch_file("long.yaml", LONG_TRIAL "pid: {ki: 0.5}\n")));
    await_status("phase", "motion");
    return channel;
}

static void assert_aborted(struct channel *trial, const char *reason)
{
    struct error error;
    json_t *outcome = client_reply(trial, &error);
    assert_succeeds(outcome != NULL, error);
    assert_string_equal(json_text(outcome, "verdict"), "aborted");
    assert_contains(json_text(outcome, "reason"), reason);
    assert_true(json_is_true(json_object_get(
        shell_json("spillrig replay %s --json", json_text(outcome, "log")), "identical")));
    json_decref(outcome);
    client_close(trial);
}

static void a_malformed_request_gets_its_cause_and_the_connection_lives_on(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"hello\n", "one JSON object a line"},
        {"[]\n", "needs a \"command\""},
        {"{\"command\": \"fly\"}\r\n", "status, settings"},
        {"{\"command\": \"run\"}\n", "give a \"profile\""},
        {"{\"command\": \"jog\", \"by\": [1, 2]}\n", "jog:"},
        {"{\"command\": \"jog\", \"by\": [1e300, 0, 0]}\n", "cannot go there"},
        {"{\"command\": \"park\", \"fast\": 1}\n", "fast"},
        {"{\"command\": \"gains\", \"set\": [\"rate=20\"]}\n", "no gain"},
        {"{\"command\": \"gains\", \"set\": [\"pid.kp=-1\"]}\n", "pid.kp"},
        {"{\"command\": \"run\", \"profile\": \"across\", \"set\": [3]}\n", "list of at most"},
    };
    struct channel channel = sending("", 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        send(channel.fd, cases[i][0], strlen(cases[i][0]), 0);
        assert_null(client_reply(&channel, &error));
        assert_contains(error.text, cases[i][1]);
        assert_int_equal(error.status, STATUS_BAD_INPUT);
    }
    client_close(&channel);
}

static void assert_too_large(const char *item, size_t size)
{
    char *line = test_malloc(size);
    for (size_t i = 0, length = strlen(item); i < size; i++)
        line[i] = (i ? item : "[")[i ? (i - 1) % length : 0];
    line[size - 1] = '\n';
    struct channel channel = sending("", 0);
    assert_int_equal(send(channel.fd, line, size, 0), size);
    struct error error;
    assert_null(client_reply(&channel, &error));
    assert_contains(error.text, "a request may hold");
    client_close(&channel);
    test_free(line);
}

/* Parsed, the first would take over a gigabyte, and the second 40 MB. */
static void a_request_of_very_many_values_is_refused_unparsed(void **state)
{
    (void)state;
    assert_too_large("{},", 15 << 20);
    assert_too_large("1,", 1900000);
}

static void numbers_count_together_until_their_request_ends(void **state)
{
    (void)state;
    json_auto_t *run =
        json_pack("{s:s, s:s, s:[]}", "command", "run", "profile", "across", "lines");
    for (int i = 0; i < 0.6 * CHANNEL_NUMBERS_MAX; i++)
        json_array_append_new(json_object_get(run, "lines"), json_integer(1));
    AUTO_FREE char *line = json_dumps(run, 0);
    static const char stop[] = "{\"command\": \"stop\", \"now\": true}";
    struct request first, second, few;
    struct error error;
    assert_succeeds(request_parse(&first, line, strlen(line), &error), error);
    assert_false(request_parse(&second, line, strlen(line), &error));
    assert_succeeds(request_parse(&few, stop, strlen(stop), &error), error);
    request_free(&few);
    request_free(&second);
    request_free(&first);
    assert_succeeds(request_parse(&second, line, strlen(line), &error), error);
    request_free(&second);
}

static void stop_gets_through_a_crowd_of_stalled_and_flooding_clients(void **state)
{
    (void)state;
    enum { CROWD = 100, FLOOD = 2000 };
    static const char request[] = "{\"command\": \"status\"}\n";
    static char flood[FLOOD][sizeof request - 1];
    for (int i = 0; i < FLOOD; i++)
        memcpy(flood[i], request, sizeof *flood);
    struct channel trial = begin_long_trial(), crowd[CROWD];
    for (int i = 0; i < CROWD; i++)
        crowd[i] = i % 25 == 24 ? sending(*flood, sizeof flood) : sending(request, 5);

    struct error error;
    assert_null(
        client_call(NULL, json_pack("{s:s, s:s}", "command", "run", "profile", "across"), &error));
    assert_contains(error.text, "busy");
    json_t *gains = client_call(
        NULL, json_pack("{s:s, s:[s]}", "command", "gains", "set", "pid.kp=0.05"), &error);
    assert_near(number_in(json_object_get(gains, "gains"), "kp"), 0.05, 0);
    assert_near(number_in(json_object_get(gains, "gains"), "ki"), 0.5, 0); /* the trial's own */
    json_decref(gains);
    json_t *status = client_ask(NULL, "stop", &error);
    assert_string_equal(json_text(status, "state"), "holding");
    json_decref(status);
    assert_aborted(&trial, "topped");
    for (int i = 0; i < CROWD; i++)
        client_close(&crowd[i]);
}

static void a_stop_also_ends_what_was_about_to_move(void **state)
{
    (void)state;
    struct error error;
    struct settings settings;
    assert_succeeds(
        client_settings(NULL, &(struct settings_sources){.profile = "across"}, &settings, &error),
        error);
    struct client_trial next = {&settings, .stops = client_stops(NULL, &error)};
    json_decref(client_ask(NULL, "stop", &error));
    assert_null(client_run(NULL, &next, &error));
    assert_contains(error.text, "told to stop");
    settings_free(&settings);

    /* This one waits for the stopped trial to settle, and the second stop comes meanwhile. */
    static const char run[] = "{\"command\": \"run\", \"profile\": \"across\"}\n";
    struct channel trial = begin_long_trial();
    json_decref(client_ask(NULL, "stop", &error));
    struct channel queued = sending(run, strlen(run));
    clock_sleep_until(clock_now() + 0.3);
    json_decref(client_ask(NULL, "stop", &error));
    json_t *outcome = client_reply(&queued, &error);
    assert_string_not_equal(json_text(outcome, "verdict"), "pass");
    json_decref(outcome);
    client_close(&queued);
    assert_aborted(&trial, "topped");
}

static void a_stalled_disk_stops_the_arm_while_the_tick_goes_on(void **state)
{
    (void)state;
    struct channel trial = begin_long_trial();
    atomic_store(&rig.disk_stalls, true);
    await_status("fault_name", "log");
    await_status("state", "fault");
    atomic_store(&rig.disk_stalls, false);
    assert_aborted(&trial, "log");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_malformed_request_gets_its_cause_and_the_connection_lives_on),
        cmocka_unit_test(a_request_of_very_many_values_is_refused_unparsed),
        cmocka_unit_test(numbers_count_together_until_their_request_ends),
        cmocka_unit_test(stop_gets_through_a_crowd_of_stalled_and_flooding_clients),
        cmocka_unit_test(a_stop_also_ends_what_was_about_to_move),
        cmocka_unit_test(a_stalled_disk_stops_the_arm_while_the_tick_goes_on),
    };
    return cmocka_run_group_tests(tests, open_rig, close_rig);
}
