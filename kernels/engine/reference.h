// The reference orbit and its skip table, as src/app/fractal/tables.rs lays them out.

#define LEAF 8         // Steps in the shortest skip.
#define TERMS 5        // The terms of a skip's series.
#define LINEAR_BITS 22 // For a z this many bits below its bound, a skip is linear.

// A run of steps, as one formula. With u = z / 2^bounds.x, and the `series` as a0 to a4:
//
//     z <- z (a0 + a1 u + ... + a4 u^4) 2^exponents.x + b c 2^exponents.y
typedef struct {
    int2 bounds; // The exponents of z and c must be below these.
    int2 exponents;
    real2 series[TERMS], b;
} __attribute__((aligned(16))) Skip;

// Block i holds the LEAF points of the orbit from index 1 + LEAF * i on, and two runs of the skip table.
//
// Plain steps must stop at a tiny point, and at the orbit's last point. Those points are stored so large that
// they look like an escape, so no extra test is needed. Their `exponents` give back the true values.
typedef struct {
    real2 z[LEAF];
    int exponents[LEAF];
    Skip leaf; // The shortest run that starts at this block.
    Skip node; // The longer run whose first half ends with this block.
} __attribute__((aligned(16))) Block;

typedef struct {
    Skip whole;      // The run from the first point to the last.
    uint end, again; // The last point's index, and the index at which pixels go on from there.
    uint page;       // The blocks in each buffer. A device limits a buffer's size, so there may be several.
    // A Julia set has two orbits. The blocks of the orbit of the view's centre come first, and `centre_end`
    // and `centre_again` describe it. The orbit of 0 starts at the block `first`, and the fields above
    // describe that one.
    uint first, centre_end, centre_again;
    int merged; // A pixel has fallen into the reference's cycle once its offset's exponent is below this.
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
