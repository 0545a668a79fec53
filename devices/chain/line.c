#include "devices/chain/line.h"

#include <string.h>

#include "base/clock.h"

/* How long to wait beyond wire time and latency, s. */
static const double ask_patience = 0.03;
static const double gather_patience = 0.01;
static const double straggler_patience = 0.002; /* once the replies have begun */

/* The replies to one request. */
struct inbox {
    struct scanner scanner;
    struct expected expected;
    double deadline;
};

void line_send(struct line *line, const struct packet *request)
{
    uint8_t frame[FRAME_MAX];
    size_t length = line->dialect->encode(request, frame);
    line->quiet_at =
        greater(line->quiet_at, clock_now()) + serial_wire_time(line->serial->format, length);
    if (!line->gone && !serial_write(line->serial, frame, length))
        line->gone = true;
}

static bool next_reply(struct line *line, struct inbox *inbox, struct packet *reply)
{
    while (!packet_next(&inbox->scanner, line->dialect, inbox->expected, reply)) {
        uint8_t bytes[FRAME_MAX];
        ssize_t count = serial_read(line->serial, bytes, sizeof bytes, inbox->deadline);
        line->gone |= count < 0;
        if (count <= 0)
            return false;
        scanner_add(&inbox->scanner, bytes, (size_t)count);
        /* A device that never stops talking must not keep us here. */
        if (clock_now() > inbox->deadline && inbox->scanner.skipped > sizeof inbox->scanner.bytes)
            return false;
    }
    return true;
}

static double reply_time(const struct line *line, int count, size_t size)
{
    return serial_wire_time(line->serial->format, count * (line->dialect->reply_overhead + size));
}

static bool ask_once(struct line *line, const struct packet *request, size_t size,
                     struct packet *reply)
{
    serial_flush(line->serial);
    line_send(line, request);
    double due = line->quiet_at + reply_time(line, 1, size);
    struct inbox inbox = {.expected = {true, size}, .deadline = due + ask_patience};
    bool answered = false;
    while (!answered && next_reply(line, &inbox, reply)) {
        if (reply->id == request->id && reply->code & line->dialect->refusal)
            break;
        answered = reply->id == request->id && reply->count == size;
    }
    line->garbled = !answered && inbox.scanner.skipped > 0;
    if (answered) {
        double latency = greater(clock_now() - due, 1e-6);
        line->latency = line->latency > 0 ? lesser(line->latency, latency) : latency;
    }
    return answered;
}

bool line_ask(struct line *line, const struct packet *request, size_t size, int attempts,
              struct packet *reply)
{
    for (int attempt = 0; attempt < attempts && !line->gone; attempt++) {
        if (!ask_once(line, request, size, reply))
            continue;
        /* That may have answered an earlier attempt. The rest would pass for the next replies. */
        if (attempt > 0)
            clock_sleep_until(clock_now() + ask_patience);
        return true;
    }
    return false;
}

unsigned line_gather(struct line *line, const uint8_t *ids, int count, struct reg_span span,
                     struct packet replies[CHAIN_MAX])
{
    struct packet request =
        packet_request(line->dialect, INSTRUCTION_SYNC_READ, BROADCAST_ID, span);
    for (int i = 0; i < count; i++)
        packet_append(&request, 1, ids[i]);
    serial_flush(line->serial);
    line_send(line, &request);

    double due = line->quiet_at + reply_time(line, count, span.size) + line->latency;
    struct inbox inbox = {.expected = {true, span.size}, .deadline = due + gather_patience};
    unsigned answered = 0, refused = 0;
    struct packet reply;
    while (answered != (1U << count) - 1 && next_reply(line, &inbox, &reply)) {
        const uint8_t *id = memchr(ids, reply.id, (size_t)count); /* a silent one leaves a gap */
        if (!id || reply.count != span.size)
            continue;
        if (!answered)
            inbox.deadline = greater(due, clock_now() + line->latency) + straggler_patience;
        replies[id - ids] = reply;
        answered |= 1U << (id - ids);
        refused |= reply.code & line->dialect->refusal ? 1U << (id - ids) : 0;
    }
    return answered & ~refused;
}

size_t line_gather_bytes(const struct dialect *dialect, int count, size_t size)
{
    return line_scatter_bytes(dialect, count, 0) + count * (dialect->reply_overhead + size);
}

size_t line_scatter_bytes(const struct dialect *dialect, int count, size_t size)
{
    return dialect->request_overhead + 2 * dialect->word + count * (1 + size);
}
