//! Which tiles to work on first.
//!
//! A tile is worth the error that it would take out of the picture, summed over the frames that will
//! show it, and set against what it costs. For example, one whose samples are 4 pixels apart covers 16
//! times the area of one whose samples are 1 apart. One in a flat area mends nothing. One at the point
//! that a zoom is heading for stays in sight for long.

use super::sight::{Lattice, Sight};
use super::tiles::Tiles;
use super::trust::Precedent;
use super::window::{Key, Window};

/// The roughness that a flat tile counts as having, since its few measured spots can miss a filament.
const LEAST_ROUGHNESS: f32 = 10.0;
/// The roughness that a pixel counts as having if it is black only because the limit was lower.
const WRONGLY_BLACK: f32 = 4000.0;

/// A tile that needs work.
pub struct Need {
    worth: f32,
    /// Which of the lattices it is on, and where.
    pub level: u8,
    pub key: Key,
    /// The tile, once there is one.
    pub index: Option<u32>,
}

/// What a tile is expected to be like, from the nearest coarser one that is known.
#[derive(Clone, Copy)]
struct Guess {
    roughness: f32,
    /// The work for each sample.
    cost: f32,
    precedent: Precedent,
}

const NO_GUESS: Guess = Guess { roughness: 1000.0, cost: 100.0, precedent: Precedent::NONE };

/// The range of spacings, in pixels, at which a view has a use for a level.
#[derive(Clone, Copy)]
pub struct Spacings {
    pub finest: f64,
    pub coarsest: f64,
}

/// The `most` useful tiles that `sights` need and that are not finished for `limit`, the best first.
/// Those that would mislead until then start to fade out. `lattices` are finest first.
pub fn plan(
    tiles: &mut Tiles,
    lattices: &[Lattice],
    (sights, spacings): (&[Sight], Spacings),
    (limit, fade_clock): (u32, f64),
    most: usize,
) -> Vec<Need> {
    let mut needs = Vec::new();
    let mut coarser: Option<(Lattice, Window<Guess>)> = None;
    for (level, lattice) in lattices.iter().enumerate().rev() {
        let Some(gains) = gains_on(lattice, sights, spacings) else { continue };
        let (indices, mut guesses) =
            (tiles.within(lattice, gains.bounds()), Window::new(gains.bounds(), NO_GUESS));
        let parents = coarser.as_ref().map(|(above, guesses)| (lattice.shift_to(above), guesses));
        for (at, key) in gains.keys().enumerate() {
            let parent = parents.and_then(|(shift, guesses)| {
                guesses.get([(key[0] - shift[0]) >> 1, (key[1] - shift[1]) >> 1])
            });
            let (guess, gain, index) =
                (parent.copied().unwrap_or(NO_GUESS), gains.items[at], indices.items[at]);
            if let Some(index) = index {
                judge(tiles, index as usize, guess.precedent, limit, fade_clock);
            }
            guesses.items[at] = index.map_or(guess, |index| known(tiles, index as usize, guess));
            if gain == 0.0 {
                continue;
            }
            if let Some(index) = index {
                tiles.touch(index as usize, 0.0);
            }
            if let Some(error) = error_left(tiles, index, guess, limit) {
                // Slow places are put off less than their cost alone would say: they are where people look.
                needs.push(Need { worth: gain * error / guess.cost.sqrt(), level: level as u8, key, index });
            }
        }
        coarser = Some((*lattice, guesses));
    }
    let best_first = |a: &Need, b: &Need| b.worth.total_cmp(&a.worth);
    if needs.len() > most {
        needs.select_nth_unstable_by(most, best_first);
        needs.truncate(most);
    }
    needs.sort_unstable_by(best_first);
    needs
}

/// How much each tile of a level could mend, for each unit of error, unless no sight has a use for the level.
fn gains_on(lattice: &Lattice, sights: &[Sight], spacings: Spacings) -> Option<Window<f32>> {
    let has_use =
        |sight: &&Sight| (spacings.finest..spacings.coarsest).contains(&(lattice.spacing / sight.scale));
    let joined = |[first, last]: [Key; 2], [other_first, other_last]: [Key; 2]| {
        [
            [0, 1].map(|axis| first[axis].min(other_first[axis])),
            [0, 1].map(|axis| last[axis].max(other_last[axis])),
        ]
    };
    let bounds = sights.iter().filter(has_use).map(|sight| sight.bounds(lattice)).reduce(joined)?;

    let mut gains = Window::new(bounds, 0.0);
    for sight in sights.iter().filter(has_use) {
        // A sample covers this many pixels. As samples get about as fine as pixels, more of them only
        // average out noise, and gain less and less.
        let area = (lattice.spacing / sight.scale).powi(2);
        let (gain, [first, last]) =
            ((sight.weight * area * area / (area + 4.0)) as f32, sight.bounds(lattice));
        for y in first[1]..=last[1] {
            for (x, total) in (first[0]..=last[0]).zip(gains.row_from([first[0], y])) {
                if sight.needs(lattice, [x, y]) {
                    *total += gain;
                }
            }
        }
    }
    Some(gains)
}

/// Gives a tile its `precedent`, and hides it if that speaks against it.
fn judge(tiles: &mut Tiles, index: usize, precedent: Precedent, limit: u32, fade_clock: f64) {
    let (tile, patch) = (&mut tiles.tiles[index], &tiles.patches[index]);
    tile.precedent = precedent;
    if !patch.is_finished_for(limit) && precedent.discredits(patch, tiles.side.pow(2)) {
        tile.fade.hide(fade_clock);
    }
}

/// `guess`, with what is known of the tile itself.
fn known(tiles: &Tiles, index: usize, guess: Guess) -> Guess {
    let (tile, patch) = (&tiles.tiles[index], &tiles.patches[index]);
    if !tile.fade.is_shown() {
        return guess;
    }
    Guess {
        roughness: tile.roughness.unwrap_or(guess.roughness),
        cost: patch.cost + NO_GUESS.cost,
        precedent: guess.precedent.or_from(patch),
    }
}

/// The error that finishing a tile would take out of its pixels, unless it is finished.
fn error_left(tiles: &Tiles, index: Option<u32>, guess: Guess, limit: u32) -> Option<f32> {
    let error = guess.roughness + LEAST_ROUGHNESS;
    let Some(index) = index else { return Some(error) };
    let patch = &tiles.patches[index as usize];
    if patch.is_finished_for(limit) {
        return None;
    }
    if !tiles.tiles[index as usize].fade.is_shown() {
        // The few slow samples that hold it back cost little beside what has been spent.
        return Some(4.0 * error);
    }
    // The longer a sample has lasted, the likelier it is to be inside the set, as it is shown.
    let doubtful = match patch.unfinished {
        0 => patch.undecided as f32 * (1.0 - patch.limit as f32 / limit as f32),
        unfinished => unfinished as f32 * (guess.cost / patch.spent as f32).min(1.0),
    };
    Some(WRONGLY_BLACK * doubtful / tiles.side.pow(2) as f32)
}
