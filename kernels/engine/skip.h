// Choosing a skip from the table, and summing its series.
//
// A skip replaces a run of steps. The runs form a binary tree: a leaf is a run of LEAF steps, and a run of
// level k joins 2^k leaves. src/app/fractal/skips.rs builds the tree.

// A run "holds" for a pixel whose z and c are so small that the run's series is accurate.
INLINE bool holds(global const Skip *run, int z_exponent, int c_exponent)
{
    int2 bounds = run->bounds;
    return (z_exponent < bounds.x) & (c_exponent < bounds.y);
}

// The run of 2^level leaves that starts with the leaf `first`.
INLINE global const Skip *run_at(uint first, uint level REFERENCE_PARAMETERS)
{
    global const Block *block = block_at(first + ((1u << level) - 1) / 2 REFERENCE_ARGUMENTS);
    return level == 0 ? &block->leaf : &block->node;
}

// The level of the longest run that holds from the index m, given that the leaf there does.
INLINE uint longest_level(uint m, uint to_limit, int z_exponent, int c_exponent REFERENCE_PARAMETERS)
{
    // A run starts at a multiple of its length.
    // It may be cut short by the orbit's end, but must not pass the limit.
    uint first = m / LEAF, to_end = orbit.end - m;
    uint level = 0, most = min(31 - clz(first & -first), 32 - clz((to_end - 1) / LEAF));
    if (to_limit < to_end)
        most = min(most, 31 - clz(to_limit / LEAF));

    // If a run holds, so does its first half.
    // That allows a binary search, which starts low because most runs are short.
    for (uint tried = min(most, 3u); level < most; tried = (level + most + 1) / 2) {
        bool is_held = holds(run_at(first, tried REFERENCE_ARGUMENTS), z_exponent, c_exponent);
        level = is_held ? tried : level;
        most = is_held ? most : tried - 1;
    }
    return level;
}

// z divided by the run's bound. A ratio too small to matter becomes 0, as tiny numbers are slow on a CPU.
INLINE real2 ratio_to_bound(const Skip *run, Wide z)
{
    int exponent = z.e - run->bounds.x;
    return z.w * (exponent > -60 ? POWER_OF_TWO(exponent) : 0);
}

// What the run multiplies z by.
INLINE Wide factor_of(const Skip *run, Wide z)
{
    real2 u = ratio_to_bound(run, z), factor = run->series[TERMS - 1];
    _Pragma("unroll") for (int power = TERMS - 2; power >= 0; power--)
        factor = multiply_add(factor, u, run->series[power]);
    return (Wide){factor, run->exponents.x};
}

// What the run multiplies a small change in z by.
INLINE Wide slope_of(const Skip *run, Wide z)
{
    real2 u = ratio_to_bound(run, z), slope = TERMS * run->series[TERMS - 1];
    _Pragma("unroll") for (int power = TERMS - 2; power >= 0; power--)
        slope = multiply_add(slope, u, (real)(power + 1) * run->series[power]);
    return (Wide){slope, run->exponents.x};
}
