//! Finding devices and what they can do.

use std::ffi::c_void;
use std::sync::{Arc, Mutex, PoisonError};

use cl3::ext as sys;

use super::handle::{number, text};
use crate::error::Named;
use crate::{Error, Result};

/// An OpenCL device.
#[derive(Clone, Debug)]
pub struct Device {
    id: usize,
    platform: usize,
    info: Arc<DeviceInfo>,
}

/// What a device says of itself.
#[derive(Debug)]
pub struct DeviceInfo {
    /// The device's name.
    pub name: String,
    /// Its platform's name.
    pub platform: String,
    /// The OpenCL version that it supports.
    pub version: String,
    /// The driver's version.
    pub driver: String,
    /// Extension names, separated by spaces.
    pub extensions: String,
    /// Whether it is the host's processor.
    pub is_cpu: bool,
    /// Whether it has double precision.
    pub has_fp64: bool,
    /// Cores or multiprocessors.
    pub compute_units: u32,
    /// Global memory in bytes.
    pub memory: u64,
    /// The largest work group.
    pub max_group: u32,
}

impl Device {
    /// Every device of every platform, GPUs first. Fails if there is none.
    pub fn all() -> Result<Vec<Self>> {
        // Some drivers initialise on the first query, and not safely from two threads.
        static FIRST_QUERY: Mutex<()> = Mutex::new(());
        let _one_at_a_time = FIRST_QUERY.lock().unwrap_or_else(PoisonError::into_inner);

        let mut devices = Vec::new();
        for platform in cl3::platform::get_platform_ids().named("clGetPlatformIDs")? {
            let ids = cl3::device::get_device_ids(platform, sys::CL_DEVICE_TYPE_ALL);
            devices.extend(ids.unwrap_or_default().into_iter().map(|id| Self::new(platform, id)));
        }
        if devices.is_empty() {
            return Err(Error::Cl { call: "clGetDeviceIDs", code: sys::CL_DEVICE_NOT_FOUND });
        }
        devices.sort_by_key(|device| device.info.is_cpu);
        Ok(devices)
    }

    fn new(platform: *mut c_void, id: *mut c_void) -> Self {
        let query = |name: u32| cl3::device::get_device_data(id, name);
        let string = |name: u32| text(query(name).unwrap_or_default());
        let platform_name = cl3::platform::get_platform_data(platform, sys::CL_PLATFORM_NAME);
        let info = DeviceInfo {
            name: string(sys::CL_DEVICE_NAME),
            platform: text(platform_name.unwrap_or_default()),
            version: string(sys::CL_DEVICE_VERSION),
            driver: string(sys::CL_DRIVER_VERSION),
            extensions: string(sys::CL_DEVICE_EXTENSIONS),
            is_cpu: number(query(sys::CL_DEVICE_TYPE)) & sys::CL_DEVICE_TYPE_GPU == 0,
            has_fp64: number(query(sys::CL_DEVICE_DOUBLE_FP_CONFIG)) != 0,
            compute_units: number(query(sys::CL_DEVICE_MAX_COMPUTE_UNITS)).max(1) as u32,
            memory: number(query(sys::CL_DEVICE_GLOBAL_MEM_SIZE)),
            max_group: number(query(sys::CL_DEVICE_MAX_WORK_GROUP_SIZE)).max(1) as u32,
        };
        Self { id: id as usize, platform: platform as usize, info: Arc::new(info) }
    }

    /// The device's name.
    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// Whether the driver lists an extension. For sharing, the list proves nothing either way: use
    /// [`probe`](crate::interop::probe).
    #[doc(hidden)]
    pub fn lists(&self, extension: &str) -> bool {
        self.info.extensions.split(' ').any(|name| name == extension)
    }

    #[doc(hidden)]
    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    /// Text that changes when the device or its driver does, for keying caches.
    pub(crate) fn fingerprint(&self) -> String {
        let DeviceInfo { name, platform, version, driver, .. } = &*self.info;
        let layers = std::env::var("OPENCL_LAYERS").unwrap_or_default();
        format!("{platform}|{name}|{version}|{driver}|{layers}")
    }

    pub(crate) fn raw(&self) -> *mut c_void {
        self.id as *mut c_void
    }

    pub(crate) fn raw_platform(&self) -> *mut c_void {
        self.platform as *mut c_void
    }
}
