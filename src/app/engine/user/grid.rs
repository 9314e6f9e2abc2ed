//! The work items of a launch, and their groups.

use anyhow::{Context, Result, ensure};
use cardioid::cl;

use super::Text;

#[derive(Clone, Copy, Debug)]
pub struct LaunchGrid {
    /// Whether it takes one work item a pixel in a single dimension.
    pub flat: bool,
    pub group: Option<[u32; 2]>,
    /// Whether the group is Cardioid's guess.
    guessed: bool,
    /// Whether the kernel can be told the true size when the grid is larger than the picture.
    pub keeps_in_bounds: bool,
}

impl LaunchGrid {
    /// `wanted` is the group that the user has asked for.
    pub fn new(kernel: &cl::Kernel, text: &Text, wanted: Option<[u32; 2]>) -> Result<Self> {
        let (name, flat) = (kernel.name(), text.asks_only_for_dimension_zero());
        let shown = |[x, y]: [u32; 2]| format!("{x}x{y}");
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
                let fitted = kernel.fit_group(group);
                ensure!(
                    fitted == group,
                    "--work-group {x}x{y} is too large for this device: try {}",
                    shown(fitted)
                );
                Some(group)
            }
            _ if ["get_local_id", "get_local_size", "local", "__local"].iter().any(|word| text.has(word)) => {
                let mut group = if flat { [256, 1] } else { [16, 16] };
                // The first array decides, since a kernel is often written for one size only.
                if let Some((array, fitting)) = text.local_arrays(flat).next() {
                    group = fitting.filter(|group| !group.contains(&0)).with_context(|| {
                        format!("cannot tell which work groups the local array `{array}` is for: give --work-group")
                    })?;
                }
                Some(kernel.fit_group(group))
            }
            _ => None,
        };
        let guessed = kernel.required_group().is_none() && wanted.is_none();
        Ok(Self { flat, group, guessed, keeps_in_bounds: false })
    }

    /// The work items for a picture of `size`: whole groups of them.
    pub fn items(&self, size: [u32; 2]) -> [u32; 2] {
        let exact = if self.flat { [size[0] * size[1], 1] } else { size };
        [0, 1].map(|axis| exact[axis].next_multiple_of(self.group.map_or(1, |group| group[axis])))
    }

    /// A picture with a pixel for every work item.
    pub fn covered(&self, size: [u32; 2]) -> [u32; 2] {
        let items = self.items(size);
        if self.flat { [size[0], items[0].div_ceil(size[0])] } else { items }
    }

    /// The size that the kernel is told, which is also the length of its buffers' rows.
    pub fn told(&self, size: [u32; 2]) -> [u32; 2] {
        if self.keeps_in_bounds || self.flat { size } else { self.covered(size) }
    }

    pub fn describe(&self) -> String {
        let advice = if self.guessed { " (a guess, which --work-group overrides)" } else { "" };
        let groups = self.group.map_or(String::new(), |[x, y]| format!(" in groups of {x}x{y}{advice}"));
        format!("a {}-D grid{groups}", if self.flat { 1 } else { 2 })
    }
}
