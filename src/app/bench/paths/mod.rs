//! The paths suite: the same frame through every path.

mod compute;
mod other_uses;
mod pictures;
mod timing;

use anyhow::Result;
use cardioid::gl::Format;
use cardioid::interop::Link;

use super::report::{Row, relate};
use super::subject::BadKernel;
use super::{Plan, Suite, Workload, copy_of};
use crate::process;

/// The middle size of each list is held out of the fit, to check it.
const SIZES: [[u32; 2]; 5] = [[1280, 720], [1920, 1080], [2560, 1440], [3840, 2160], [7680, 4320]];
const QUICK_SIZES: [[u32; 2]; 3] = [[640, 360], [1280, 720], [1920, 1080]];

/// One scene in one format at one size: a set of rows that are timed in turns.
#[derive(Clone, Copy)]
struct Case {
    scene: &'static str,
    format: Format,
    size: [u32; 2],
    /// Whether the advice is about this scene.
    is_main: bool,
}

fn cases(plan: &Plan) -> Vec<Case> {
    let has_own_sizes = !plan.sizes.is_empty();
    let sizes: &[[u32; 2]] = if has_own_sizes {
        &plan.sizes
    } else if plan.quick {
        &QUICK_SIZES
    } else {
        &SIZES
    };
    let one_size = if sizes.len() > 1 { &sizes[1..2] } else { sizes };
    let floor_sizes = if plan.quick && !has_own_sizes { &sizes[1..] } else { sizes };
    let main_scene = plan.workload.scene();
    let mut scenes = vec![(main_scene, sizes)];
    if matches!(plan.workload, Workload::Home) {
        scenes.push(("floor", floor_sizes));
        scenes.extend(["heavy", "vertices", "gl-to-cl"].map(|scene| (scene, one_size)));
    }

    let mut cases = Vec::new();
    for (index, &format) in plan.formats.iter().enumerate() {
        for &(scene, sizes) in &scenes {
            let is_main = scene == main_scene;
            // Only the first format is measured on every scene. The other scenes would show nothing new.
            if index == 0 || is_main || scene == "gl-to-cl" {
                cases.extend(sizes.iter().map(|&size| Case { scene, format, size, is_main }));
            }
        }
    }
    cases
}

pub fn run(plan: &Plan, link: &Result<Link>) -> Result<Vec<Row>> {
    let cases = cases(plan);
    let bar = process::progress_bar(cases.len() as u64);
    let mut rows = Vec::new();
    for case in bar.wrap_iter(cases.into_iter()) {
        bar.set_message(format!("{}, {}, {}x{}", case.scene, case.format, case.size[0], case.size[1]));
        let other_use = other_uses::SCENES.contains(&case.scene);
        let names = if other_use { other_uses::names(case) } else { pictures::names(case) };
        let measured = link.as_ref().map_err(copy_of).and_then(|link| {
            if other_use {
                other_uses::measure(link, case, plan.quick)
            } else {
                pictures::measure(link, case, plan)
            }
        });
        let mut group = match measured {
            Err(error) if error.is::<BadKernel>() => return Err(error),
            Err(error) => names.iter().map(|name| case.row(name, Err(copy_of(&error)))).collect(),
            Ok(group) => group,
        };
        relate(&mut group, &["interop", "readback-pbo"]);
        rows.extend(group);
    }
    Ok(rows)
}

impl Case {
    fn pixels(self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }

    fn row(self, name: &str, times: Result<Vec<f64>>) -> Row {
        let format = (self.scene != "vertices").then(|| self.format.name().into());
        Row { format, ..Row::new(Suite::Paths, name, self.scene, self.size, times) }
    }
}
