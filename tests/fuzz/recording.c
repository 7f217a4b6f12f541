/* A file through the recording reader, the index, every call of the viewer's and a rerun. Checksums would
 * stop nearly all changed files at the door, so an input that starts as a record does is packed into a block
 * first. */
#include <assert.h>
#include <string.h>

#include "tests/support/fuzz.h"
#include "tests/support/message.h"
#include "tests/support/taped.h"

enum { RECORD_START = 0x93, RECORD_HEAD_BYTES = 8, MOST_FRAMES = 6 };

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    taped t;
    taped_init(&t, NULL);
    buffer_clear(&t.records); /* for a header without the brains, which would be most of the bytes */
    size_t start = record_begin(&t.records, RECORD_HEADER, 0);
    t.records.size = start;
    message_frame(&t.records, "{'server':'understudy','build':'0','match':'m'}");
    for (uint32_t number = 0; number < 2; number++) {
        json_decref(taped_say(&t, INPUT_MESSAGE, number,
                              "{'type':'world','kinds':['player'],'anchor':'feet','dims':%u,"
                              "'level':{'grid':{'rows':['....','.##.','....']}}}",
                              2 + number));
        json_decref(taped_say(&t, INPUT_MESSAGE, number,
                              "{'type':'spawn','bots':[{'id':%u,'brain':'runner',"
                              "'body':{'moves':'stick','radius':0.3,'speed':2}}]}",
                              number + 1));
    }
    json_decref(taped_say(&t, INPUT_SKIPPED, 0,
                          "{'type':'snapshot','tick':0,'events':[{'type':'goto','bot':1,'pos':[3.5,2.5]}]}"));
    json_decref(taped_say(&t, INPUT_MESSAGE, 0,
                          "{'type':'snapshot','tick':1,'entities':[{'id':1,'kind':'player','pos':[0.5,0.5],'"
                          "stats':{'health':1}}]}"));
    json_decref(taped_say(&t, INPUT_MESSAGE, 1,
                          "{'type':'snapshot','tick':1,'entities':{'id':{'$u32':[2]},'kind':{'$u32':[0]},'"
                          "pos':{'$f32':[0.5,0,0.5]}}}"));
    json_decref(taped_say(&t, INPUT_MESSAGE, 1, "{'type':'nonsense'}"));
    json_decref(taped_say(&t, INPUT_LEAVE, 1, "{}"));
    recorder_end(&t.records, "no reason");
    fuzz_add_seed(t.records.data, t.records.size);
    taped_end_block(&t);
    fuzz_add_seed(t.file.data, t.file.size);
    taped_deinit(&t);
    return 0;
}

/* Changes a value inside one record, and keeps the record's length right. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed) {
    size_t at = 0, length = 0;
    for (unsigned skip = seed / 4 % 24;
         seed % 4 && size - at >= RECORD_HEAD_BYTES && bytes[at] == RECORD_START; at += length) {
        length = fuzz_value_size(bytes + at, size - at);
        if (length <= RECORD_HEAD_BYTES || skip-- > 0)
            continue;
        uint8_t *value = bytes + at + RECORD_HEAD_BYTES;
        size_t rest = size - at - length, room = most - rest - at - RECORD_HEAD_BYTES;
        memmove(bytes + most - rest, bytes + at + length, rest);
        size_t changed = fuzz_mutate_values(value, length - RECORD_HEAD_BYTES, room, seed);
        changed = changed ? changed : length - RECORD_HEAD_BYTES;
        memmove(value + changed, bytes + most - rest, rest);
        for (int i = 1; i <= 4; i++)
            value[-i] = (uint8_t)(changed >> (8 * (i - 1)));
        return at + RECORD_HEAD_BYTES + changed + rest;
    }
    return LLVMFuzzerMutate(bytes, size, most);
}

static void ask(playback *p, const char *query, int frame) {
    view_request request = seen_request(query);
    request.at = frame;
    view_answer answer = {0};
    playback_answer(p, &request, &answer);
    assert(!answer.body.failed);
    if (answer.status == 200)
        json_decref(seen_in(&answer));
    buffer_free(&answer.body);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static block_packer packer;
    buffer file = {(uint8_t *)bytes, size};
    fault err = {0};
    if (size && bytes[0] == RECORD_START && block_pack(&packer, 0, &file, &err))
        file = packer.bytes;
    playback *p = size ? taped_play(&file, file.size, &err) : NULL;
    assert(p || !size || (err.code && err.message[0]));
    static const char *const queries[] = {
        "matches", "level", "timeline?bot=1", "frame?routes=1", "frame?bot=2&jump=1", "frame?bot=1&tree=none",
        "zones"};
    for (int frame = 0; p && frame < MOST_FRAMES; frame += 1 + frame)
        for (size_t i = 0; i < COUNT_OF(queries); i++)
            ask(p, queries[i], frame);
    playback_destroy(p);
    return 0;
}
