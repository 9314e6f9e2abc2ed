// The number types, and the picture that a launch works on.
//
// DOUBLE chooses the precision. FUSED says that fma is one instruction. Where fma is emulated, mad takes its
// place, and is up to 100 times as fast.

#include "lanes.h"

#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#define WHOLE long
#else
#define REAL float
#define WHOLE int
#endif

#if FUSED
#define FMA fma
#else
#define FMA mad
#endif

#if DISTANCE
#define WITH_DISTANCE(code) code
#else
#define WITH_DISTANCE(code)
#endif

#if UNROLLED
#define UNROLL _Pragma("unroll")
#else
#define UNROLL _Pragma("nounroll") // A CPU runs a loop's counting alongside, for free.
#endif

typedef REAL real;
typedef JOIN(REAL, 2) real2;
typedef JOIN(u, WHOLE) counter; // As wide as a real, so that one mask selects both.
typedef VECTOR(REAL) reals;
typedef VECTOR(JOIN(u, WHOLE)) counters;
typedef VECTOR(WHOLE) masks;

typedef struct {
    // The centre and the pixel spacing. Each is the sum of two numbers, which doubles its precision. With
    // perturbation, `re` and `im` are the centre's offset from the reference, and all lengths are divided by
    // 2^exponent.
    real re[2], im[2], step[2];
    real along[2], across[2]; // The spacing times the cosine, and the sine, of the view's rotation.
    real seed[2];             // A Julia set's c.
    real bailout; // The escape radius, squared.
    real log2_bailout;
    float middle_x, middle_y; // Where the centre is, in pixels.
    float down;               // 1 if the imaginary part grows from one row to the next, and -1 if it falls.
    int exponent;
    uint width, height;
    uint limit, spare;
} Frame;
