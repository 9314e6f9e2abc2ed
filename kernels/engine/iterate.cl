// Iteration: one pass over some patches, each a square of SIDE by SIDE samples.
//
// A pass gives each sample a budget of steps. A sample is undecided if it has then neither escaped nor been
// proved inside. Its state is saved in the patch's slot, and its number goes on a list there. The next pass
// takes only the samples on that list, and writes the slot's other list.

#include "iteration.h"

#define AREA (SIDE * SIDE)

// Which samples a pass takes: those on one of the slot's two lists, all of them, or all that have not
// escaped. With ALL and NOT_ESCAPED no state was saved, so the samples start from step 0.
enum { FIRST_LIST, SECOND_LIST, ALL, NOT_ESCAPED };

typedef struct {
    // In pixels: the first sample's place from the frame's centre, and the distance between samples.
    float right, down, spacing;
    uint columns, rows;     // Fewer than SIDE where the picture's edge cuts the patch short.
    uint first_cell, pitch; // The index of the first cell, and the cells from one row to the next.
    // The patch's slot, which samples to take (see above), how many those are, and the steps that each may make.
    uint slot, source, listed, budget;

    // The kernel fills in the rest. An undecided sample is also unfinished while it is below the limit.
    uint undecided, unfinished;
    uint escaped; // Samples that an earlier pass left undecided, and that escaped in this one.
    uint work;    // The steps of one work item in every SAMPLE_EVERY. The host sizes the next pass from this.
} Pass;

// Samples are numbered in blocks of 8 by 4, so that those which run in step tend to finish together.
uint2 place_of(uint sample)
{
    return (uint2)(sample / 32 % (SIDE / 8) * 8 + sample % 8, sample / (4 * SIDE) * 4 + sample / 8 % 4);
}

kernel void iterate(Frame frame, global Pass *passes, global const float2 *jitter, global Cell *cells,
                    global ushort *lists, global uint *steps, global State *states REFERENCE_PARAMETERS)
{
    global Pass *pass = passes + get_global_id(1);
    uint first = get_global_id(0) * LANES, source = pass->source, listed = pass->listed;
    if (first >= listed)
        return;
    steps += pass->slot * AREA;
    states += pass->slot * AREA;
    lists += pass->slot * 2 * AREA;

    uint samples[LANES], cell_indices[LANES];
    bool is_taken[LANES];
    floats right, down;
    UNROLL for (int lane = 0; lane < LANES; lane++) {
        uint at = min(first + lane, listed - 1);
        samples[lane] = source < ALL ? lists[source * AREA + at] : at;
        uint2 place = place_of(samples[lane]);
        cell_indices[lane] = pass->first_cell + place.y * pass->pitch + place.x;
        is_taken[lane] = first + lane < listed && place.x < pass->columns && place.y < pass->rows &&
                         (source != NOT_ESCAPED || cells[cell_indices[lane]].count == INSIDE);
        float x = pass->right + place.x * pass->spacing, y = pass->down + place.y * pass->spacing;
        float2 offset = jitter_at(jitter, (int)(x + frame.middle_x), (int)(y + frame.middle_y));
        LANE(float, right, lane) = x + offset.x;
        LANE(float, down, lane) = y + offset.y;
    }

    // A lane with nothing to do is given the limit as its count, and then takes no step.
    Orbit o;
    begin(&o, &frame, right, down, pass->spacing);
    bool is_idle[LANES];
    UNROLL for (int lane = 0; lane < LANES; lane++) {
        uint taken = source < ALL ? steps[samples[lane]] : 0;
        is_idle[lane] = !is_taken[lane] || taken >= frame.limit;
        LANE(counter, o.n, lane) = is_idle[lane] ? frame.limit : taken;
        if (source < ALL)
            resume(&o, lane, states[samples[lane]]);
    }

    uint work = advance(&o, &frame, pass->budget REFERENCE_ARGUMENTS);

    floats fractions = fractions_of(&o, &frame);
    global ushort *next_list = lists + (source == FIRST_LIST ? SECOND_LIST : FIRST_LIST) * AREA;
    UNROLL for (int lane = 0; lane < LANES; lane++) {
        if (!is_taken[lane])
            continue;
        if (!is_idle[lane]) {
            cells[cell_indices[lane]] = cell_of(&o, &frame, &fractions, lane);
            if (source != ALL && LANE(WHOLE, o.escaped, lane))
                atomic_inc(&pass->escaped);
            if (LANE(WHOLE, o.escaped, lane) || LANE(WHOLE, o.inside, lane))
                continue;
            steps[samples[lane]] = LANE(counter, o.n, lane);
            states[samples[lane]] = suspend(&o, lane);
        }
        next_list[atomic_inc(&pass->undecided)] = samples[lane];
        if (LANE(counter, o.n, lane) < frame.limit)
            atomic_inc(&pass->unfinished);
    }
    if (get_global_id(0) % SAMPLE_EVERY == 0)
        atomic_add(&pass->work, work);
}
