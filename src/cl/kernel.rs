//! Kernels, and checking the arguments that they are given.

use std::cell::Cell;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr;

use cl3::ext as sys;

use super::Context;
use super::handle::{Object, number, text, words};
use super::sealed::Encoded;
use crate::error::{Named, require};
use crate::{Error, Result};

/// A kernel function, run by [`Queue::launch`](super::Queue::launch).
pub struct Kernel {
    pub(super) object: Object,
    name: String,
    pub(super) arity: usize,
    pub(super) parameters: Option<Vec<Parameter>>,
    max_group: u32,
    required_group: Option<[u32; 3]>,
    /// Keeps the type from being `Sync`, because `clSetKernelArg` is not thread-safe.
    not_sync: PhantomData<Cell<()>>,
}

/// Which kind of [`Arg`](super::Arg) a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParameterKind {
    /// A number, a vector or a struct.
    Value,
    /// A `global` or `constant` pointer.
    Buffer,
    /// A `local` pointer.
    Local,
    /// An `image2d_t`.
    Image,
    /// A `sampler_t`.
    Sampler,
    /// Something that this crate cannot pass, such as an `image3d_t`.
    Other,
}

impl ParameterKind {
    pub(super) const ALL: [Self; 6] =
        [Self::Value, Self::Buffer, Self::Local, Self::Image, Self::Sampler, Self::Other];

    fn noun(self) -> &'static str {
        match self {
            Self::Value => "a number or a struct",
            Self::Buffer => "a buffer",
            Self::Local => "local memory",
            Self::Image => "an image",
            Self::Sampler => "a sampler",
            Self::Other => "an unsupported type",
        }
    }
}

/// A kernel's parameter as it was declared.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// Its type without qualifiers, such as `float4*`.
    pub type_name: String,
    /// What it takes.
    pub kind: ParameterKind,
    /// Whether it is `read_only`, `constant`, or a pointer to `const`.
    pub read_only: bool,
    /// Whether it points to `constant` memory, of which a device may have only 64 KiB.
    pub constant: bool,
}

impl Parameter {
    fn query(kernel: *mut c_void, index: u32) -> Option<Self> {
        let query = |name: u32| cl3::kernel::get_kernel_arg_data(kernel, index, name);
        let code = |name: u32| number(query(name)) as u32;
        let type_name = text(query(sys::CL_KERNEL_ARG_TYPE_NAME).ok()?);
        let space = code(sys::CL_KERNEL_ARG_ADDRESS_QUALIFIER);
        let access = code(sys::CL_KERNEL_ARG_ACCESS_QUALIFIER);
        let qualifiers = u64::from(code(sys::CL_KERNEL_ARG_TYPE_QUALIFIER));
        let has = |qualifier: u64| qualifiers & qualifier != 0;
        let opaque = !type_name.ends_with('*');
        let kind = match (type_name.as_str(), space) {
            ("sampler_t", _) => ParameterKind::Sampler,
            ("image2d_t", _) => ParameterKind::Image,
            ("queue_t", _) => ParameterKind::Other,
            (name, _) if opaque && name.starts_with("image") && name.ends_with("_t") => ParameterKind::Other,
            _ if has(sys::CL_KERNEL_ARG_TYPE_PIPE.into()) => ParameterKind::Other,
            (_, sys::CL_KERNEL_ARG_ADDRESS_LOCAL) => ParameterKind::Local,
            (_, sys::CL_KERNEL_ARG_ADDRESS_PRIVATE) => ParameterKind::Value,
            // Only an image has an access qualifier, so this is one behind a `typedef`.
            _ if opaque && access != sys::CL_KERNEL_ARG_ACCESS_NONE => ParameterKind::Image,
            _ => ParameterKind::Buffer,
        };
        Some(Self {
            // PoCL puts `_cl_` before a name that a built-in function has too.
            name: text(query(sys::CL_KERNEL_ARG_NAME).ok()?).trim_start_matches("_cl_").into(),
            read_only: access == sys::CL_KERNEL_ARG_ACCESS_READ_ONLY
                || space == sys::CL_KERNEL_ARG_ADDRESS_CONSTANT
                || has(sys::CL_KERNEL_ARG_TYPE_CONST.into()),
            constant: space == sys::CL_KERNEL_ARG_ADDRESS_CONSTANT,
            type_name,
            kind,
        })
    }
}

impl Kernel {
    /// Wraps a kernel of yours, and retains it. You keep your own reference.
    ///
    /// # Safety
    /// `raw` is a live `cl_kernel` of `context`, and no other thread sets its arguments. Unless it
    /// was built with `-cl-kernel-arg-info`, every launch gives it arguments of the right kinds.
    pub unsafe fn from_raw(context: &Context, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the handle, and the new reference is ours.
        unsafe {
            cl3::kernel::retain_kernel(raw).named("clRetainKernel")?;
            Ok(Self::own(context, raw))
        }
    }

    /// # Safety
    /// The caller gives up one reference to `raw`, a kernel of `context`.
    pub(super) unsafe fn own(context: &Context, raw: *mut c_void) -> Self {
        let query = |name: u32| cl3::kernel::get_kernel_data(raw, name);
        let group = |name: u32| cl3::kernel::get_kernel_work_group_data(raw, context.device().as_raw(), name);
        let required = words(group(sys::CL_KERNEL_COMPILE_WORK_GROUP_SIZE)).map(|side| side as u32);
        let arity = number(query(sys::CL_KERNEL_NUM_ARGS)) as u32;
        Self {
            // SAFETY: passed on to the caller.
            object: unsafe { Object::new(context, raw, cl3::kernel::release_kernel) },
            name: text(query(sys::CL_KERNEL_FUNCTION_NAME).unwrap_or_default()),
            arity: arity as usize,
            parameters: (0..arity).map(|index| Parameter::query(raw, index)).collect(),
            max_group: (number(group(sys::CL_KERNEL_WORK_GROUP_SIZE)) as u32).max(1),
            required_group: (required[0] > 0).then_some(required),
            not_sync: PhantomData,
        }
    }

    /// The function's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The parameters in order, if the driver describes them.
    pub fn parameters(&self) -> Option<&[Parameter]> {
        self.parameters.as_deref()
    }

    /// The work group that `reqd_work_group_size` demands, if the kernel has that attribute.
    pub fn required_group(&self) -> Option<[u32; 3]> {
        self.required_group
    }

    /// Halves the sides of `group` until the device can run this kernel in it. A device limits each
    /// side as well as their product.
    pub fn fit_group<const N: usize>(&self, mut group: [u32; N]) -> [u32; N] {
        for (side, most) in group.iter_mut().zip(self.object.context.device().info().max_group_sides) {
            while *side > most {
                *side /= 2;
            }
        }
        while group.iter().map(|&side| u128::from(side)).product::<u128>() > self.max_group.into() {
            if let Some(side) = group.iter_mut().rfind(|side| **side > 1) {
                *side /= 2;
            }
        }
        group
    }

    /// The `cl_kernel`, which lives as long as this wrapper.
    pub fn as_raw(&self) -> *mut c_void {
        self.object.raw()
    }

    /// Sets one argument, if it is of the declared kind and type.
    pub(super) fn set(&self, index: usize, argument: &Encoded) -> Result<()> {
        const NULL: &[u8] = &[0; size_of::<usize>()];
        let (kind, bytes, object): (ParameterKind, &[u8], Option<&Object>) = match *argument {
            Encoded::Value(bytes) | Encoded::Numbers(bytes, ..) => (ParameterKind::Value, bytes, None),
            Encoded::Buffer(None) => (ParameterKind::Buffer, NULL, None),
            Encoded::Buffer(Some(memory)) => {
                (ParameterKind::Buffer, memory.object.bytes(), Some(&memory.object))
            }
            Encoded::Image(memory) => (ParameterKind::Image, memory.object.bytes(), Some(&memory.object)),
            Encoded::Sampler(object) => (ParameterKind::Sampler, object.bytes(), Some(object)),
            Encoded::Local(_) => (ParameterKind::Local, &[], None),
        };
        let name = &self.name;
        let declared = self.parameters().map(|parameters| &parameters[index]);
        let wrong_type = || {
            let taken = declared.map_or(format!("another size as argument {index}"), |declared| {
                format!("`{} {}`", declared.type_name, declared.name)
            });
            Error::Invalid(format!("kernel `{name}` takes {taken}, but was given {}", argument.describe()))
        };
        if let Some(declared) = declared {
            // A `sampler_t` behind a `typedef` is described as a value.
            require!(
                declared.kind == kind
                    || (declared.kind, kind) == (ParameterKind::Value, ParameterKind::Sampler),
                "kernel `{name}` takes {} as `{} {}`, but was given {}",
                declared.kind.noun(),
                declared.type_name,
                declared.name,
                kind.noun()
            );
            if argument.misfits(&declared.type_name) {
                return Err(wrong_type());
            }
        }
        require!(
            object.is_none_or(|object| object.context.as_raw() == self.object.context.as_raw()),
            "argument {index} of kernel `{name}` belongs to another OpenCL context"
        );
        let (size, value): (usize, *const c_void) = match *argument {
            Encoded::Local(size) => (size, ptr::null()),
            _ => (bytes.len(), bytes.as_ptr().cast()),
        };
        require!(size > 0, "argument {index} of kernel `{name}` has no bytes");
        // SAFETY: the driver copies `size` bytes during the call, a handle among them is a live one
        // of the right kind, and `Kernel` is not `Sync`.
        match unsafe { cl3::kernel::set_kernel_arg(self.as_raw(), index as u32, size, value) } {
            Err(sys::CL_INVALID_ARG_SIZE) => Err(wrong_type()),
            other => other.named("clSetKernelArg"),
        }
    }
}
