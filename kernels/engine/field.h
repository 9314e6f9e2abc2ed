// The field: what is known of each pixel. It stays on the device.

#ifndef DISTANCE
#define DISTANCE 0
#endif

typedef struct {
    uint count;     // At or above the limit, the point did not escape.
    float fraction; // Added to the count to make it smooth.
    float dx, dy;   // From the pixel's centre to where the sample was really taken.
#if DISTANCE
    float distance;     // To the set, in pixels.
    float out_x, out_y; // The direction away from it.
#endif
} __attribute__((aligned(16))) Cell;

#define INSIDE UINT_MAX
#define FAR_AWAY 1e9f
#define BLANK (Cell){INSIDE, 0, FAR_AWAY, 0}

// A pixel's progress is the number of steps that it has taken, or DONE if no limit would change
// its count. It needs work while its progress is below the limit.
#define DONE UINT_MAX

// Jittered samples take their offsets from a tile that repeats across the picture.
#define JITTER_TILE 64
