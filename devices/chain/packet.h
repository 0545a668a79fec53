/* Feetech and Dynamixel servos exchange the same packets. Each family frames them its own way. */
#pragma once

#include "devices/scanner.h"

/* A chain has room for a pair of servos on each of eight joints, and a gripper. */
enum { PACKET_DATA_MAX = 244, FRAME_MAX = 344, BROADCAST_ID = 254, CHAIN_MAX = 17 };

/* In the shared reply to a fast sync read each servo sends status, id, data and the CRC so far. */
enum { SHARE_OVERHEAD = 4 };

enum instruction {
    INSTRUCTION_PING = 0x01,
    INSTRUCTION_READ = 0x02,
    INSTRUCTION_WRITE = 0x03,
    INSTRUCTION_DEFERRED_WRITE = 0x04,
    INSTRUCTION_ACTION = 0x05, /* carries that out */
    INSTRUCTION_REBOOT = 0x08,
    INSTRUCTION_SYNC_READ = 0x82,
    INSTRUCTION_SYNC_WRITE = 0x83,
    INSTRUCTION_FAST_SYNC_READ = 0x8A,
    INSTRUCTION_BULK_READ = 0x92,
    INSTRUCTION_BULK_WRITE = 0x93,
};

struct packet {
    bool reply;
    uint8_t id;
    uint8_t code; /* a request's instruction, or a reply's status */
    size_t count;
    uint8_t data[PACKET_DATA_MAX];
};

/* Consecutive registers. */
struct reg_span {
    uint16_t address, size;
};

/* What a receiver waits for. The tighter it is, the sooner a false header is seen through. */
struct expected {
    bool reply;
    size_t most; /* bytes of data */
};

enum { MATCH_NONE = -1, MATCH_PARTIAL = 0 };

struct dialect {
    size_t word;                             /* bytes in an address or a size */
    size_t request_overhead, reply_overhead; /* bytes of a frame beyond its data */
    uint8_t refusal;          /* the bits of a status that say that the request failed */
    struct reg_span id, baud; /* the registers that say which frames a servo hears */
    const int *bauds;         /* by their codes; ends with 0 */
    /* Gives the frame's length. */
    size_t (*encode)(const struct packet *packet, uint8_t frame[FRAME_MAX]);
    /* The length of the good frame that starts at `bytes`, or a MATCH_ value. */
    int (*match)(const uint8_t *bytes, size_t count, struct expected expected,
                 struct packet *packet);
};

/* -1 if it has none. */
int dialect_baud_code(const struct dialect *dialect, int baud);

/* Little-endian. */
uint32_t word_at(const uint8_t *bytes, size_t size);
void word_put(uint8_t *bytes, size_t size, uint64_t value);
void packet_append(struct packet *packet, size_t size, uint64_t value);

/* A request that starts with the span's address and, unless it is a plain write, its size. */
struct packet packet_request(const struct dialect *dialect, enum instruction instruction, int id,
                             struct reg_span span);

/* The next packet among what a scanner holds. False until more is added. */
bool packet_next(struct scanner *scanner, const struct dialect *dialect, struct expected expected,
                 struct packet *packet);
