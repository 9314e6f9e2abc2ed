// The reference orbit and its skip table, as src/app/fractal/tables.rs lays them out.

#define LEAF 8 // Steps in the shortest skip.

// A run of steps as z <- Az + Bc: a node of a binary tree whose leaves are in the orbit's order.
typedef struct {
    real2 a, b;
    int2 exponents; // Of A and B.
    int2 bounds;    // The exponents of z and c must be below these.
} __attribute__((aligned(16))) Skip;

// Block i has the points from 1 + LEAF * i on. A tiny point, or the last, is stored so large that it
// looks like an escape, and its exponent makes up for that.
typedef struct {
    real2 z[LEAF];
    int leave; // If z's exponent is below this, a skip from here is worth leaving plain steps for.
    int spare[3];
    int exponents[LEAF];
    Skip skips[2]; // The leaf that starts here, and the node whose left half ends here.
} __attribute__((aligned(16))) Block;

typedef struct {
    Skip whole;      // The run from the first point to the last.
    uint end, again; // The last point's index, and the index at which pixels go on from there.
    uint page;       // The blocks in each buffer. A device limits the size of one.
    uint spare;
} Summary;

#define PAGE global const Block *restrict
#define REFERENCE_PARAMETERS , Summary orbit, PAGE page0, PAGE page1, PAGE page2, PAGE page3
#define REFERENCE_ARGUMENTS , orbit, page0, page1, page2, page3
#define BLOCK(i)                                        \
    ((i) < orbit.page       ? page0 + (i)                \
     : (i) < 2 * orbit.page ? page1 + ((i) - orbit.page) \
     : (i) < 3 * orbit.page ? page2 + ((i) - 2 * orbit.page) : page3 + ((i) - 3 * orbit.page))

Wide point_at(uint m REFERENCE_PARAMETERS)
{
    if (m == 0)
        return (Wide){(real2)0, ZERO_EXPONENT};
    global const Block *block = BLOCK((m - 1) / LEAF);
    return wide(block->z[(m - 1) % LEAF], block->exponents[(m - 1) % LEAF]);
}
