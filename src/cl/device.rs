//! Finding devices and what they can do.

use std::cmp::Reverse;
use std::ffi::c_void;
use std::sync::{Arc, Mutex, PoisonError};

use cl3::ext as sys;

use super::handle::{number, text, words};
use crate::error::Named;
use crate::{Error, Result};

/// An OpenCL device.
#[derive(Clone, Debug)]
pub struct Device {
    id: usize,
    platform: usize,
    /// A GPU's arithmetic units times its clock, which is good for ranking only. A CPU has zero.
    pub(crate) strength: u64,
    info: Arc<DeviceInfo>,
}

/// What a device says of itself.
#[derive(Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The device's name.
    pub name: String,
    /// Its platform's name.
    pub platform: String,
    /// The OpenCL version that it supports, such as `OpenCL 3.0 CUDA`.
    pub version: String,
    /// The driver's version.
    pub driver: String,
    /// Extension names, separated by spaces.
    pub extensions: String,
    /// Whether it is anything but a GPU.
    pub is_cpu: bool,
    /// Whether it has double precision.
    pub has_fp64: bool,
    /// Whether it has images.
    pub has_images: bool,
    /// Cores or multiprocessors.
    pub compute_units: u32,
    /// Global memory in bytes.
    pub memory: u64,
    /// The largest buffer, in bytes.
    pub max_buffer: u64,
    /// A work group's local memory in bytes.
    pub local_memory: u64,
    /// The most work items in a group.
    pub max_group: u32,
    /// The most work items along each dimension of a group.
    pub max_group_sides: [u32; 3],
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Device {}

/// About how many arithmetic units a compute unit has, for the maker with the PCI number `vendor`.
fn lanes_in_a_unit(vendor: u64) -> u64 {
    const NVIDIA: u64 = 0x10de;
    const INTEL: u64 = 0x8086;
    match vendor {
        NVIDIA => 128,
        INTEL => 8,
        _ => 64,
    }
}

impl Device {
    /// Every device of every platform: GPUs from the strongest down, then CPUs, and last any that
    /// [fall short](Self::shortfall). Fails if there is none.
    pub fn all() -> Result<Vec<Self>> {
        // Some drivers initialise on the first query, and not safely from two threads.
        static FIRST_QUERY: Mutex<()> = Mutex::new(());
        let _one_at_a_time = FIRST_QUERY.lock().unwrap_or_else(PoisonError::into_inner);

        let mut devices = Vec::new();
        for platform in cl3::platform::get_platform_ids().named("clGetPlatformIDs")? {
            let ids = cl3::device::get_device_ids(platform, sys::CL_DEVICE_TYPE_ALL).unwrap_or_default();
            // SAFETY: the driver has just listed them, and its own devices are never freed.
            devices.extend(ids.into_iter().map(|id| unsafe { Self::from_raw(id) }));
        }
        if devices.is_empty() {
            return Err(Error::Cl { call: "clGetDeviceIDs", code: sys::CL_DEVICE_NOT_FOUND });
        }
        devices.sort_by_key(|device| {
            (device.shortfall().is_some(), Reverse(device.strength), !device.info.has_fp64)
        });
        Ok(devices)
    }

    /// Wraps a device of yours.
    ///
    /// # Safety
    /// `id` is a `cl_device_id` that outlives the result and all that is made from it.
    pub unsafe fn from_raw(id: *mut c_void) -> Self {
        let query = |name: u32| cl3::device::get_device_data(id, name);
        let string = |name: u32| text(query(name).unwrap_or_default());
        let [platform, ..] = words(query(sys::CL_DEVICE_PLATFORM));
        let platform_name = cl3::platform::get_platform_data(platform as *mut c_void, sys::CL_PLATFORM_NAME);
        let info = DeviceInfo {
            name: string(sys::CL_DEVICE_NAME),
            platform: text(platform_name.unwrap_or_default()),
            version: string(sys::CL_DEVICE_VERSION),
            driver: string(sys::CL_DRIVER_VERSION),
            extensions: string(sys::CL_DEVICE_EXTENSIONS),
            is_cpu: number(query(sys::CL_DEVICE_TYPE)) & sys::CL_DEVICE_TYPE_GPU == 0,
            has_fp64: number(query(sys::CL_DEVICE_DOUBLE_FP_CONFIG)) != 0,
            has_images: number(query(sys::CL_DEVICE_IMAGE_SUPPORT)) != 0,
            compute_units: number(query(sys::CL_DEVICE_MAX_COMPUTE_UNITS)).max(1) as u32,
            memory: number(query(sys::CL_DEVICE_GLOBAL_MEM_SIZE)),
            max_buffer: number(query(sys::CL_DEVICE_MAX_MEM_ALLOC_SIZE)),
            local_memory: number(query(sys::CL_DEVICE_LOCAL_MEM_SIZE)),
            max_group: number(query(sys::CL_DEVICE_MAX_WORK_GROUP_SIZE)).max(1) as u32,
            max_group_sides: words(query(sys::CL_DEVICE_MAX_WORK_ITEM_SIZES)).map(|side| side.max(1) as u32),
        };
        let lanes = u64::from(info.compute_units) * lanes_in_a_unit(number(query(sys::CL_DEVICE_VENDOR_ID)));
        let megahertz = number(query(sys::CL_DEVICE_MAX_CLOCK_FREQUENCY)).max(300);
        let strength = if info.is_cpu { 0 } else { lanes * megahertz };
        Self { id: id as usize, platform, strength, info: Arc::new(info) }
    }

    /// The device's name.
    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// What the device says of itself.
    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    /// Whether the driver lists an extension. For sharing, the list proves nothing either way: use
    /// a [`Trial`](crate::interop::Trial).
    pub fn lists(&self, extension: &str) -> bool {
        self.info.extensions.split(' ').any(|name| name == extension)
    }

    /// What the device lacks, if it is not OpenCL 1.2 with images, which this crate is written for.
    pub fn shortfall(&self) -> Option<String> {
        if self.predates_1_2() {
            return Some(format!("it has only {}, and OpenCL 1.2 is needed", self.info.version));
        }
        (!self.info.has_images).then(|| "it has no images".into())
    }

    pub(super) fn predates_1_2(&self) -> bool {
        matches!(self.info.version.split(' ').nth(1), Some("1.0" | "1.1"))
    }

    /// Text that changes when the device or its driver does, for the keys of a [`Cache`](crate::Cache).
    pub fn fingerprint(&self) -> String {
        let DeviceInfo { name, platform, version, driver, extensions, has_fp64, .. } = &*self.info;
        let layers = std::env::var("OPENCL_LAYERS").unwrap_or_default();
        // One driver may offer more or less, as rusticl does by `RUSTICL_FEATURES`.
        format!("{platform}|{name}|{version}|{driver}|{has_fp64}|{extensions}|{layers}")
    }

    /// The `cl_device_id`.
    pub fn as_raw(&self) -> *mut c_void {
        self.id as *mut c_void
    }

    pub(crate) fn raw_platform(&self) -> *mut c_void {
        self.platform as *mut c_void
    }

    /// The address of an extension's function. Loaders need not export these, so the platform is asked.
    pub(crate) fn function(&self, name: &std::ffi::CStr) -> Option<*mut c_void> {
        let runtime = cl3::load_library().as_ref().ok()?;
        let address = runtime.clGetExtensionFunctionAddressForPlatform(self.raw_platform(), name.as_ptr())?;
        (!address.is_null()).then_some(address)
    }
}
