//! The words for each finding: what happened, the rule, and the fix.

use cardioid_imitation::Object;

use crate::report::{mistake, remark};

pub const ACQUIRE: &str = "clEnqueueAcquireGLObjects";
pub const RELEASE: &str = "clEnqueueReleaseGLObjects";

const FIX_THE_CONTEXT: &str = "Open the window and make its context current first. Then give clCreateContext the \
    properties CL_GL_CONTEXT_KHR, CL_GLX_DISPLAY_KHR (or CL_EGL_DISPLAY_KHR) and CL_CONTEXT_PLATFORM.";

pub fn no_acquire(call: &str, object: Object) {
    let message = format!(
        "OpenCL used {object} while OpenGL owned it. OpenCL may use a shared object only between an acquire and a release."
    );
    mistake("no-acquire", call, &message, &format!("Put this call after {ACQUIRE} and before {RELEASE}."));
}

/// `sign` says how the lack of a release showed, such as "was acquired again".
pub fn no_release(call: &str, object: Object, sign: &str) {
    let message = format!(
        "OpenCL still owned {object} when it {sign}. OpenGL may not draw a shared object until OpenCL has released it."
    );
    mistake(
        "no-release",
        call,
        &message,
        &format!("Call {RELEASE} after the last kernel, once for each acquire."),
    );
}

pub fn double_release(object: Object) {
    let message = format!(
        "OpenCL released {object}, which it did not own. Each release must follow an acquire of its own."
    );
    mistake(
        "double-release",
        RELEASE,
        &message,
        &format!("Remove the extra release, or add the {ACQUIRE} that is missing."),
    );
}

pub fn no_wait(object: Object) {
    let message = format!(
        "The program did not wait for the release of {object}. The release is only queued, so on a driver \
         without cl_khr_gl_event, OpenGL may draw before it has happened. A wait before the release does not count."
    );
    mistake(
        "no-wait",
        RELEASE,
        &message,
        "After the release and before the draw, call clFinish, or clWaitForEvents with the release's event.",
    );
}

pub fn plain_context(call: &str, object: Object) {
    let message = format!(
        "The OpenCL context was not made from an OpenGL context, so it cannot reach {object}. Only such a context can share."
    );
    mistake("context", call, &message, FIX_THE_CONTEXT);
}

/// `fault` says what is wrong with the properties of a context that is meant to share.
pub fn bad_properties(call: &str, fault: &str) {
    let message =
        format!("{fault}. To share, the properties must name a live OpenGL context and its display.");
    mistake("context", call, &message, FIX_THE_CONTEXT);
}

pub fn incomplete(call: &str, object: Object, reason: &str) {
    let message =
        format!("OpenGL's {object} is not complete: {reason}. Only a complete texture may be shared.");
    let fix = "Before you share it, set GL_TEXTURE_MIN_FILTER and GL_TEXTURE_MAG_FILTER to GL_NEAREST with glTexParameteri.";
    mistake("incomplete-texture", call, &message, fix);
}

pub fn no_storage(call: &str, object: Object) {
    let message = format!(
        "OpenGL has no {object} of that kind with memory of its own. An object must have its memory before it is shared."
    );
    mistake(
        "no-storage",
        call,
        &message,
        "Bind the object and call glTexImage2D or glBufferData first, and check the name and the target that you pass.",
    );
}

pub fn deleted(call: &str, object: Object) {
    let message = format!(
        "OpenGL's {object} was deleted while OpenCL still used it. A shared object must outlive its last use in OpenCL."
    );
    mistake(
        "deleted",
        call,
        &message,
        "Call clReleaseMemObject first, and delete the OpenGL object after that.",
    );
}

pub fn redefined(call: &str, object: Object) {
    let message = format!(
        "OpenGL's {object} got a new size or format while it was shared. OpenCL's object still names the old memory."
    );
    mistake(
        "redefined",
        call,
        &message,
        "Call clReleaseMemObject, then glTexImage2D or glBufferData, and then share the object again.",
    );
}

pub fn not_shared(call: &str) {
    let message = "One of the objects is not shared with OpenGL. Only an object from a clCreateFromGL call can be acquired or released.";
    mistake(
        "not-shared",
        call,
        message,
        "Pass the result of clCreateFromGLTexture or clCreateFromGLBuffer, and check that call's error code.",
    );
}

pub fn refused(call: &str, code: i32) {
    remark(
        "refused",
        &format!(
            "The driver answered {call} with error {code}. If this device cannot share, try `cardioid check --imitate`."
        ),
    );
}

pub fn cannot_imitate(call: &str, reason: &str) {
    remark(
        "cannot-imitate",
        &format!("{call} cannot be imitated: {reason}. That need not be a mistake in the program."),
    );
}

pub fn cpu_for_gpu() {
    remark(
        "no-gpu",
        "The program asked for a GPU. This machine has none, so it was given the device that there is.",
    );
}

/// `counts` is a list such as "1 context, 2 kernels".
pub fn leaks(counts: &str) {
    remark(
        "leak",
        &format!(
            "The program ended without releasing {counts}. That does harm only if the number grows with each frame."
        ),
    );
}
