// Measures how fast a device multiplies and adds.

#include "frame.h"

#define CHAINS 8 // Separate chains of results, so that the device never waits for the last result.
#define EACH_CHAIN(action) action(0) action(1) action(2) action(3) action(4) action(5) action(6) action(7)
#define START(i) reals x##i = (reals)(seed + i + get_global_id(0));
#define MULTIPLY_ADD(i) x##i = FMA(x##i, factor, term);
#define TOTAL(i) +x##i
#define TIMES_4(code) code code code code

// A short round is quick to compile even where fma is emulated. A long one hides the loop's cost.
#if LONG_ROUNDS
#define ROUND TIMES_4(TIMES_4(TIMES_4(EACH_CHAIN(MULTIPLY_ADD))))
#else
#define ROUND EACH_CHAIN(MULTIPLY_ADD)
#endif

// Each work item does 8 * LANES multiply-adds in a short round, and 64 times that in a long one.
kernel void multiply_add(uint rounds, float seed, global float *result)
{
    reals factor = (reals)seed, term = (reals)(1 - seed);
    EACH_CHAIN(START)
    for (uint round = 0; round < rounds; round++) {
        ROUND
    }
    if (ANY(0 EACH_CHAIN(TOTAL) < 0)) // Never, but the compiler cannot know.
        *result = seed;
}
