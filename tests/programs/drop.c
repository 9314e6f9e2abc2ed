// Usage: drop WINDOW FILE
// Drops FILE, which is an absolute path, on an X11 window, with the XDND messages that a file manager sends.
#include <X11/Xlib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static Display *display;
static Window source, target;

static Atom atom(const char *name) { return XInternAtom(display, name, False); }

static void tell_target(const char *message, long first, long second, long fourth) {
    XEvent event = {.xclient = {.type = ClientMessage, .window = target, .message_type = atom(message),
                                .format = 32, .data.l = {(long)source, first, second, 0, fourth}}};
    XSendEvent(display, target, False, NoEventMask, &event);
}

// Gives the target the file's address, which it asks for while the file hovers over it.
static void answer(const XSelectionRequestEvent *request, const char *file) {
    char address[4200];
    snprintf(address, sizeof address, "file://%s\r\n", file);
    XChangeProperty(display, request->requestor, request->property, request->target, 8, PropModeReplace,
                    (unsigned char *)address, (int)strlen(address));
    XEvent event = {.xselection = {.type = SelectionNotify, .requestor = request->requestor,
                                   .selection = request->selection, .target = request->target,
                                   .property = request->property, .time = request->time}};
    XSendEvent(display, request->requestor, False, NoEventMask, &event);
}

int main(int argc, char **argv) {
    display = XOpenDisplay(NULL);
    if (argc != 3 || !display) return 2;
    // If the target never answers, the signal ends this program.
    alarm(60);
    target = strtoul(argv[1], NULL, 10);
    source = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0);
    XSetSelectionOwner(display, atom("XdndSelection"), source, CurrentTime);
    const long version = 5;
    tell_target("XdndEnter", version << 24, (long)atom("text/uri-list"), 0);
    tell_target("XdndPosition", 0, 0, (long)atom("XdndActionCopy"));
    for (;;) {
        XEvent event;
        XNextEvent(display, &event);
        if (event.type == SelectionRequest) {
            answer(&event.xselectionrequest, argv[2]);
            tell_target("XdndDrop", 0, 0, 0);
        } else if (event.type == ClientMessage && event.xclient.message_type == atom("XdndFinished")) {
            return 0;
        }
    }
}
