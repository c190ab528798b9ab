/* Transfers through pinned host memory, which a GPU reads and writes while the host goes on.
 *
 * An upload is copied into a ring of blocks, which is its snapshot. A download alternates between
 * two blocks of its own, so the device fills one while the host empties the other. */
#ifndef LZ_DEVICE_STAGING_H
#define LZ_DEVICE_STAGING_H

#include "device/backend.h"

#include <pthread.h>

enum {
    /* Copying a block takes the host some 200 us, which hides the driver's calls for it. */
    LZ_STAGING_BLOCK_BYTES = 2 << 20,
    /* Uploads may run this far ahead of the device: several batches of a training loop. Pinned
     * memory is taken from the whole machine, so beyond it they wait. */
    LZ_STAGING_RING_BLOCKS = 64,
};

typedef struct lz_staging_block {
    char *host;
    void *owner, *event; /* the driver's */
    struct lz_staging_block *next;
} lz_staging_block;

/* What a backend supplies. Copies go on its stream and do not wait. */
typedef struct lz_staging_driver {
    /* Gives the block its memory, for the life of the process. */
    lz_status (*pin)(lz_context *context, lz_staging_block *block);
    lz_status (*send)(lz_context *context, lz_memory to, size_t offset, const void *from,
                      size_t bytes);
    /* Copies to the start of the block, and marks it. */
    lz_status (*receive)(lz_context *context, lz_staging_block *to, lz_memory from, size_t offset,
                         size_t bytes);
    /* Sets the block's event to the work so far, which the other two ask after and wait for. */
    lz_status (*mark)(lz_context *context, lz_staging_block *block);
    bool (*passed)(lz_context *context, lz_staging_block *block);
    lz_status (*wait)(lz_context *context, lz_staging_block *block);
} lz_staging_driver;

typedef struct lz_staging {
    const lz_staging_driver *driver;
    lz_context *context;

    pthread_mutex_t ring_lock;
    lz_staging_block *filling; /* its `next` is the oldest block of the ring */
    size_t filled;
    int ring_blocks;

    pthread_mutex_t spare_lock;
    lz_staging_block *spares; /* for downloads */
} lz_staging;

void lz_staging_init(lz_staging *staging, const lz_staging_driver *driver, lz_context *context);

/* As `upload` and `download` of lz_backend. */
lz_status lz_staging_upload(lz_staging *staging, lz_memory to, size_t offset, const void *from,
                            size_t bytes);
lz_status lz_staging_download(lz_staging *staging, void *to, lz_memory from, size_t offset,
                              size_t bytes);

#endif
