/* Reads a log block by block, gives only what its CRC vouches for, and locates any damage. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The first damage found. */
struct damage {
    int count;          /* of damaged blocks */
    uint64_t from, to;  /* the bytes that hold it */
    double early, late; /* the times that its block covers, s */
};

struct log_blocks {
    int descriptor;
    unsigned char *buffer;
    size_t capacity, start, end; /* buffer[start] is the next block's first byte */
    uint64_t offset;             /* of that byte in the file */
    double time;                 /* of the last checkpoint, s */
    bool ended;                  /* the clean-end mark has been read */
    int failure;                 /* errno of a read */
    struct damage damage;
};

/* Starts at the block that begins at `offset`. */
void log_blocks_init(struct log_blocks *blocks, int descriptor, uint64_t offset);
void log_blocks_free(struct log_blocks *blocks);

/* The next block's messages without its checkpoint, valid until the next call; NULL at the end. */
const unsigned char *log_blocks_next(struct log_blocks *blocks, size_t *size);
