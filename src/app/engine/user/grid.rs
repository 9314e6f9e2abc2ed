//! The work items of a launch, and their groups.

use anyhow::{Context, Result, ensure};
use cardioid::cl;

use super::KernelFlags;
use super::tokens::Tokens;

/// A picture's size, and two sizes that are rounded up to whole work groups. With groups of 16x16, a picture of
/// 37x21 has 48x32 `covered`. The kernels are `told` 37x21 if they test for the edge, and otherwise 48x32.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub size: [u32; 2],
    /// The size that the kernels are told, which is also the length of their buffers' rows.
    pub told: [u32; 2],
    /// A picture with a pixel for every work item of every pass.
    pub covered: [u32; 2],
}

#[derive(Clone, Copy, Debug)]
pub struct LaunchGrid {
    /// Whether its work items lie in a single dimension.
    pub flat: bool,
    /// The length of that dimension, if it is not the number of pixels.
    pub items: Option<u32>,
    /// The work items for each pixel, in a third dimension.
    pub depth: u32,
    pub group: Option<[u32; 2]>,
    /// Whether the group is Cardioid's guess.
    guessed: bool,
}

impl LaunchGrid {
    pub fn new(kernel: &cl::Kernel, tokens: &Tokens, flags: &KernelFlags) -> Result<Self> {
        let (name, flat, wanted) = (kernel.name(), tokens.asks_only_for_dimension_zero(), flags.group);
        let group = match (kernel.required_group(), wanted) {
            (Some([x, y, z]), _) => {
                ensure!(z == 1, "`{name}` requires work groups of three dimensions, and a picture has two");
                ensure!(
                    wanted.is_none_or(|wanted| wanted == [x, y]),
                    "`{name}` requires work groups of {x}x{y}, so --work-group cannot set others"
                );
                Some([x, y])
            }
            (_, Some([x, y])) => {
                let group = if flat { [x * y, 1] } else { [x, y] };
                let [across, down] = kernel.fit_group(group);
                ensure!(
                    [across, down] == group,
                    "--work-group {x}x{y} is too large for this device: try {across}x{down}"
                );
                Some(group)
            }
            _ if tokens.uses_groups() => {
                let mut group = if flat { [256, 1] } else { [16, 16] };
                // The first array decides, since a kernel is often written for one size only.
                if let Some((array, fitting)) = tokens.first_local_array(flat) {
                    group = fitting.filter(|group| !group.contains(&0)).with_context(|| {
                        format!("cannot tell which work groups the local array `{array}` is for: give --work-group")
                    })?;
                }
                Some(kernel.fit_group(group))
            }
            _ => None,
        };
        let guessed = kernel.required_group().is_none() && wanted.is_none();
        Ok(Self { flat, items: flags.items.filter(|_| flat), depth: 1, group, guessed })
    }

    /// The work items for a picture of `size`: whole groups of them.
    pub fn work_items(&self, size: [u32; 2]) -> [u32; 2] {
        let exact = if self.flat { [self.items.unwrap_or(size[0] * size[1]), 1] } else { size };
        [0, 1].map(|axis| exact[axis].next_multiple_of(self.group.map_or(1, |group| group[axis])))
    }

    /// A picture with a pixel for every work item. With `--items`, work items are not pixels, so that is `size`.
    pub fn covered(&self, size: [u32; 2]) -> [u32; 2] {
        match (self.flat, self.items) {
            (false, _) => self.work_items(size),
            (true, None) => [size[0], self.work_items(size)[0].div_ceil(size[0])],
            (true, Some(_)) => size,
        }
    }

    pub fn describe(&self) -> String {
        let advice = if self.guessed { " (a guess, which --work-group overrides)" } else { "" };
        let groups = self.group.map_or(String::new(), |[x, y]| format!(" in groups of {x}x{y}{advice}"));
        let items = self.items.map_or(String::new(), |items| format!(" of {items} items"));
        let dimensions = if self.flat { 1 } else { self.depth.min(2) + 1 };
        format!("a {dimensions}-D grid{items}{groups}")
    }
}
