/* spillrig follow: passes live targets to the daemon, and prints the trial that they make. */
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/cli.h"
#include "daemon/client.h"
#include "devices/feetech/leader.h"

enum {
    LINE_MOST = 4096, /* bytes */
    REMIND_MS = 500,  /* the last target is sent again after this, so that the trial goes on */
};

#define LEADER_PERIOD 0.0125 /* between readings, s */

static const char *leader_port, *leader_calibration;

enum arrival { ARRIVAL_TARGET, ARRIVAL_NONE, ARRIVAL_END, ARRIVAL_ERROR };

/* Waits up to about REMIND_MS for the next target, and leaves `target` as it is if none comes. */
typedef enum arrival next_target(void *source, struct vec3 *target, struct error *error);

static volatile sig_atomic_t interrupted;

static void interrupt(int signal)
{
    interrupted = signal;
}

struct input {
    char text[LINE_MOST + 1];
    size_t length;
    long lines;
    bool begun, ended;
};

/* A lost target, such as "nan nan nan", is passed over. So are comments, and what heads the
 * numbers. */
static enum arrival parse(struct input *input, char *line, struct vec3 *target, struct error *error)
{
    if (input->lines++ == 0 && strncmp(line, "\xEF\xBB\xBF", 3) == 0)
        line += 3;
    line[strcspn(line, "#")] = '\0';
    double values[3];
    int words = 0, numbers = 0;
    for (char *rest, *word; (word = strtok_r(words ? NULL : line, " \t\r,;\"", &rest)); words++) {
        char *end;
        values[words % 3] = strtod(word, &end);
        numbers += *end == '\0';
    }
    if (words == 0 || (numbers == 0 && !input->begun))
        return ARRIVAL_NONE;
    input->begun = true;
    if (words != 3 || numbers != 3) {
        error_set(
            error, STATUS_BAD_INPUT,
            "line %ld of the input is no target. Give three numbers, x y z in metres, such as "
            "0.3 0 0.15.",
            input->lines);
        return ARRIVAL_ERROR;
    }
    if (!isfinite(values[0]) || !isfinite(values[1]) || !isfinite(values[2]))
        return ARRIVAL_NONE;
    *target = (struct vec3){values[0], values[1], values[2]};
    return ARRIVAL_TARGET;
}

/* Of the lines that have come only the newest counts, so a fast source builds up no lag. */
static enum arrival next_line(void *source, struct vec3 *target, struct error *error)
{
    struct input *input = source;
    if (input->ended)
        return ARRIVAL_END;
    if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, REMIND_MS) <= 0)
        return ARRIVAL_NONE;
    const ssize_t got = read(STDIN_FILENO, input->text + input->length, LINE_MOST - input->length);
    input->ended = got <= 0;
    if (input->ended)
        input->text[input->length] = '\n';
    input->length += input->ended ? 1 : (size_t)got;
    enum arrival arrival = ARRIVAL_NONE;
    char *line = input->text;
    for (char *end; (end = memchr(line, '\n', input->text + input->length - line));
         line = end + 1) {
        *end = '\0';
        const enum arrival found = parse(input, line, target, error);
        if (found == ARRIVAL_ERROR)
            return found;
        arrival = found == ARRIVAL_TARGET ? found : arrival;
    }
    input->length -= line - input->text;
    memmove(input->text, line, input->length);
    if (input->length < LINE_MOST)
        return arrival;
    error_set(error, STATUS_BAD_INPUT, "line %ld of the input is longer than %d bytes. Give x y z.",
              input->lines + 1, LINE_MOST);
    return ARRIVAL_ERROR;
}

static enum arrival next_pose(void *leader, struct vec3 *target, struct error *error)
{
    clock_sleep_until(clock_now() + LEADER_PERIOD);
    return leader_read(leader, target, error) ? ARRIVAL_TARGET : ARRIVAL_ERROR;
}

struct session {
    struct channel channel;
    bool began;
    char told[256]; /* what last blocked the cup */
};

static json_t *ask(struct session *session, json_t *request, struct error *error)
{
    channel_send(&session->channel, request);
    return client_reply(&session->channel, error);
}

static bool send_target(struct session *session, struct vec3 to, struct error *error)
{
    json_t *status = ask(
        session, json_pack("{s:s, s:[fff]}", "command", "target", "to", to.x, to.y, to.z), error);
    if (!status)
        return false;
    session->began = true;
    const char *block =
        json_is_true(json_object_get(status, "blocked")) ? json_text(status, "hindrance") : "";
    if (*block && strcmp(block, session->told) != 0) {
        text_print(stderr, block);
        fputc('\n', stderr);
    }
    snprintf(session->told, sizeof session->told, "%s", block);
    json_decref(status);
    return true;
}

static bool pass_on(struct session *session, next_target *next, void *source, struct error *error)
{
    struct vec3 target = {0};
    while (!interrupted) {
        const enum arrival arrival = next(source, &target, error);
        if (arrival == ARRIVAL_END || arrival == ARRIVAL_ERROR)
            return arrival == ARRIVAL_END;
        if ((arrival == ARRIVAL_TARGET || session->began) && !send_target(session, target, error))
            return false;
    }
    return true;
}

static json_t *await_outcome(const char *socket, struct error *error)
{
    for (bool following = true; following; clock_sleep_until(clock_now() + 0.02)) {
        json_t *status = client_ask(socket, interrupted ? "stop" : "status", error);
        if (!status)
            return NULL;
        interrupted = 0;
        following = strcmp(json_text(status, "job"), "follow") == 0;
        json_decref(status);
    }
    json_t *reply = client_ask(socket, "trials", error);
    const json_t *trials = json_object_get(reply, "trials");
    json_t *outcome = json_incref(json_array_get(trials, json_array_size(trials) - 1));
    json_decref(reply);
    return outcome;
}

static json_t *follow(const char *socket, next_target *next, void *source, struct error *error)
{
    struct session session = {0};
    if (!client_open(&session.channel, socket, error))
        return NULL;
    const struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    const bool passed = pass_on(&session, next, source, error);
    client_close(&session.channel);
    if (!passed && session.began && next == next_pose)
        fprintf(stderr, "%s\n", error->text); /* the outcome would not say that the leader failed */
    if (passed && !session.began)
        error_set(error, STATUS_BAD_INPUT,
                  "no target came. Give lines of x y z in metres, such as 0.3 0 0.15.");
    /* A stop or a fault ends the trial too, and its outcome says more than the refusal. */
    const bool has_outcome = session.began && (passed || error->status == STATUS_RIG_FAULT);
    return has_outcome ? await_outcome(socket, error) : NULL;
}

static json_t *follow_leader(const char *socket, struct error *error)
{
    struct settings so101;
    if (!settings_load(&so101, &(struct settings_sources){.rig = "so101"}, error))
        return NULL;
    struct leader *leader =
        leader_open(leader_port, leader_calibration, &so101.rig, &so101.devices, error);
    json_t *outcome = leader ? follow(socket, next_pose, leader, error) : NULL;
    if (leader)
        leader_close(leader);
    settings_free(&so101);
    return outcome;
}

static json_t *trial(const struct cli_options *options, struct error *error)
{
    struct input input = {0};
    if (leader_port)
        return follow_leader(options->socket, error);
    return follow(options->socket, next_line, &input, error);
}

static bool run(struct cli_options *options, struct error *error)
{
    if (leader_calibration && !leader_port)
        return FAIL(error, STATUS_BAD_INPUT, "--leader-calibration needs --leader PORT.");
    return cli_run_trial(options, trial, error);
}

const struct cli_command follow_command = {
    "follow",
    "Make the cup follow live targets",
    .help = "Reads lines of x y z, in metres, and takes the cup after each as it comes, as fast as "
            "the limits allow. At the end of the input the cup goes to the last; Ctrl-C brakes. "
            "Either ends the trial, whose verdict is printed.",
    .common = CLI_JSON | CLI_SOCKET | CLI_JUNIT,
    .options = CLI_OPTIONS(
        {"leader", "PORT", "Take the targets from an SO-101 leader arm", .text = &leader_port},
        {"leader-calibration", "FILE", "Its LeRobot file or id (default: the one in its servos)",
         .text = &leader_calibration}),
    .run = run,
};
