/* The bytes of a trial log, which is a ULog file. docs/trials.md describes them. */
#pragma once

#include "base/field.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "ULog values are copied as they lie");

#define ULOG_MAGIC "ULog\x01\x12\x35"

enum {
    LOG_FORMAT = 2, /* rises only when older releases would misread a log */
    LOG_TOPICS_MAX = 16,
    LOG_FIELDS_MAX = 1024, /* of one topic */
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

/* A file in memory, read block by block. */
struct ulog_blocks {
    const unsigned char *bytes;
    size_t size, offset, released; /* of the file; of the next block; handed back to the system */
    double time;                   /* of the last sound checkpoint, s */
    bool mapped;                   /* from a file, so that what has been read can be handed back */
    bool ended;                    /* the clean-end mark has been read */
    struct damage {
        int count;          /* of damaged blocks, of which the rest tells of the first */
        size_t from, to;    /* bytes */
        double early, late; /* s */
    } damage;
};

/* The messages of the next block that its CRC vouches for; NULL at the end. */
const unsigned char *ulog_next_block(struct ulog_blocks *blocks, size_t *size);

/* A topic as a log itself defines it. */
struct ulog_topic {
    struct topic topic; /* offsets count from the first field after the timestamp */
    size_t size;        /* of those fields, bytes */
    char *text;         /* holds the names */
};

/* From a ULog format, "name:uint64_t timestamp;float wave_mm;". False if it is not one of ours. */
bool ulog_topic_parse(struct ulog_topic *topic, const void *format, size_t size);
void ulog_topic_free(struct ulog_topic *topic);
