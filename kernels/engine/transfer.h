// The curves by which the program Kalles Fraktaler turns a count into a place in the palette. Some curves
// take the "nearness" instead, which is one over the distance to the set.

enum {
    NO_CURVE, COUNT, SQUARE_ROOT, CUBE_ROOT, FOURTH_ROOT, LOG, LOG_LOG, ARCTANGENT,
    NEARNESS, NEARNESS_LOG, NEARNESS_ROOT, NEARNESS_THEN_COUNT
};

typedef struct {
    uint curve;
    uint is_flat;      // Whether the count's fraction is dropped.
    uint is_stepped;   // Whether colours jump from one of Kalles Fraktaler's 1024 entries to the next.
    float count_shift; // Added to Cardioid's smooth count, this gives Kalles Fraktaler's.
    float gain;        // The nearness is the count's slope times this.
    float entry;       // How much the curve's result changes from one entry to the next.
} Transfer;

float transferred(const Transfer *transfer, float smooth, float steepness)
{
    smooth = max(smooth + transfer->count_shift, 0.0f);
    float count = transfer->is_flat ? floor(smooth) : smooth, nearness = steepness * transfer->gain;
    float root = min(native_sqrt(nearness), 1024.0f), result = count;
    switch (transfer->curve) {
    case SQUARE_ROOT: result = sqrt(count); break;
    case CUBE_ROOT: result = cbrt(count); break;
    case FOURTH_ROOT: result = sqrt(sqrt(count)); break;
    case LOG: result = log(max(count, 1.0f)); break;
    case LOG_LOG: result = log(1 + log(1 + count)); break;
    case ARCTANGENT: result = atan(count); break;
    case NEARNESS: result = min(nearness, 1024.0f); break;
    case NEARNESS_LOG: result = log(1 + nearness); break;
    case NEARNESS_ROOT: result = root; break;
    case NEARNESS_THEN_COUNT: result = root > transfer->entry ? smooth : root; break;
    }
    return transfer->is_stepped ? (floor(result / transfer->entry) + 0.125f) * transfer->entry : result;
}
