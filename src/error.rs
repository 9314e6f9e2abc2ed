//! The crate's error type.

/// The result of any fallible call in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed. Each message names the cause.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An OpenCL function returned an error code.
    #[error("{call} returned {code} ({})", describe(call, *code))]
    Cl {
        /// The function's name in the OpenCL specification.
        call: &'static str,
        /// Its error code.
        code: i32,
    },
    /// A kernel or a shader did not compile. Holds the compiler's log.
    #[error("the build failed:\n{0}")]
    Build(String),
    /// The window system or OpenGL failed.
    #[error("{0}")]
    Gl(String),
    /// These drivers cannot share between OpenCL and OpenGL. Holds the reason.
    #[error("{0}")]
    Sharing(String),
    /// An argument or a file was not acceptable.
    #[error("{0}")]
    Invalid(String),
}

fn describe(call: &str, code: i32) -> &'static str {
    match (code, cl3::error_codes::error_text(code)) {
        (-2000, _) => "no OpenCL library is installed",
        (-2001, _) => "the OpenCL library lacks this function",
        (-1001, _) => "no OpenCL driver is installed",
        (-1000, _) if call == "clCreateContext" => {
            "CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR: OpenGL runs on another device"
        }
        // In other calls the code has other causes. NVIDIA gives it for a launch without an acquire.
        (-1000, _) => "CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR",
        (-4, _) => "CL_MEM_OBJECT_ALLOCATION_FAILURE: the device is out of memory",
        (-5, _) => "CL_OUT_OF_RESOURCES: the device is out of memory, or was lost",
        (_, name) if name.starts_with("CL_") => name,
        _ => "a code outside the OpenCL standard",
    }
}

/// Names the OpenCL function behind a bare error code.
pub(crate) trait Named<T> {
    fn named(self, call: &'static str) -> Result<T>;
}

impl<T> Named<T> for std::result::Result<T, i32> {
    fn named(self, call: &'static str) -> Result<T> {
        self.map_err(|code| Error::Cl { call, code })
    }
}

/// Returns early with [`Error::Invalid`] unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use require;

#[test]
fn only_a_refused_context_is_blamed_on_another_device() {
    let blames = |call: &'static str| Error::Cl { call, code: -1000 }.to_string().contains("another device");
    assert!(blames("clCreateContext") && !blames("clEnqueueNDRangeKernel"));
}
