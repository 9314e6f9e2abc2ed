//! Reference orbits in several buffers, and on the disk.

use std::collections::HashSet;
use std::fs::File;
use std::path::PathBuf;
use std::time::SystemTime;

use super::*;
use crate::engine::cache::CACHE;
use crate::engine::device::DeviceEngine;
use crate::engine::{Channel, Engine, Request};
use crate::fractal::tables::LEAF;
use crate::fractal::{Place, Precision, Scene};
use crate::testing::{compiler, counts, native, numbers, on_device, scene};

const SIZE: [u32; 2] = [16, 9];

/// A view whose orbit has about π / `im` steps, and whose pixels have many different counts.
fn neck(im: &str) -> Scene {
    let mut scene = scene("-0.75", im, "3e10", 1_000_000, SIZE);
    scene.iteration.precision = Precision::Perturbation;
    scene
}

fn plan_of(scene: &Scene) -> OrbitPlan {
    OrbitPlan::new(&scene.formula, &scene.view.grid(), scene.limit())
}

#[test]
fn an_orbit_in_several_buffers_gives_the_same_counts() {
    let compiler = compiler();
    // The first is long enough to go up in several batches. The second is nearly all skipped.
    for scene in [neck("0.00001"), Place::named("abyss").unwrap().scene.at_size(SIZE)] {
        let request = OrbitRequest::new(plan_of(&scene), u32::MAX, Reuse::Never);
        let steps = request.make::<f32>(&AtomicBool::new(false), |_| Ok(())).unwrap().summary.end;
        for fp64 in [true, false] {
            let mut engine = DeviceEngine::new(&compiler, fp64).unwrap();
            let mut render = |buffer_bytes: usize| {
                engine.forget();
                engine.limit_buffers(buffer_bytes as u64);
                loop {
                    let status = engine.advance(&Request::new(&scene, Duration::from_millis(100))).unwrap();
                    if status.complete {
                        return (numbers(engine.read(Channel::Count).unwrap()), status);
                    }
                }
            };
            let (expected, status) = render(1 << 26);
            assert!(expected.iter().collect::<HashSet<_>>().len() > 4, "{expected:?}");
            let is_double = status.arithmetic.unwrap().name().contains("f64");
            let block = if is_double { size_of::<Block<f64>>() } else { size_of::<Block<f32>>() };
            let bytes = steps as usize / LEAF * block;
            // Two buffers, three and four.
            for percent in [70, 40, 27] {
                let (counts, status) = render(bytes * percent / 100);
                assert_eq!((&counts, status.cut_short), (&expected, None), "{percent}%, fp64 {fp64}");
            }
            assert!(render(bytes / 5).1.cut_short.is_some(), "there is no fifth buffer");
        }
    }
}

/// The files in the cache that hold an orbit of `plan`'s point.
fn files_of(plan: &OrbitPlan) -> Vec<PathBuf> {
    let start = format!("{} {} ", plan.point[0], plan.point[1]);
    let has_it = |path: &PathBuf| {
        let mut found = vec![0; start.len()];
        File::open(path).and_then(|mut file| std::io::Read::read_exact(&mut file, &mut found)).is_ok()
            && found == start.as_bytes()
    };
    let entries = CACHE.as_ref().unwrap().folder().join("orbits").read_dir().into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).filter(has_it).collect()
}

/// Makes an orbit, with `pause` after its first batch. Returns its blocks, and whether it was iterated.
fn make(plan: &OrbitPlan, most: u32, reuse: Reuse, mut pause: Duration) -> (Vec<u8>, bool) {
    let (request, mut bytes) = (OrbitRequest::new(plan.clone(), most, reuse), Vec::new());
    let sink = |blocks: Vec<Block<f64>>| {
        std::thread::sleep(std::mem::take(&mut pause));
        bytes.extend_from_slice(bytemuck::cast_slice(&blocks));
        Ok(())
    };
    let summary = request.make(&AtomicBool::new(false), sink).unwrap().summary;
    bytes.extend_from_slice(bytemuck::bytes_of(&summary));
    (bytes, request.steps.load(Ordering::Relaxed) > 0)
}

/// Has the orbit take long enough to be kept on any machine. Returns its file and its blocks.
fn keep(plan: &OrbitPlan) -> (PathBuf, Vec<u8>) {
    files_of(plan).into_iter().for_each(|path| std::fs::remove_file(path).unwrap());
    let (blocks, iterated) = make(plan, u32::MAX, Reuse::Same, store::WORTH_KEEPING * 11 / 10);
    let [path] = files_of(plan).try_into().unwrap();
    assert!(iterated);
    (path, blocks)
}

#[test]
fn an_orbit_from_the_disk_gives_the_same_picture() {
    let scene = neck("0.000021");
    let plan = plan_of(&scene);
    for mut exporter in [|| on_device(true), || on_device(false), native].map(|new| [new(), new()]) {
        files_of(&plan).into_iter().for_each(|path| std::fs::remove_file(path).unwrap());
        let computed = counts(&mut exporter[0], &scene);
        assert!(computed.iter().collect::<HashSet<_>>().len() > 4, "{computed:?}");
        let (path, blocks) = keep(&plan);
        assert!(make(&plan, u32::MAX, Reuse::Same, Duration::ZERO) == (blocks, false));

        // A file's date is that of its last use.
        let file = File::options().write(true).open(&path).unwrap();
        let earlier = SystemTime::now() - Duration::from_secs(60);
        file.set_modified(earlier).unwrap();
        assert_eq!(counts(&mut exporter[1], &scene), computed);
        assert!(file.metadata().unwrap().modified().unwrap() > earlier + Duration::from_secs(30));
        std::fs::remove_file(path).unwrap();
    }
}

#[test]
fn a_stored_orbit_serves_only_where_it_may() {
    let plan = plan_of(&neck("0.000022"));
    let (path, _) = keep(&plan);
    let is_iterated = |plan: &OrbitPlan, most, reuse| make(plan, most, reuse, Duration::ZERO).1;
    let other = OrbitPlan { log2_step: plan.log2_step + 1.0, ..plan.clone() };
    let point = plan.point.clone();
    assert!(!is_iterated(&other, u32::MAX, Reuse::Any(Arc::new(move |found| found.point == point))));
    assert!(is_iterated(&plan, u32::MAX, Reuse::Any(Arc::new(|_| false))));
    assert!(is_iterated(&plan, u32::MAX, Reuse::Never));
    assert!(is_iterated(&other, u32::MAX, Reuse::Same));
    assert!(is_iterated(&plan, 1000, Reuse::Same), "there is no room for it");
    std::fs::remove_file(path).unwrap();
}

#[test]
fn a_damaged_file_is_ignored() {
    let plan = plan_of(&neck("0.000023"));
    let (path, blocks) = keep(&plan);
    let good = std::fs::read(&path).unwrap();
    let (start, end) = (good.iter().position(|&byte| byte == b'\n').unwrap() + 1, good.len());
    let flipped = [0, start - 1, start, end / 2, end - 12, end - 8, end - 1].map(|at| {
        let mut bytes = good.clone();
        bytes[at] ^= 1;
        bytes
    });
    let truncated =
        [0, 5, start, start + 12, end / 2, end - 20, end - 1].map(|length| good[..length].to_vec());
    let spliced = [[&good[..start], &good[start + 20..]].concat(), [&good[..], &[0; 20]].concat()];
    for (index, bytes) in flipped.iter().chain(&truncated).chain(&spliced).enumerate() {
        std::fs::write(&path, bytes).unwrap();
        let (found, iterated) = make(&plan, u32::MAX, Reuse::Same, Duration::ZERO);
        assert!(iterated && found == blocks, "damage {index}");
    }
    std::fs::write(&path, good).unwrap();
    assert!(make(&plan, u32::MAX, Reuse::Same, Duration::ZERO) == (blocks, false));
    std::fs::remove_file(path).unwrap();
}
