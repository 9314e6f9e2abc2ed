// The kernels that iterate: a slice of work on a list of pixels, or a whole picture at once.

#include "frame.h"
#include "field.h"
#include "colour.h"
#if PERTURBED
#include "perturb.h"
#else
#include "direct.h"
#endif

// How far beyond the last whole step the orbits crossed the escape radius, from 0 to 1.
floats fractions_of(const Orbit *o, const Frame *frame)
{
    floats beyond = native_log2(CONVERT(float, o->norm)) * native_recip((float)frame->log2_bailout);
    return fmin(fmax(1 - native_log2(beyond), 0.0f), 1.0f);
}

Cell cell_of(Orbit *o, floats *fractions, int lane)
{
    if (LANE(WHOLE, o->escaped, lane))
        return (Cell){LANE(counter, o->n, lane), LANE(float, *fractions, lane), 0, 0};
    return (Cell){INSIDE, 0, 0, 0};
}

// Records a lane's progress, and returns it.
uint keep(Orbit *o, int lane, uint pixel, global uint *progress, global State *states)
{
    if (LANE(WHOLE, o->escaped, lane) || LANE(WHOLE, o->inside, lane))
        return progress[pixel] = DONE;
    states[pixel] = suspend(o, lane);
    return progress[pixel] = LANE(counter, o->n, lane);
}

// Gives `budget` steps to each of `count` pixels in `list`, from `first`. Every SAMPLE_EVERY-th
// work item adds what it used to `tally`, from which the host sizes the next slice.
kernel void iterate(Frame frame, global const uint *list, uint first, uint count, uint budget,
                    global const float2 *jitter, global Cell *cells, global uint *progress,
                    global State *states, global uint *tally REFERENCE_PARAMETERS)
{
    uint item = get_global_id(1) * get_global_size(0) + get_global_id(0);
    if (item * LANES >= count)
        return;
    int lanes = min((uint)LANES, count - item * LANES);
    list += first + item * LANES;

    floats right, down;
    float2 offsets[LANES];
    UNROLL for (int lane = 0; lane < LANES; lane++) {
        uint pixel = list[min(lane, lanes - 1)], y = pixel / frame.width, x = pixel - y * frame.width;
        y += frame.top;
        offsets[lane] = jitter ? jitter[y % JITTER_TILE * JITTER_TILE + x % JITTER_TILE] : (float2)0;
        LANE(float, right, lane) = x - frame.middle_x + offsets[lane].x;
        LANE(float, down, lane) = y - frame.middle_y + offsets[lane].y;
    }
    Orbit o;
    begin(&o, &frame, right, down);
    UNROLL for (int lane = 0; lane < LANES; lane++) {
        uint pixel = list[min(lane, lanes - 1)];
        if ((LANE(counter, o.n, lane) = progress[pixel]))
            resume(&o, lane, states[pixel]);
    }

    uint work = advance(&o, &frame, budget REFERENCE_ARGUMENTS);

    floats fractions = fractions_of(&o, &frame);
    UNROLL for (int lane = 0; lane < lanes; lane++) {
        uint pixel = list[lane], steps = keep(&o, lane, pixel, progress, states);
        // An unfinished pixel goes on showing its stand-in, until that is plainly wrong.
        if (steps >= frame.limit || (steps > 1000 && steps / 4 > cells[pixel].count)) {
            Cell cell = cell_of(&o, &fractions, lane);
            cell.dx = offsets[lane].x;
            cell.dy = offsets[lane].y;
            cells[pixel] = cell;
        }
    }
    if (item % SAMPLE_EVERY == 0)
        atomic_add(&tally[1], work);
}

#if !PERTURBED

// Iterates this work item's pixels to the limit. For each, `output` sees its x, y, pixel and cell.
#define FOR_EACH_FINISHED_PIXEL(output)                                          \
    uint left = get_global_id(0) * LANES, y = get_global_id(1);                  \
    if (left >= frame.width || y >= frame.height)                                \
        return;                                                                  \
    floats right;                                                                \
    for (int lane = 0; lane < LANES; lane++)                                     \
        LANE(float, right, lane) = left + lane - frame.middle_x;                 \
    Orbit o;                                                                     \
    begin(&o, &frame, right, (floats)(y - frame.middle_y));                      \
    advance(&o, &frame, frame.limit);                                            \
    floats fractions = fractions_of(&o, &frame);                                 \
    UNROLL for (int lane = 0; lane < LANES && left + lane < frame.width; lane++) { \
        uint x = left + lane, pixel = y * frame.width + x;                       \
        Cell cell = cell_of(&o, &fractions, lane);                               \
        output;                                                                  \
    }

// The field is filled too, if there is one, so that a later pan or palette can use it.
#define FIELD_PARAMETERS global Cell *cells, global uint *progress, global State *states
#define KEEP                                         \
    if (cells) {                                     \
        cells[pixel] = cell;                         \
        keep(&o, lane, pixel, progress, states);     \
    }

// One launch from the view to the shared texture.
kernel void whole_image(Frame frame, Look look, global const uchar4 *palette, FIELD_PARAMETERS,
                        write_only image2d_t image)
{
    FOR_EACH_FINISHED_PIXEL(KEEP write_colour(image, x, y, colour_of(value_of(cell, &look), &look, palette)))
}

// The same into a buffer: colours or, without a palette, values for the host to colour.
kernel void whole_buffer(Frame frame, Look look, global const uchar4 *palette, FIELD_PARAMETERS,
                         global uint *buffer)
{
    FOR_EACH_FINISHED_PIXEL(KEEP uint value = value_of(cell, &look);
                            buffer[pixel] = palette ? as_uint(colour_of(value, &look, palette)) : value)
}

// Counts alone: the same job as the plain kernel's.
kernel void tuned(Frame frame, global uint *counts)
{
    FOR_EACH_FINISHED_PIXEL(counts[pixel] = min(cell.count, frame.limit))
}

#endif
