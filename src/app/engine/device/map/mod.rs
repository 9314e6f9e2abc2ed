//! The moving picture, drawn from samples that belong to the plane and not to the screen.
//!
//! The problem: a deep picture takes far longer than a frame. If each new view began again, the slow
//! pixels would never be finished, and those are the ones that a zoom is heading for.
//!
//! The idea is a street map's. The plane is cut into square tiles of samples, on levels whose spacings
//! are powers of two. A tile stays where it is however the view moves, so work on it is never lost. It
//! can be computed before it comes into sight, and it is still there on the way back. Each frame does
//! three things:
//!
//! 1. `plan` ranks the tiles that are missing, for this view and for the ones that `sight` expects next.
//! 2. The sampler iterates the best of them, for as long as the frame allows. `trust` says when one is
//!    fit to show.
//! 3. `layers` picks the finest tiles that cover each place, and two kernels colour and filter them.
//!
//! The cost: each doubling of the zoom needs one new level. For every pixel to have a sample throughout, that
//! level needs four pictures' worth of samples. At 60 frames a doubling, that is a fifteenth of computing
//! every frame. A device with time to spare goes on to a finer level, which anti-aliases. A slow device stays
//! on coarser levels, and its picture is soft.

mod fade;
mod kernels;
mod layers;
mod plan;
mod sight;
mod tiles;
mod trust;
mod window;

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cardioid::cl;
use cardioid::interop::Target;

use super::launcher::{reserve, small_buffer};
use super::layout::{Frame, cell_bytes};
use super::memory::Room;
use super::palette::PaletteTable;
use super::sampler::{Launches, Slices, Task};
use super::still::StillKernels;
use super::uploaded::Uploaded;
use crate::fractal::{Arithmetic, Census, Formula, Grid, Iteration, Precision, Scene, View};
use fade::Fade;
pub use kernels::{MapKernels, Sheets};
pub use layers::{Layer, Layers, NO_TILE, Placement};
use plan::{Need, Spacings};
use sight::{Heading, Lattice, Sight};
use tiles::Tiles;

/// The seconds in which a new tile fades in.
const FADE_SECONDS: f64 = 0.15;
/// A zoom hurries the fade along: this many doublings of the zoom complete it by themselves.
const FADE_DOUBLINGS: f64 = 0.33;
/// Where nothing finer is left, a level is shown until its samples are 2^this pixels apart.
const MOST_MAGNIFIED: i32 = 14;
/// How many tiles one plan ranks. Few frames get through more.
const PLANNED: usize = 1500;
/// On a CPU, the estimated drawing time rises at once, but each frame keeps at least this share of it.
const SLOW_FRAME_MEMORY: f64 = 0.95;
/// An automatic limit rises as the view zooms in.
/// So during a zoom, tiles are iterated to this many times the limit.
const LIMIT_HEADROOM: f64 = 1.5;

/// The settings that every tile was iterated with. If one of them changes, all tiles are thrown away.
#[derive(PartialEq)]
struct Rules {
    formula: Formula,
    escape_radius: f64,
    precision: Precision,
    distance: bool,
}

/// The view of this frame, and what it needs.
struct Outlook {
    scene: Scene,
    grid: Grid,
    arithmetic: Arithmetic,
    /// The levels, finest first.
    lattices: Vec<Lattice>,
    /// This view, and the ones that are expected to follow it.
    sights: Vec<Sight>,
    spacings: Spacings,
}

pub struct Map {
    queue: cl::Queue,
    rules: Option<Rules>,
    tiles: Tiles,
    cells: cl::Buffer,
    heading: Heading,
    outlook: Option<Outlook>,
    sheets: Sheets,
    /// The indices of the tiles that were coloured last, until their roughness has been read from the device.
    measured: Vec<usize>,
    /// Whether any sample in sight has escaped, or been proved to be inside.
    is_any_decided: bool,
    /// The clock for fades, which advances by 1 while a tile fades in.
    fade_clock: f64,
    /// When the sheets were last coloured. `None` if they hold nothing to show.
    drawn_at: Option<Instant>,
    /// Whether every tile that this view needs has been iterated.
    pub is_finished: bool,
    /// Whether the view is finished and has stopped fading, so that the picture will not change again.
    pub is_settled: bool,
    /// Whether a tile in sight is fading in or out.
    pub is_fading: bool,
    /// About how many of the pixels have a sample of their own, from 0 to 1.
    pub share: f64,
    /// About how long it takes to draw a frame from the tiles.
    pub drawing_time: Duration,
    /// On a CPU, how long the last frame took to colour the tiles.
    colouring_time: Duration,
}

impl Map {
    pub fn new(queue: &cl::Queue) -> Result<Self> {
        Ok(Self {
            queue: queue.clone(),
            rules: None,
            tiles: Tiles::new(0, 1),
            cells: small_buffer(queue.context())?,
            heading: Heading::default(),
            outlook: None,
            sheets: Sheets::new(queue.context())?,
            measured: Vec::new(),
            is_any_decided: false,
            fade_clock: 0.0,
            drawn_at: None,
            is_finished: false,
            is_settled: false,
            is_fading: false,
            share: 0.0,
            drawing_time: Duration::ZERO,
            colouring_time: Duration::ZERO,
        })
    }

    fn is_on_cpu(&self) -> bool {
        self.queue.context().device().info().is_cpu
    }

    fn outlook(&self) -> Result<&Outlook> {
        self.outlook.as_ref().context("the map has no view yet")
    }

    /// Begins a frame of `scene`, with tiles of this `side`.
    pub fn aim(
        &mut self,
        scene: &Scene,
        grid: &Grid,
        arithmetic: Arithmetic,
        room: Room,
        side: u32,
        is_moving: bool,
    ) -> Result<()> {
        let is_same = self.outlook.as_ref().is_some_and(|outlook| outlook.scene == *scene);
        if is_same && self.is_settled {
            self.heading.follow(grid, false);
            return Ok(());
        }
        self.note_roughness()?;
        let Iteration { escape_radius, precision, .. } = scene.iteration;
        let rules =
            Rules { formula: scene.formula.clone(), escape_radius, precision, distance: arithmetic.distance };
        if self.rules.as_ref() != Some(&rules) || self.tiles.capacity < room.tiles {
            reserve(
                self.queue.context(),
                &mut self.cells,
                room.tiles * side.pow(2) as usize * cell_bytes(rules.distance),
            )?;
            self.sheets.make_room(self.queue.context(), room.texels)?;
            (self.rules, self.tiles, self.drawn_at) = (Some(rules), Tiles::new(room.tiles, side), None);
        }
        let doublings = self.heading.follow(grid, is_moving);
        self.fade_clock += (doublings / FADE_DOUBLINGS).min(1.0);

        // The coarsest level covers the picture with a few tiles.
        let longest = f64::from(grid.size[0].max(grid.size[1]));
        let spacings =
            Spacings { finest: room.finest, coarsest: (longest / f64::from(side)).max(2.0 * room.finest) };
        let sights = self.heading.forecast(grid);
        let least_scale = sights.iter().map(|sight| sight.scale).fold(1.0, f64::min);
        let finest = (grid.wide_step.log2() + (room.finest * least_scale).log2()).floor() as i32;
        let lattices = self.tiles.look(grid, finest..=grid.wide_step.exponent + MOST_MAGNIFIED);
        self.outlook = Some(Outlook {
            scene: scene.clone(),
            grid: grid.clone(),
            arithmetic,
            lattices,
            sights,
            spacings,
        });
        (self.is_finished, self.is_settled) = (false, false);
        Ok(())
    }

    fn note_roughness(&mut self) -> Result<()> {
        if !self.measured.is_empty() {
            for (index, roughness) in self.measured.drain(..).zip(self.sheets.roughness(&self.queue)?) {
                self.tiles.tiles[index].roughness.get_or_insert(roughness);
            }
        }
        Ok(())
    }

    /// Iterates the most useful tiles, until there are no more or the time is used.
    pub fn work(
        &mut self,
        launches: &mut Launches,
        slices: &mut Slices,
        reference: Option<&Uploaded>,
    ) -> Result<()> {
        let Some(outlook) = self.outlook.as_ref().filter(|_| !self.is_settled) else { return Ok(()) };
        let (limit, frame) = (outlook.scene.limit(), outlook.frame(self.heading.zooming > 1e-3, reference));
        let task = Task { frame: &frame, reference, cells: &self.cells, jitter: None };

        let (mut needs, mut has_more) = (Vec::new(), true);
        loop {
            if needs.is_empty() && has_more {
                needs = plan::plan(
                    &mut self.tiles,
                    &outlook.lattices,
                    &outlook.sights,
                    outlook.spacings,
                    limit,
                    self.fade_clock,
                    PLANNED,
                );
                has_more = needs.len() == PLANNED;
            }
            self.is_finished = needs.is_empty();
            if self.is_finished {
                return Ok(());
            }
            let Some(time) = slices.next() else { return Ok(()) };
            launches.begin(time);
            has_more &= fill_launch(launches, &mut needs, &mut self.tiles, &outlook.lattices);
            for index in launches.run(&task, &mut self.tiles.patches)? {
                let (tile, patch) = (&mut self.tiles.tiles[index], &self.tiles.patches[index]);
                self.is_any_decided |= patch.undecided < self.tiles.side.pow(2);
                // The tile's colours have changed, so its roughness must be measured again.
                tile.roughness = None;
                // Until some sample of this view is decided,
                // the typical work is that of an earlier place, and is no guide.
                let is_rest_inside =
                    self.is_any_decided && tile.precedent.vouches_for(patch, launches.typical_work());
                if patch.unfinished == 0 || is_rest_inside {
                    match self.drawn_at {
                        Some(_) => tile.fade.show(self.fade_clock),
                        // There is nothing on the screen to fade from.
                        None => tile.fade = Fade::OPAQUE,
                    }
                }
            }
            needs.retain(|need| {
                need.index.is_none_or(|index| !self.tiles.patches[index as usize].is_finished_for(limit))
            });
        }
    }

    /// Colours the tiles in sight, ready for [`Self::paint`].
    pub fn colour(&mut self, kernels: &MapKernels, palette: &PaletteTable) -> Result<()> {
        let Outlook { grid, lattices, spacings, .. } =
            self.outlook.as_ref().context("the map has no view yet")?;
        let start = Instant::now();
        let seconds = self.drawn_at.map_or(FADE_SECONDS, |at| at.elapsed().as_secs_f64());
        self.fade_clock += (seconds / FADE_SECONDS).clamp(0.02, 0.4);
        let layers = Layers::new(&mut self.tiles, lattices, grid, spacings.finest, self.fade_clock);
        (self.share, self.is_settled) = (layers.share, self.is_finished && !layers.is_fading);
        self.is_fading = layers.is_fading;
        self.drawn_at = (!layers.layers.is_empty()).then(Instant::now);
        let area = self.tiles.side.pow(2);
        self.measured = layers.placements.iter().map(|tile| (tile.cells / area) as usize).collect();
        self.is_any_decided = self.measured.iter().any(|&index| self.tiles.patches[index].undecided < area);
        if layers.layers.is_empty() {
            return Ok(());
        }
        self.sheets.lay_out(&self.queue, &layers)?;
        let ([a, b], [c, d]) = (grid.to_pixels([1.0, 0.0]), grid.to_pixels([0.0, 1.0]));
        kernels.colour(&self.sheets, &self.cells, [a, b, c, d].map(|part| part as f32), palette)?;
        // A GPU's kernels take only a small part of a frame, so there it is enough to time the host.
        if self.is_on_cpu() {
            self.queue.finish()?;
            self.colouring_time = start.elapsed();
        } else {
            self.drawing_time = start.elapsed();
        }
        Ok(())
    }

    /// Whether [`Self::paint`] has anything to show.
    pub fn is_coloured(&self) -> bool {
        self.drawn_at.is_some()
    }

    /// Starts the kernel that writes the picture, with a share of the `still` picture's pixels mixed in.
    pub fn paint(
        &mut self,
        kernels: &MapKernels,
        palette: &PaletteTable,
        still: Option<(&cl::Buffer, f32)>,
        target: Target,
    ) -> Result<()> {
        let start = Instant::now();
        let launch = kernels.compose(&self.sheets, self.outlook()?.grid.size, palette, still, target)?;
        if self.is_on_cpu() {
            launch.wait()?;
            // Drawing takes three times as long while a new level fades in,
            // so the estimate follows the slowest recent frames.
            let taken = self.colouring_time + start.elapsed();
            self.drawing_time = taken.max(self.drawing_time.mul_f64(SLOW_FRAME_MEMORY));
        }
        Ok(())
    }

    /// Counts how near to the limit the samples in sight escaped.
    /// Returns `None` until a level with enough samples is finished.
    pub fn census(&self, kernels: &StillKernels) -> Result<Option<Census>> {
        let Outlook { lattices, spacings, .. } = self.outlook()?;
        let spacing = (spacings.coarsest / 8.0).max(spacings.finest);
        let coarse_levels = lattices.iter().filter(|lattice| lattice.spacing >= spacing).take(3);
        for (rank, lattice) in coarse_levels.enumerate() {
            if let Some(census) = self.census_on(lattice, kernels)? {
                // A coarser level is finished much sooner, but has few samples. It is believed only if it
                // finds the limit far too low.
                return Ok((rank == 0 || census.is_far_too_low()).then_some(census));
            }
        }
        Ok(None)
    }

    /// The census of one level's tiles in sight, if they are all finished.
    fn census_on(&self, lattice: &Lattice, kernels: &StillKernels) -> Result<Option<Census>> {
        let Outlook { scene, grid, .. } = self.outlook()?;
        let (sight, limit, side) = (Sight::present(grid), scene.limit(), self.tiles.side);
        let indices = self.tiles.within(lattice, sight.bounds(lattice));
        let (mut rows, mut undecided) = (Vec::new(), 0);
        for (_, index) in indices.keys().zip(&indices.items).filter(|(key, _)| sight.needs(lattice, *key)) {
            let Some(index) =
                index.filter(|&index| self.tiles.patches[index as usize].is_finished_for(limit))
            else {
                return Ok(None);
            };
            undecided += u64::from(self.tiles.patches[index as usize].undecided);
            rows.extend((0..side).map(|row| [(index * side + row) * side, side]));
        }
        Ok(Some(Census { undecided, ..kernels.census(&rows, &self.cells, limit)? }))
    }
}

impl Outlook {
    /// The kernels' argument for tiles, whose rows run along the real axis whichever way the view is turned.
    fn frame(&self, is_zooming_in: bool, reference: Option<&Uploaded>) -> Frame {
        let limit = self.scene.limit();
        let ahead = (LIMIT_HEADROOM * f64::from(limit)).min(Iteration::MAX_LIMIT.into()) as u32;
        let served = reference.map_or(u32::MAX, |orbit| orbit.cut_short.unwrap_or(orbit.plan.limit));
        let limit = if is_zooming_in { ahead.min(served).max(limit) } else { limit };
        let scene = Scene {
            formula: self.scene.formula.clone(),
            view: View { rotation: 0.0, flipped: true, ..self.scene.view.clone() },
            iteration: Iteration { limit: Some(limit), ..self.scene.iteration },
            colouring: self.scene.colouring.clone(),
        };
        Frame::new(&scene, self.arithmetic, reference)
    }
}

/// Fills the launch from the start of `needs`, making tiles for those that have none yet. If there is no room
/// for another tile, it drops all the needs without one, and returns false.
fn fill_launch(
    launches: &mut Launches,
    needs: &mut Vec<Need>,
    tiles: &mut Tiles,
    lattices: &[Lattice],
) -> bool {
    let (mut has_slots, mut has_room) = (true, true);
    for need in needs.iter_mut() {
        if launches.is_full() {
            break;
        }
        let lattice = &lattices[usize::from(need.level)];
        if need.index.is_none() && has_slots && has_room {
            need.index = tiles.add(lattice, need.key).map(|index| index as u32);
            has_room = need.index.is_some();
        }
        let Some(index) = need.index else { continue };
        let patch = &mut tiles.patches[index as usize];
        if has_slots || launches.has_slot(patch) {
            has_slots &= launches.add(index as usize, patch, lattice.square(need.key, index));
        }
    }
    if !has_room {
        needs.retain(|need| need.index.is_some());
    }
    has_room
}
