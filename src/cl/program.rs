//! Programs and their kernels.

use std::cell::Cell;
use std::ffi::{CString, c_void};
use std::marker::PhantomData;

use cl3::ext as sys;
use cl3::info_type::InfoType;

use super::Context;
use super::handle::{Handle, number, text};
use crate::error::Named;
use crate::{Error, Result};

/// Compiled OpenCL C.
pub struct Program {
    handle: Handle,
    context: Context,
}

impl Program {
    /// Compiles `source` with compiler `options`. A failure is an [`Error::Build`] with the log.
    pub fn build(context: &Context, source: &str, options: &str) -> Result<Self> {
        // A length of zero would tell the driver to look for a terminator.
        let source = if source.is_empty() { "\n" } else { source };
        let raw = cl3::program::create_program_with_source(context.raw(), &[source]);
        Self::compile(context, raw.named("clCreateProgramWithSource")?, options)
    }

    /// Loads what [`Self::binary`] returned for this device and driver.
    pub(crate) fn load(context: &Context, binary: &[u8], options: &str) -> Result<Self> {
        // SAFETY: the device belongs to the context.
        let raw = unsafe {
            cl3::program::create_program_with_binary(context.raw(), &[context.device().raw()], &[binary])
        };
        Self::compile(context, raw.named("clCreateProgramWithBinary")?, options)
    }

    fn compile(context: &Context, raw: *mut c_void, options: &str) -> Result<Self> {
        // SAFETY: both callers pass a new program, whose one reference is ours.
        let handle = unsafe { Handle::new(raw, cl3::program::release_program) };
        let device = context.device().raw();
        match cl3::program::build_program(raw, &[device], &c_string(options)?, None, std::ptr::null_mut()) {
            Err(sys::CL_BUILD_PROGRAM_FAILURE) => {
                let log = cl3::program::get_program_build_data(raw, device, sys::CL_PROGRAM_BUILD_LOG);
                Err(Error::Build(text(log.unwrap_or_default())))
            }
            other => other.named("clBuildProgram").map(|()| Self { handle, context: context.clone() }),
        }
    }

    /// The compiled form, where the driver gives one.
    pub(crate) fn binary(&self) -> Option<Vec<u8>> {
        match cl3::program::get_program_info(self.handle.raw(), sys::CL_PROGRAM_BINARIES) {
            Ok(InfoType::VecVecUchar(binaries)) => binaries.into_iter().find(|binary| !binary.is_empty()),
            _ => None,
        }
    }

    pub(crate) fn kernel_names(&self) -> Vec<String> {
        let query = |name: u32| cl3::program::get_program_data(self.handle.raw(), name);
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
        let raw = match cl3::kernel::create_kernel(self.handle.raw(), &c_string(name)?) {
            Err(sys::CL_INVALID_KERNEL_NAME) => {
                let names = self.kernel_names().join(", ");
                return Err(Error::Invalid(format!("no kernel is called `{name}`; there are: {names}")));
            }
            other => other.named("clCreateKernel")?,
        };
        let device = self.context.device().raw();
        let group = |name: u32| cl3::kernel::get_kernel_work_group_data(raw, device, name);
        let required = group(sys::CL_KERNEL_COMPILE_WORK_GROUP_SIZE).unwrap_or_default();
        let required: [usize; 3] = bytemuck::try_pod_read_unaligned(&required).unwrap_or_default();
        Ok(Kernel {
            // SAFETY: the kernel is new, so its one reference is ours.
            handle: unsafe { Handle::new(raw, cl3::kernel::release_kernel) },
            name: name.to_owned(),
            arity: number(cl3::kernel::get_kernel_data(raw, sys::CL_KERNEL_NUM_ARGS)) as usize,
            max_group: number(group(sys::CL_KERNEL_WORK_GROUP_SIZE)) as u32,
            required_group: (required[0] > 0).then_some([required[0] as u32, required[1] as u32]),
            not_sync: PhantomData,
        })
    }
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::Invalid(format!("{text:?} contains a NUL character")))
}

/// A kernel function, run by [`Queue::launch`](super::Queue::launch).
pub struct Kernel {
    pub(super) handle: Handle,
    pub(crate) name: String,
    pub(crate) arity: usize,
    pub(crate) max_group: u32,
    pub(crate) required_group: Option<[u32; 2]>,
    /// Setting arguments is the one OpenCL call that is not thread-safe.
    not_sync: PhantomData<Cell<()>>,
}

/// The address space of a kernel's parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Global,
    Private,
    Other,
}

/// A kernel's parameter as it was declared.
#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub name: String,
    pub type_name: String,
    pub space: Space,
    pub read_only: bool,
}

impl Kernel {
    /// The parameters of a kernel that was built from source with `-cl-kernel-arg-info`.
    pub(crate) fn parameters(&self) -> Result<Vec<Parameter>> {
        let describe = |index: u32| {
            let query = |name: u32| cl3::kernel::get_kernel_arg_data(self.handle.raw(), index, name);
            let string = |name: u32| query(name).named("clGetKernelArgInfo").map(text);
            Ok(Parameter {
                // PoCL renames an argument that is called after a built-in function.
                name: string(sys::CL_KERNEL_ARG_NAME)?.trim_start_matches("_cl_").into(),
                type_name: string(sys::CL_KERNEL_ARG_TYPE_NAME)?,
                space: match number(query(sys::CL_KERNEL_ARG_ADDRESS_QUALIFIER)) as u32 {
                    sys::CL_KERNEL_ARG_ADDRESS_GLOBAL => Space::Global,
                    sys::CL_KERNEL_ARG_ADDRESS_PRIVATE => Space::Private,
                    _ => Space::Other,
                },
                read_only: number(query(sys::CL_KERNEL_ARG_ACCESS_QUALIFIER)) as u32
                    == sys::CL_KERNEL_ARG_ACCESS_READ_ONLY
                    || number(query(sys::CL_KERNEL_ARG_TYPE_QUALIFIER)) as u32
                        & sys::CL_KERNEL_ARG_TYPE_CONST
                        != 0,
            })
        };
        (0..self.arity as u32).map(describe).collect()
    }
}
