// Logging from a kernel. The viewer shows each message with its file, line and work item.
//
//     kernel void paint(write_only image2d_t image DEBUG_PARAMETER)    // No comma before it.
//     {
//         LOG_INT(n);  LOG_FLOAT(x * x);  LOG_FLOAT3(colour);
//         ASSERT(n >= 0);
//         if (isnan(x)) RAISE("x is not a number");
//     }
//
// A function that logs ends its parameters with DEBUG_PARAMETER, and a call to it ends with
// DEBUG_ARGUMENT. With --no-debug, CARDIOID_DEBUG is not defined and all of these are empty.

#ifndef CARDIOID_DEBUG_H
#define CARDIOID_DEBUG_H

#ifdef CARDIOID_DEBUG

#define DEBUG_CAPACITY 64

enum { DEBUG_INT, DEBUG_FLOAT, DEBUG_FLOAT3, DEBUG_ASSERT, DEBUG_RAISE };

typedef struct {
    uint kind, line;
    uint item[2];
    uint value[3];
    char file[52]; // The end of its name.
    char text[80];
} DebugMessage;

// Failures have their own half, so that chatter cannot crowd them out.
typedef struct {
    int only[2];    // The one work item that may log, or -1.
    uint counts[2]; // Values and failures, those that did not fit included.
    DebugMessage messages[2][DEBUG_CAPACITY];
} DebugLog;

void debug_copy(global char *to, uint room, constant char *from, uint size)
{
    for (uint i = 0; i < room; i++)
        to[i] = i < size ? from[i] : 0;
}

void debug_write(global DebugLog *log, uint kind, uint3 value, uint line,
                 constant char *file, uint file_size, constant char *text, uint text_size)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (log->only[0] >= 0 && (x != log->only[0] || y != log->only[1]))
        return;
    uint half_of_log = kind >= DEBUG_ASSERT;
    uint slot = atomic_inc(&log->counts[half_of_log]);
    if (slot >= DEBUG_CAPACITY)
        return;

    global DebugMessage *message = &log->messages[half_of_log][slot];
    message->kind = kind;
    message->line = line;
    message->item[0] = x;
    message->item[1] = y;
    vstore3(value, 0, message->value);
    uint cut = sub_sat(file_size, (uint)sizeof message->file);
    debug_copy(message->file, sizeof message->file, file + cut, file_size - cut);
    debug_copy(message->text, sizeof message->text, text, text_size);
}

#define DEBUG_PARAMETER , global DebugLog *cardioid_debug_log
#define DEBUG_ARGUMENT , cardioid_debug_log
#define DEBUG_WRITE(kind, value, text) \
    debug_write(cardioid_debug_log, kind, value, __LINE__, __FILE__, sizeof __FILE__, text, sizeof text)

#define LOG_INT(value) DEBUG_WRITE(DEBUG_INT, (uint3)((uint)(int)(value)), #value)
#define LOG_FLOAT(value) DEBUG_WRITE(DEBUG_FLOAT, (uint3)(as_uint((float)(value))), #value)
#define LOG_FLOAT3(value) DEBUG_WRITE(DEBUG_FLOAT3, as_uint3(value), #value)
#define ASSERT(condition) ((condition) ? (void)0 : DEBUG_WRITE(DEBUG_ASSERT, (uint3)(0), #condition))
#define RAISE(message) DEBUG_WRITE(DEBUG_RAISE, (uint3)(0), message)

#else

#define DEBUG_PARAMETER
#define DEBUG_ARGUMENT
#define LOG_INT(value) ((void)0)
#define LOG_FLOAT(value) ((void)0)
#define LOG_FLOAT3(value) ((void)0)
#define ASSERT(condition) ((void)0)
#define RAISE(message) ((void)0)

#endif
#endif
