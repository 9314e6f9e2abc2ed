//! Vulkan as an allocator of memory that other APIs can import. It is loaded at run time, and never draws or
//! computes.

use std::ffi::CStr;
use std::rc::Rc;

use ash::vk;

use crate::gl::Format;
use crate::{Error, Result};

/// This system's extension for exporting memory, and its kind of handle.
const EXPORT: (&CStr, vk::ExternalMemoryHandleTypeFlags) = if cfg!(windows) {
    (ash::khr::external_memory_win32::NAME, vk::ExternalMemoryHandleTypeFlags::OPAQUE_WIN32)
} else {
    (ash::khr::external_memory_fd::NAME, vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD)
};

fn failed(call: &'static str) -> impl Fn(vk::Result) -> Error {
    move |code| Error::Sharing(format!("{call} returned {} ({code})", code.as_raw()))
}

struct Instance {
    api: ash::Instance,
    _library: ash::Entry,
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: its one device has been destroyed, and this is its only owner.
        unsafe { self.api.destroy_instance(None) };
    }
}

/// A Vulkan device.
pub(super) struct Gpu {
    device: ash::Device,
    physical: vk::PhysicalDevice,
    instance: Instance,
}

impl Gpu {
    /// Opens the GPU that has this UUID.
    pub fn open(uuid: [u8; 16]) -> Result<Rc<Self>> {
        // SAFETY: it is the system's Vulkan loader. Each call gets live handles, and structs that
        // outlive it.
        unsafe {
            let entry =
                ash::Entry::load().map_err(|_| Error::Sharing("no Vulkan library is installed".into()))?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
            let instance = entry
                .create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None);
            let api = instance.map_err(|code| Error::Sharing(format!("Vulkan did not start: {code}")))?;
            let instance = Instance { api, _library: entry };

            let has_uuid = |&physical: &vk::PhysicalDevice| {
                let mut identity = vk::PhysicalDeviceIDProperties::default();
                let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut identity);
                instance.api.get_physical_device_properties2(physical, &mut properties);
                identity.device_uuid == uuid
            };
            let all =
                instance.api.enumerate_physical_devices().map_err(failed("vkEnumeratePhysicalDevices"))?;
            let physical = all
                .into_iter()
                .find(has_uuid)
                .ok_or_else(|| Error::Sharing("this GPU has no Vulkan driver".into()))?;

            // A device must have a queue, although this one is never used.
            let (queues, extensions) =
                ([vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])], [EXPORT.0.as_ptr()]);
            let wanted = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions);
            let device =
                instance.api.create_device(physical, &wanted, None).map_err(failed("vkCreateDevice"))?;
            Ok(Rc::new(Self { device, physical, instance }))
        }
    }

    /// Every usage that an image of `format` can have. OpenGL lays an imported image out as if it had
    /// all of them and a mutable format: see issues 13 and 17 of `GL_EXT_external_objects`.
    fn usages_of(&self, format: vk::Format) -> vk::ImageUsageFlags {
        use vk::{FormatFeatureFlags as Feature, ImageUsageFlags as Usage};
        // SAFETY: the handle is live.
        let properties =
            unsafe { self.instance.api.get_physical_device_format_properties(self.physical, format) };
        let mut usages = Usage::STORAGE | Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        if properties.optimal_tiling_features.contains(Feature::COLOR_ATTACHMENT) {
            usages |= Usage::COLOR_ATTACHMENT | Usage::INPUT_ATTACHMENT;
        }
        usages
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: every allocation holds the GPU, so none is left.
        unsafe { self.device.destroy_device(None) };
    }
}

/// An image or a buffer, with exportable memory of its own. An image's `buffer` is null, and so is a
/// buffer's `image`.
pub(super) struct Allocation {
    gpu: Rc<Gpu>,
    image: vk::Image,
    buffer: vk::Buffer,
    memory: vk::DeviceMemory,
    pub size: u64,
}

impl Allocation {
    fn empty(gpu: &Rc<Gpu>) -> Self {
        Self {
            gpu: Rc::clone(gpu),
            image: vk::Image::null(),
            buffer: vk::Buffer::null(),
            memory: vk::DeviceMemory::null(),
            size: 0,
        }
    }

    pub fn image(gpu: &Rc<Gpu>, [width, height]: [u32; 2], format: Format) -> Result<Self> {
        let format = match format {
            Format::Rgba8 => vk::Format::R8G8B8A8_UNORM,
            Format::Rgba8Ui => vk::Format::R8G8B8A8_UINT,
            Format::Rgba16F => vk::Format::R16G16B16A16_SFLOAT,
            Format::Rgba32F => vk::Format::R32G32B32A32_SFLOAT,
            Format::R32F => vk::Format::R32_SFLOAT,
        };
        let mut external = vk::ExternalMemoryImageCreateInfo::default().handle_types(EXPORT.1);
        let wanted = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .tiling(vk::ImageTiling::OPTIMAL)
            .flags(vk::ImageCreateFlags::MUTABLE_FORMAT)
            .usage(gpu.usages_of(format))
            .push_next(&mut external);
        // SAFETY: the handles are live. Vulkan checks nothing, so the size is checked here.
        unsafe {
            let most =
                gpu.instance.api.get_physical_device_properties(gpu.physical).limits.max_image_dimension2_d;
            crate::error::require!(
                [width, height].iter().all(|side| (1..=most).contains(side)),
                "a texture cannot be {width}x{height}"
            );
            let mut allocation = Self::empty(gpu);
            allocation.image = gpu.device.create_image(&wanted, None).map_err(failed("vkCreateImage"))?;
            allocation.allocate(gpu.device.get_image_memory_requirements(allocation.image))?;
            gpu.device
                .bind_image_memory(allocation.image, allocation.memory, 0)
                .map_err(failed("vkBindImageMemory"))?;
            Ok(allocation)
        }
    }

    pub fn buffer(gpu: &Rc<Gpu>, size: usize) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        crate::error::require!((1..=i32::MAX as usize).contains(&size), "a buffer cannot have {size} bytes");
        let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(EXPORT.1);
        let usage = Usage::STORAGE_BUFFER | Usage::VERTEX_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        // Mesa's OpenGL wants a little room beyond the end.
        let wanted =
            vk::BufferCreateInfo::default().size(size as u64 + 256).usage(usage).push_next(&mut external);
        // SAFETY: the handles are live, and the size has been checked.
        unsafe {
            let mut allocation = Self::empty(gpu);
            allocation.buffer = gpu.device.create_buffer(&wanted, None).map_err(failed("vkCreateBuffer"))?;
            allocation.allocate(gpu.device.get_buffer_memory_requirements(allocation.buffer))?;
            gpu.device
                .bind_buffer_memory(allocation.buffer, allocation.memory, 0)
                .map_err(failed("vkBindBufferMemory"))?;
            Ok(allocation)
        }
    }

    fn allocate(&mut self, needs: vk::MemoryRequirements) -> Result<()> {
        // SAFETY: the handle is live.
        let kinds = unsafe { self.gpu.instance.api.get_physical_device_memory_properties(self.gpu.physical) };
        let suits = |&kind: &u32| {
            let flags = kinds.memory_types[kind as usize].property_flags;
            needs.memory_type_bits >> kind & 1 == 1 && flags.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL)
        };
        let kind = (0..kinds.memory_type_count)
            .find(suits)
            .ok_or_else(|| Error::Sharing("Vulkan has no memory that suits".into()))?;
        let mut export = vk::ExportMemoryAllocateInfo::default().handle_types(EXPORT.1);
        let mut dedicated = vk::MemoryDedicatedAllocateInfo::default().image(self.image).buffer(self.buffer);
        let wanted = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(kind)
            .push_next(&mut export)
            .push_next(&mut dedicated);
        // SAFETY: the handles are live, and the size and the kind are those that Vulkan asked for.
        self.memory =
            unsafe { self.gpu.device.allocate_memory(&wanted, None) }.map_err(failed("vkAllocateMemory"))?;
        self.size = needs.size;
        Ok(())
    }

    /// Gives `import` a new file descriptor for the memory. If `import` succeeds, the driver owns the
    /// descriptor.
    #[cfg(not(windows))]
    pub fn export<T>(&self, import: impl FnOnce(isize) -> Result<T>) -> Result<T> {
        use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
        let exporter = ash::khr::external_memory_fd::Device::new(&self.gpu.instance.api, &self.gpu.device);
        // SAFETY: the device has the extension, and the memory was allocated for export.
        let descriptor = unsafe {
            exporter
                .get_memory_fd(&vk::MemoryGetFdInfoKHR::default().memory(self.memory).handle_type(EXPORT.1))
        };
        // SAFETY: the descriptor is new, so nothing else owns it.
        let descriptor = unsafe { OwnedFd::from_raw_fd(descriptor.map_err(failed("vkGetMemoryFdKHR"))?) };
        let imported = import(descriptor.as_raw_fd() as isize)?;
        std::mem::forget(descriptor);
        Ok(imported)
    }

    /// Gives `import` a new handle for the memory, and then closes it. This has never been run.
    #[cfg(windows)]
    pub fn export<T>(&self, import: impl FnOnce(isize) -> Result<T>) -> Result<T> {
        use std::os::windows::io::{FromRawHandle, OwnedHandle};
        let exporter = ash::khr::external_memory_win32::Device::new(&self.gpu.instance.api, &self.gpu.device);
        let wanted = vk::MemoryGetWin32HandleInfoKHR::default().memory(self.memory).handle_type(EXPORT.1);
        // SAFETY: the device has the extension, the memory was allocated for export, and the new
        // handle is ours to close.
        unsafe {
            let handle =
                exporter.get_memory_win32_handle(&wanted).map_err(failed("vkGetMemoryWin32HandleKHR"))?;
            let _closes = OwnedHandle::from_raw_handle(handle as _);
            import(handle)
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: each handle is null or is owned here, and Vulkan has no work that uses it.
        unsafe {
            self.gpu.device.destroy_image(self.image, None);
            self.gpu.device.destroy_buffer(self.buffer, None);
            self.gpu.device.free_memory(self.memory, None);
        }
    }
}
