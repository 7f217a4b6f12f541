/* What a fuzz target defines, and help for those whose input is MessagePack. See mk/fuzz.mk. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
int LLVMFuzzerInitialize(int *argc, char ***argv);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);

/* Adds a seed file for this run, from LLVMFuzzerInitialize(). Does nothing outside `make fuzz`. */
void fuzz_add_seed(const void *bytes, size_t size);
/* Adds the exchanges of protocol/vectors: each whole, as values laid end to end, or each message alone. */
void fuzz_add_vector_seeds(bool whole);

/* The size of the value that `bytes` starts with, or all of `size` if that is not MessagePack. */
size_t fuzz_value_size(const uint8_t *bytes, size_t size);
/* Changes one value somewhere inside values laid end to end, and keeps them well formed, which random bytes
 * rarely do. Returns the new size, or 0 if it could not. */
size_t fuzz_mutate_values(uint8_t *bytes, size_t size, size_t most, unsigned seed);
