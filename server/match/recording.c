/* Writes and reads the blocks of a recording. The framing is made of Zstandard's skippable frames and each
 * record is a MessagePack value, so `zstd -dc` and any MessagePack library can read one too. */
#include "match/recording.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "protocol/frame.h"

#ifndef BUILD_CHECKSUM
#define BUILD_CHECKSUM "unknown"
#endif
const char recording_build[] = BUILD_CHECKSUM;

/* All little-endian. */
typedef struct {
    uint32_t magic, size;
    char title[20];
    uint32_t format;
} file_opening;

typedef struct {
    uint32_t magic, size;
    uint32_t number, packed_bytes, record_bytes;
    uint32_t check; /* of what is above, so that a damaged size is not taken for a file that was cut off */
} block_head;

static const file_opening opening = {0x184d2a50, 24, "Understudy recording", RECORDING_FORMAT};

enum {
    BLOCK_MAGIC = 0x184d2a51,
    RECORD_HEAD_BYTES = 8, /* [kind, seat, bin32 */
    /* Finds the columns that repeat from tick to tick, and hurries past the rest. Level -5 makes files 40%
     * smaller and doubles what recording costs the server. */
    ZSTD_LEVEL = -50,
    ZSTD_HASH_BITS = 10,
};

static uint32_t head_check(const block_head *head) {
    return (uint32_t)crc32(0, (const Bytef *)head, offsetof(block_head, check));
}

size_t record_begin(buffer *records, record_kind kind, uint32_t seat_number) {
    _Static_assert(LIMIT_SEATS <= 128, "a seat is a one-byte integer");
    buffer_append(records, (uint8_t[]){0x93, (uint8_t)kind, (uint8_t)seat_number, 0xc6}, 4);
    return frame_begin(records);
}

bool block_pack(block_packer *packer, uint32_t number, const buffer *records, fault *err) {
    if (records->size > RECORDING_MOST_BLOCK_BYTES)
        return fail(err, "over_limit", "a block would hold %zu bytes, and the limit is %d", records->size,
                    RECORDING_MOST_BLOCK_BYTES);
    if (!packer->zstd && (packer->zstd = ZSTD_createCCtx())) {
        ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
        ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_hashLog, ZSTD_HASH_BITS);
        ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_checksumFlag, 1);
    }
    buffer *out = &packer->bytes;
    buffer_clear(out);
    if (number == 0)
        buffer_append(out, &opening, sizeof opening);
    size_t room = ZSTD_compressBound(records->size);
    uint8_t *start = buffer_extend(out, sizeof(block_head) + room);
    if (!start || !packer->zstd || records->failed)
        return fail_memory(err);
    size_t size =
        ZSTD_compress2(packer->zstd, start + sizeof(block_head), room, records->data, records->size);
    if (ZSTD_isError(size))
        return fail_memory(err);
    block_head head = {BLOCK_MAGIC, sizeof head - 8, number, (uint32_t)size, (uint32_t)records->size};
    head.check = head_check(&head);
    memcpy(start, &head, sizeof head);
    out->size -= room - size;
    return true;
}

void block_packer_free(block_packer *packer) {
    ZSTD_freeCCtx(packer->zstd);
    buffer_free(&packer->bytes);
}

struct recording {
    FILE *file;
    const char *name;
    ZSTD_DCtx *zstd;
    ARRAY(fpos_t) blocks; /* where each starts, up to the one after the last that was read */
    uint32_t block;       /* the one last asked for */
    bool loaded;
    buffer packed, records;
    json_t *header;
    fault ending, origin; /* for their texts */
};

bool recording_damaged(const recording *r, const char *what, fault *err) {
    return fail(err, "bad_recording", "%s is damaged in block %u: %s", r->name, r->block, what);
}

static read_result damage(const recording *r, const char *what, fault *err) {
    recording_damaged(r, what, err);
    return READ_DAMAGED;
}

static read_result no_memory(fault *err) {
    (void)fail_memory(err);
    return READ_DAMAGED;
}

static read_result ran_out(const recording *r, fault *err) {
    return ferror(r->file) ? damage(r, strerror(errno), err) : READ_END;
}

static bool mark_block(recording *r) {
    fpos_t here;
    return fgetpos(r->file, &here) == 0 && array_push(&r->blocks, here);
}

static read_result load_block(recording *r, uint32_t number, fault *err) {
    if (r->loaded && r->block == number)
        return READ_STEP;
    r->block = number;
    r->loaded = false;
    block_head head;
    if (fsetpos(r->file, &r->blocks.items[number]) != 0)
        return damage(r, strerror(errno), err);
    if (fread(&head, sizeof head, 1, r->file) != 1)
        return ran_out(r, err);
    if (head.magic != BLOCK_MAGIC || head.check != head_check(&head))
        return damage(r, "its head does not match its checksum", err);
    if (head.number != number)
        return damage(r, "it is missing or out of order", err);
    if (head.record_bytes > RECORDING_MOST_BLOCK_BYTES ||
        head.packed_bytes > ZSTD_compressBound(head.record_bytes))
        return damage(r, "it is larger than the format allows", err);
    buffer_clear(&r->packed);
    buffer_clear(&r->records);
    if (!buffer_extend(&r->packed, head.packed_bytes + 1) ||
        !buffer_extend(&r->records, head.record_bytes + 1))
        return no_memory(err);
    if (fread(r->packed.data, 1, head.packed_bytes, r->file) != head.packed_bytes)
        return ran_out(r, err);
    r->records.size =
        ZSTD_decompressDCtx(r->zstd, r->records.data, head.record_bytes, r->packed.data, head.packed_bytes);
    if (r->records.size != head.record_bytes)
        return damage(r, "its contents do not match their checksum", err);
    if (number + 1 == r->blocks.count && !mark_block(r))
        return no_memory(err);
    r->loaded = true;
    return READ_STEP;
}

typedef struct {
    uint8_t kind, seat;
    record_bytes bytes;
} record;

static bool read_record(const recording *r, uint32_t at, record *out, fault *err) {
    const uint8_t *head = r->records.data + at;
    size_t left = r->records.size - at;
    if (left < RECORD_HEAD_BYTES || head[0] != 0x93 || head[3] != 0xc6 || head[2] >= LIMIT_SEATS ||
        frame_length(head + 4) > left - RECORD_HEAD_BYTES)
        return recording_damaged(r, "a record is malformed", err);
    *out = (record){head[1], head[2], {head + RECORD_HEAD_BYTES, frame_length(head + 4)}};
    return true;
}

static bool is_input(uint8_t kind) {
    return kind >= RECORD_MESSAGE && kind <= RECORD_LEAVE;
}

static void read_end(recording *r, record_bytes bytes) {
    fault ignored;
    json_t *end = wire_read_value(bytes.data, bytes.size, &ignored);
    const char *why = json_string_value(json_object_get(end, "stopped"));
    if (why)
        fault_set(&r->ending, "", "The recording stopped before its match did: %s.", why);
    else
        r->ending.message[0] = '\0';
    json_decref(end);
}

static void add_to_step(recording_step *step, const record *next) {
    static const input_kind inputs[] = {INPUT_MESSAGE, INPUT_SKIPPED, INPUT_BRAINS, INPUT_LEAVE};
    record_bytes *results[] = {&step->reply, &step->level, &step->bots, &step->tick};
    if (is_input(next->kind))
        *step = (recording_step){
            {inputs[next->kind - RECORD_MESSAGE], next->seat, next->bytes.data, next->bytes.size}};
    else if (next->kind >= RECORD_REPLY && next->kind <= RECORD_TICK)
        *results[next->kind - RECORD_REPLY] = next->bytes;
}

read_result recording_read(recording *r, recording_place *place, recording_step *step, fault *err) {
    for (bool begun = false;;) {
        read_result loaded = load_block(r, place->block, err);
        if (loaded != READ_STEP)
            return loaded;
        if (place->at >= r->records.size) {
            *place = (recording_place){place->block + 1, 0};
            if (begun)
                return READ_STEP;
            continue;
        }
        record next;
        if (!read_record(r, place->at, &next, err))
            return READ_DAMAGED;
        if (begun && (is_input(next.kind) || next.kind == RECORD_END))
            return READ_STEP;
        if (next.kind == RECORD_END) {
            read_end(r, next.bytes);
            return READ_END;
        }
        begun |= is_input(next.kind);
        add_to_step(step, &next);
        place->at += RECORD_HEAD_BYTES + (uint32_t)next.bytes.size;
    }
}

static bool read_opening(recording *r, fault *err) {
    file_opening found;
    size_t size = fread(&found, 1, sizeof found, r->file), fixed = offsetof(file_opening, format);
    if (ferror(r->file))
        return fail(err, "unreadable_file", "%s: %s", r->name, strerror(errno));
    if (memcmp(&found, &opening, size < fixed ? size : fixed) != 0)
        return fail(err, "bad_recording",
                    "%s is not an Understudy recording; expected a " RECORDING_SUFFIX
                    " file from `serve --record DIR` or `playtest`",
                    r->name);
    if (size == sizeof found && found.format != RECORDING_FORMAT)
        return fail(err, "bad_recording",
                    "%s is a recording of format %u, and understudy " UNDERSTUDY_VERSION
                    " reads format %d; open it with a newer release",
                    r->name, found.format, RECORDING_FORMAT);
    return mark_block(r) || fail(err, "unreadable_file", "%s: %s", r->name, strerror(errno));
}

static bool read_header(recording *r, fault *err) {
    read_result loaded = load_block(r, 0, err);
    if (loaded == READ_END)
        return fail(err, "bad_recording", "%s was cut off before its first whole block, so it holds nothing",
                    r->name);
    record first;
    if (loaded == READ_DAMAGED || !read_record(r, 0, &first, err))
        return false;
    const char *server, *build;
    if (first.kind != RECORD_HEADER ||
        !(r->header = wire_read_value(first.bytes.data, first.bytes.size, err)) ||
        json_unpack(r->header, "{ss ss}", "server", &server, "build", &build) != 0)
        return recording_damaged(r, "it does not start with a header", err);
    if (strcmp(build, recording_build) != 0)
        fault_set(&r->origin, "",
                  "It was recorded by another build: %.40s (build %.20s), where this is "
                  "understudy " UNDERSTUDY_VERSION " (build %s).",
                  server, build, recording_build);
    fault_set(&r->ending, "",
              "The recording was cut off, or is still being written; it opens up to its last whole block.");
    return true;
}

recording *recording_open_file(FILE *file, const char *name, fault *err) {
    recording *r = calloc(1, sizeof *r);
    if (!r) {
        fclose(file);
        (void)fail_memory(err);
        return NULL;
    }
    r->file = file;
    r->name = name;
    if (((r->zstd = ZSTD_createDCtx()) || fail_memory(err)) && read_opening(r, err) && read_header(r, err))
        return r;
    recording_close(r);
    return NULL;
}

recording *recording_open(const char *path, fault *err) {
    FILE *file = fopen(path, "rb");
    if (!file)
        fault_set(err, "unreadable_file", "%s: %s", path, strerror(errno));
    return file ? recording_open_file(file, path, err) : NULL;
}

void recording_close(recording *r) {
    if (!r)
        return;
    fclose(r->file);
    ZSTD_freeDCtx(r->zstd);
    array_free(&r->blocks);
    buffer_free(&r->packed);
    buffer_free(&r->records);
    json_decref(r->header);
    free(r);
}

const char *recording_name(const recording *r) {
    return r->name;
}
const json_t *recording_header(const recording *r) {
    return r->header;
}
const char *recording_ending(const recording *r) {
    return r->ending.message;
}
const char *recording_origin(const recording *r) {
    return r->origin.message;
}
