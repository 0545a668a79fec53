/* spillrig follow: passes live targets to the daemon, and prints the trial that they make. */
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/command.h"
#include "devices/feetech/leader.h"

enum {
    LINE_MOST = 4096, /* bytes */
    REMIND_MS = 500,  /* the last target is sent again after this, so that the trial goes on */
};

#define LEADER_PERIOD 0.0125 /* between readings, s */

static const char *leader_port, *leader_calibration;

static struct vec3 target = {NAN, NAN, NAN}; /* the newest */
static bool leader_lost;
static volatile sig_atomic_t interrupted;

static void interrupt(int signal)
{
    interrupted = signal;
}

/* A lost target, such as "nan nan nan", is passed over. So are comments, and any heading. */
static void take_line(char *line, long number)
{
    static bool begun;
    if (number == 1 && strncmp(line, "\xEF\xBB\xBF", 3) == 0)
        line += 3;
    line[strcspn(line, "#")] = '\0';
    double values[3];
    int words = 0, numbers = 0;
    for (char *rest, *word; (word = strtok_r(words ? NULL : line, " \t\r,;\"", &rest)); words++) {
        char *end;
        values[words % 3] = strtod(word, &end);
        numbers += *end == '\0';
    }
    if (words == 0 || (numbers == 0 && !begun))
        return;
    begun = true;
    REQUIRE(words == 3 && numbers == 3,
            "line %ld of the input is no target. Give three numbers, x y z in metres, such as "
            "0.3 0 0.15.",
            number);
    if (isfinite(values[0]) && isfinite(values[1]) && isfinite(values[2]))
        target = (struct vec3){values[0], values[1], values[2]};
}

/*
 * Waits up to REMIND_MS for lines. Only the newest counts, so a fast source builds up no lag. False
 * once the input has ended.
 */
static bool read_input(void)
{
    static char text[LINE_MOST + 1];
    static size_t length;
    static long lines;
    if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, REMIND_MS) <= 0)
        return true;
    const ssize_t got = read(STDIN_FILENO, text + length, LINE_MOST - length);
    if (got <= 0)
        text[length] = '\n';
    length += got <= 0 ? 1 : (size_t)got;
    char *line = text;
    for (char *end; (end = memchr(line, '\n', text + length - line)); line = end + 1) {
        *end = '\0';
        take_line(line, ++lines);
    }
    length -= line - text;
    memmove(text, line, length);
    REQUIRE(length < LINE_MOST, "line %ld of the input is longer than %d bytes. Give x y z.",
            lines + 1, LINE_MOST);
    return got > 0;
}

static bool read_leader(struct leader *leader)
{
    clock_sleep_until(clock_now() + LEADER_PERIOD);
    leader_lost = !leader_read(leader, &target, &cli.error);
    check(!leader_lost || !isnan(target.x));
    return !leader_lost;
}

/* Tells what blocks the cup, whenever that changes. */
static bool send_target(struct channel *channel)
{
    static char told[256];
    channel_send(channel, json_pack("{s:s, s:[fff]}", "command", "target", "to", target.x, target.y,
                                    target.z));
    json_auto_t *status = client_reply(channel, &cli.error);
    const char *block = json_flag(status, "blocked") ? json_text(status, "hindrance") : "";
    if (*block && strcmp(block, told) != 0) {
        text_print(stderr, block);
        fputc('\n', stderr);
    }
    snprintf(told, sizeof told, "%s", block);
    return status != NULL;
}

static void pass_on_targets(struct leader *leader)
{
    struct channel channel;
    check(client_open(&channel, cli.socket, &cli.error));
    const struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    bool began = false;
    for (bool more = true; more && !interrupted;) {
        more = leader ? read_leader(leader) : read_input();
        if (leader_lost || isnan(target.x))
            continue;
        /* A stop or a fault ends the trial too, and its outcome says more than the refusal. */
        const bool sent = send_target(&channel);
        check(sent || (began && cli.error.status == STATUS_RIG_FAULT));
        more = more && sent;
        began = true;
    }
    client_close(&channel);
    REQUIRE(began, "no target came. Give lines of x y z in metres, such as 0.3 0 0.15.");
}

static void run(void)
{
    REQUIRE(leader_port || !leader_calibration, "--leader-calibration needs --leader PORT.");
    const struct settings *so101 = leader_port ? own_settings() : NULL;
    struct leader *leader = so101 ? leader_open(leader_port, leader_calibration, &so101->rig,
                                                &so101->devices, &cli.error)
                                  : NULL;
    check(leader || !leader_port);
    pass_on_targets(leader);
    if (leader)
        leader_close(leader);
    for (bool following = true; following; clock_sleep_until(clock_now() + 0.02)) {
        json_auto_t *status = ask_daemon(interrupted ? "stop" : "status");
        interrupted = 0;
        following = strcmp(json_text(status, "job"), "follow") == 0;
    }
    json_auto_t *reply = ask_daemon("trials");
    const json_t *trials = json_object_get(reply, "trials");
    tell_outcome(json_incref(json_array_get(trials, json_array_size(trials) - 1)));
    check(!leader_lost);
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
