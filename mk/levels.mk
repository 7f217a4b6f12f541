# The level readers' and the mesh navigation's benchmarks, and their fuzz seeds.
FUZZ_SEEDS_level_file = $(wildcard tests/levels/*.* tests/levels/world/* tests/fuzz/level_wire/*)
