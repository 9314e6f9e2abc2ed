// LANES samples in a row, and their neighbours.

typedef struct {
    uints count;
    floats fraction;
    floats dx, dy; // How far jitter has moved the sample, in pixels.
} Cells;

// Where a neighbour lies from a sample (x and y), and how much higher its smooth count is (z). All are zero
// unless both samples have escaped.
typedef struct {
    floats x, y, z;
} Neighbour;

typedef struct {
    Cells here;
    Neighbour right, left, below, above;
} Around;

INLINE void set_lane(Cells *found, int lane, Cell cell)
{
    LANE(uint, found->count, lane) = cell.count;
    LANE(float, found->fraction, lane) = cell.fraction;
}

// Reads LANES cells that lie side by side.
INLINE void load_cells(Cells *found, global const Cell *cells)
{
#if LANES == 16 && !DISTANCE
    float16 low = vload16(0, (global const float *)cells), high = vload16(1, (global const float *)cells);
    found->count = as_uint16((float16)(low.even, high.even));
    found->fraction = (float16)(low.odd, high.odd);
#else
    for (int lane = 0; lane < LANES; lane++)
        set_lane(found, lane, cells[lane]);
#endif
}

// Fills in `neighbour` for the samples `other`, which would lie `apart` pixels from `here` without jitter.
INLINE void meet(Neighbour *neighbour, const Cells *here, const Cells *other, float2 apart, uint limit)
{
    ints have_escaped = here->count < limit && other->count < limit;
    floats rise = CONVERT(float, AS(int, other->count - here->count)) + (other->fraction - here->fraction);
    neighbour->x = have_escaped ? apart.x + other->dx - here->dx : (floats)0;
    neighbour->y = have_escaped ? apart.y + other->dy - here->dy : (floats)0;
    neighbour->z = have_escaped ? rise : (floats)0;
}
