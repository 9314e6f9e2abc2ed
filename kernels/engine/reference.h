// The reference orbit and its skip table, as src/app/fractal/tables.rs lays them out.

#define LEAF 8         // Steps in the shortest skip.
#define TERMS 5        // The terms of a skip's series.
#define LINEAR_BITS 22 // For a z this many bits below its bound, a skip is linear.

// A run of steps as z <- z (a0 + a1 u + ... + a4 u^4) 2^exponents.x + b c 2^exponents.y, where
// u = z / 2^bounds.x. It is a node of a binary tree whose leaves are in the orbit's order.
typedef struct {
    int2 bounds; // The exponents of z and c must be below these.
    int2 exponents;
    real2 series[TERMS], b;
} __attribute__((aligned(16))) Skip;

// Block i has the points from 1 + LEAF * i on. A tiny point, or the last, is stored so large that it
// looks like an escape, and its exponent makes up for that.
typedef struct {
    real2 z[LEAF];
    int exponents[LEAF];
    Skip leaf; // The run that starts here.
    Skip node; // The run whose left half ends here.
} __attribute__((aligned(16))) Block;

typedef struct {
    Skip whole;      // The run from the first point to the last.
    uint end, again; // The last point's index, and the index at which pixels go on from there.
    uint page;       // The blocks in each buffer. A device limits the size of one.
    // A Julia set has two orbits. The fields above are of the orbit of 0, whose blocks start at `first`.
    // Before those come the blocks of the orbit of the view's centre, which has an end of its own.
    uint first, centre_end, centre_again;
    int merged; // A pixel whose offset from a cycle has an exponent below this has joined that cycle.
    uint spare;
} Summary;

#define PAGE global const Block *restrict
#define REFERENCE_PARAMETERS , Summary orbit, PAGE page0, PAGE page1, PAGE page2, PAGE page3
#define REFERENCE_ARGUMENTS , orbit, page0, page1, page2, page3

// Choosing among buffers costs a tenth of the time, so only an orbit that needs several is built PAGED.
INLINE global const Block *block_at(uint index REFERENCE_PARAMETERS)
{
    if (JULIA)
        index += orbit.first;
    if (!PAGED || index < orbit.page)
        return page0 + index;
    uint page = index / orbit.page;
    return (page == 1 ? page1 : page == 2 ? page2 : page3) + index % orbit.page;
}

INLINE Wide point_at(uint m REFERENCE_PARAMETERS)
{
    if (m == 0)
        return (Wide){(real2)0, ZERO_EXPONENT};
    global const Block *block = block_at((m - 1) / LEAF REFERENCE_ARGUMENTS);
    return wide(block->z[(m - 1) % LEAF], block->exponents[(m - 1) % LEAF]);
}
