//! Programs.

use std::collections::HashMap;
use std::ffi::{CString, c_void};

use cl3::ext as sys;
use cl3::info_type::InfoType;

use super::handle::{Object, number, text};
use super::{Context, Kernel, Parameter, ParameterKind};
use crate::error::Named;
use crate::{Cache, Error, Result};

/// Compiled OpenCL C.
pub struct Program {
    object: Object,
    /// Each kernel's parameters, if the program came from a cache. A driver's binary may not describe them.
    remembered: HashMap<String, Vec<Parameter>>,
}

impl Program {
    /// Compiles `source` with compiler `options`. A failure is an [`Error::Build`] with the log.
    pub fn build(context: &Context, source: &str, options: &str) -> Result<Self> {
        // A length of zero would tell the driver to look for a terminator.
        let source = if source.is_empty() { "\n" } else { source };
        let raw = cl3::program::create_program_with_source(context.as_raw(), &[source]);
        // SAFETY: the program is new, so its one reference is ours.
        unsafe { Self::own(context, raw.named("clCreateProgramWithSource")?) }.compile(options)
    }

    /// Like [`Self::build`], but loads what an earlier run built for the same driver, if it can.
    /// A change in a file that `source` includes is not noticed.
    pub fn build_cached(context: &Context, source: &str, options: &str, cache: &Cache) -> Result<Self> {
        let key = format!("program\n{}\n{options}\n{source}", context.device().fingerprint());
        if let Some(program) = cache.load(&key).and_then(|entry| Self::unpack(context, &entry, options)) {
            return Ok(program);
        }
        let program = Self::build(context, source, options)?;
        if let Some(entry) = program.pack() {
            cache.store(&key, &entry);
        }
        Ok(program)
    }

    /// Wraps a built program of yours, and retains it. You keep your own reference.
    ///
    /// # Safety
    /// `raw` is a live `cl_program` of `context`. Unless it was built with `-cl-kernel-arg-info`,
    /// every launch gives its kernels arguments of the right kinds.
    pub unsafe fn from_raw(context: &Context, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the handle, and the new reference is ours.
        unsafe {
            cl3::program::retain_program(raw).named("clRetainProgram")?;
            Ok(Self::own(context, raw))
        }
    }

    /// # Safety
    /// The caller gives up one reference to `raw`, a program of `context`.
    unsafe fn own(context: &Context, raw: *mut c_void) -> Self {
        // SAFETY: passed on to the caller.
        let object = unsafe { Object::new(context, raw, cl3::program::release_program) };
        Self { object, remembered: HashMap::new() }
    }

    fn compile(self, options: &str) -> Result<Self> {
        let (raw, device) = (self.as_raw(), self.object.context.device());
        // This option makes the driver describe the parameters, which each launch then checks.
        let describe = if device.predates_1_2() { "" } else { " -cl-kernel-arg-info" };
        let options = c_string(&format!("{options}{describe}"))?;
        match cl3::program::build_program(raw, &[device.as_raw()], &options, None, std::ptr::null_mut()) {
            Err(sys::CL_BUILD_PROGRAM_FAILURE) => Err(Error::Build(self.log())),
            other => other.named("clBuildProgram").map(|()| self),
        }
    }

    /// What the compiler said, such as its warnings. A program from a cache may have lost that.
    pub fn log(&self) -> String {
        let device = self.object.context.device().as_raw();
        let log = cl3::program::get_program_build_data(self.as_raw(), device, sys::CL_PROGRAM_BUILD_LOG);
        text(log.unwrap_or_default())
    }

    /// A cache's entry: a line for each parameter of each kernel, a zero, and the driver's binary.
    fn pack(&self) -> Option<Vec<u8>> {
        let mut lines = String::new();
        for kernel in self.kernel_names() {
            for parameter in self.kernel(&kernel).ok()?.parameters()? {
                let Parameter { name, type_name, kind, read_only, constant } = parameter;
                lines +=
                    &format!("{kernel}\t{name}\t{type_name}\t{}\t{read_only}\t{constant}\n", *kind as usize);
            }
        }
        let InfoType::VecVecUchar(binaries) =
            cl3::program::get_program_info(self.as_raw(), sys::CL_PROGRAM_BINARIES).ok()?
        else {
            return None;
        };
        Some([lines.as_bytes(), &[0], binaries.iter().find(|binary| !binary.is_empty())?].concat())
    }

    fn unpack(context: &Context, entry: &[u8], options: &str) -> Option<Self> {
        let (lines, binary) = entry.split_at(entry.iter().position(|&byte| byte == 0)?);
        // SAFETY: the device belongs to the context, and the new program's one reference is ours.
        let mut program = unsafe {
            let devices = [context.device().as_raw()];
            let raw = cl3::program::create_program_with_binary(context.as_raw(), &devices, &[&binary[1..]]);
            Self::own(context, raw.ok()?)
        };
        for line in std::str::from_utf8(lines).ok()?.lines() {
            let [kernel, name, type_name, kind, read_only, constant] =
                line.split('\t').collect::<Vec<&str>>()[..]
            else {
                return None;
            };
            program.remembered.entry(kernel.into()).or_default().push(Parameter {
                name: name.into(),
                type_name: type_name.into(),
                kind: *ParameterKind::ALL.get(kind.parse::<usize>().ok()?)?,
                read_only: read_only.parse().ok()?,
                constant: constant.parse().ok()?,
            });
        }
        program.compile(options).ok()
    }

    /// The names of its kernel functions.
    pub fn kernel_names(&self) -> Vec<String> {
        let query = |name: u32| cl3::program::get_program_data(self.as_raw(), name);
        // With no kernels, PoCL's list of names is uninitialised memory.
        let count = number(query(sys::CL_PROGRAM_NUM_KERNELS)) as usize;
        text(query(sys::CL_PROGRAM_KERNEL_NAMES).unwrap_or_default())
            .split(';')
            .take(count)
            .map(str::to_owned)
            .collect()
    }

    /// The kernel function called `name`.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let raw = match cl3::kernel::create_kernel(self.as_raw(), &c_string(name)?) {
            Err(sys::CL_INVALID_KERNEL_NAME) => {
                let names = self.kernel_names().join(", ");
                return Err(Error::Invalid(format!("no kernel is called `{name}`; there are: {names}")));
            }
            other => other.named("clCreateKernel")?,
        };
        // SAFETY: the kernel is new, so its one reference is ours.
        let mut kernel = unsafe { Kernel::own(&self.object.context, raw) };
        if let Some(parameters) = self.remembered.get(name).filter(|all| all.len() == kernel.arity) {
            kernel.parameters = Some(parameters.clone());
        }
        Ok(kernel)
    }

    /// The `cl_program`, which lives as long as this wrapper.
    pub fn as_raw(&self) -> *mut c_void {
        self.object.raw()
    }
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::Invalid(format!("{text:?} contains a NUL character")))
}
