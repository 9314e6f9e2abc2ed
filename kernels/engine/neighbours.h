// The cells of LANES pixels in a row, and their neighbours.

typedef struct {
    uints count;
    floats fraction, dx, dy;
} Cells;

// A neighbour's place and height as seen from a pixel, or zeros if it has none.
typedef struct {
    floats x, y, z;
} Neighbour;

typedef struct {
    Cells here;
    Neighbour right, left, below, above;
} Around;

// Beyond the picture, they count as inside the set.
__attribute__((always_inline)) void fetch(Cells *found, global const Cell *cells, uint2 size, int x, int y)
{
#if LANES == 16 && !DISTANCE
    if (x >= 0 && x + LANES <= size.x && (uint)y < size.y) {
        global const float *words = (global const float *)(cells + y * size.x + x);
        float16 a = vload16(0, words), b = vload16(1, words), c = vload16(2, words), d = vload16(3, words);
#define WORD(part) (float16)(a.part, b.part, c.part, d.part)
        *found = (Cells){as_uint16(WORD(s048c)), WORD(s159d), WORD(s26ae), WORD(s37bf)};
        return;
    }
#endif
    for (int lane = 0; lane < LANES; lane++) {
        Cell cell = (uint)(x + lane) < size.x && (uint)y < size.y ? cells[y * size.x + x + lane] : BLANK;
        LANE(uint, found->count, lane) = cell.count;
        LANE(float, found->fraction, lane) = cell.fraction;
        LANE(float, found->dx, lane) = cell.dx;
        LANE(float, found->dy, lane) = cell.dy;
    }
}

// Replaces `neighbour` in the lanes that are `wanted`. `other` is `dx` and `dy` from `here`.
void meet(Neighbour *neighbour, ints wanted, const Cells *here, const Cells *other, int dx, int dy, uint limit)
{
    ints escaped = wanted && other->count < limit;
    floats rise = CONVERT(float, AS(int, other->count - here->count)) + (other->fraction - here->fraction);
    neighbour->x = escaped ? (float)dx + other->dx - here->dx : neighbour->x;
    neighbour->y = escaped ? (float)dy + other->dy - here->dy : neighbour->y;
    neighbour->z = escaped ? rise : neighbour->z;
}

// In an unfinished picture, whole blocks of pixels show one sample. So this looks farther, up to
// `reach`, until it finds samples that do lie that way.
__attribute__((always_inline)) void look_both_ways(Neighbour *ahead, Neighbour *behind, const Cells *here,
                                                   global const Cell *cells, uint2 size, int x, int y,
                                                   int dx, int dy, uint limit, uint reach)
{
    *ahead = *behind = (Neighbour){(floats)0, (floats)0, (floats)0};
    ints wanted = here->count < limit;
    for (int far = 1; far <= reach && ANY(wanted); far *= 2, dx *= 2, dy *= 2) {
        Cells other;
        fetch(&other, cells, size, x + dx, y + dy);
        meet(ahead, wanted, here, &other, dx, dy, limit);
        fetch(&other, cells, size, x - dx, y - dy);
        meet(behind, wanted, here, &other, -dx, -dy, limit);
        floats wide = ahead->x - behind->x, high = ahead->y - behind->y;
        wanted = wanted && (dx ? wide - 2 * fabs(high) : high - 2 * fabs(wide)) < 0.1f;
    }
}

__attribute__((always_inline)) void look_around(Around *around, global const Cell *cells, uint2 size, int x, int y,
                                                uint limit, uint reach)
{
    fetch(&around->here, cells, size, x, y);
    look_both_ways(&around->right, &around->left, &around->here, cells, size, x, y, 1, 0, limit, reach);
    look_both_ways(&around->below, &around->above, &around->here, cells, size, x, y, 0, 1, limit, reach);
}
