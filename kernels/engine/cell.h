// What iteration finds for one sample. Cells stay on the device.

#ifndef DISTANCE
#define DISTANCE 0
#endif

typedef struct {
    uint count;     // At or above the limit, the point did not escape.
    float fraction; // Added to the count to make it smooth.
#if DISTANCE
    float distance;     // The distance to the set, where 1 is the distance between samples.
    float out_x, out_y; // The direction away from the set.
    float spare;
#endif
} __attribute__((aligned(8))) Cell;

// The count of a point that has not escaped, or not yet.
#define INSIDE UINT_MAX

// A jittered sample takes its offset from a square of offsets, which repeats across the picture.
#define JITTER_TILE 64

float2 jitter_at(global const float2 *jitter, uint x, uint y)
{
    return jitter ? jitter[y % JITTER_TILE * JITTER_TILE + x % JITTER_TILE] : (float2)0;
}
