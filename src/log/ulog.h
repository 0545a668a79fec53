/* The bytes of a trial log, which is a ULog file. docs/trials.md describes them. */
#pragma once

#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "ULog values are copied as they lie");

#define ULOG_MAGIC "ULog\x01\x12\x35"

enum {
    LOG_FORMAT = 2, /* rises only when older releases would misread a log */
    LOG_TOPICS_MAX = 16,
    LOG_FIELDS_MAX = 1024,    /* of one topic */
    LOG_BLOCK_MAX = 64 << 20, /* bytes between two checkpoints */
    ULOG_HEADER_SIZE = 16,
    ULOG_FRAME_SIZE = 3, /* a message's length and type */
};

/* A whole data message of the topic "checkpoint", which is number 0. It closes a block. */
struct __attribute__((packed)) checkpoint {
    uint16_t size;
    char type;
    uint16_t topic;
    uint64_t timestamp; /* us */
    uint64_t from;      /* the block's first byte in the file */
    uint64_t at;        /* this message's first byte in the file */
    uint8_t end;        /* 1 closes a log that ended cleanly */
    uint32_t crc;       /* CRC-32 of the block, up to this field */
};

#define CHECKPOINT_FORMAT                                                                          \
    "checkpoint:uint64_t timestamp;uint64_t from_byte;uint64_t at_byte;uint8_t end;uint32_t crc;"

/* The bytes with which every checkpoint begins. */
#define CHECKPOINT_OPENING "\x1f\0D\0\0"
enum { CHECKPOINT_OPENING_SIZE = 5 };
_Static_assert(sizeof(struct checkpoint) == ULOG_FRAME_SIZE + 0x1f, "the opening has the size");
