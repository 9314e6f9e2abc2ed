//! Which tiles to work on first.
//!
//! A tile's worth is the error that it would remove from the picture, summed over the frames that will show
//! it, and weighed against its cost. For example:
//!
//! - A tile whose samples are 4 pixels apart covers 16 times the area of one whose samples are 1 apart.
//! - A tile in a flat area removes no error, because the coarser tile there is already right.
//! - A tile at the point that a zoom is heading for stays in sight for many frames.

use super::sight::{Lattice, Sight};
use super::tiles::Tiles;
use super::trust::Precedent;
use super::window::{Key, Window};

/// This is added to every tile's roughness, because the few spots that are measured can miss a filament.
const LEAST_ROUGHNESS: f32 = 10.0;
/// The roughness that a sample counts as if it is black only because its limit was too low.
const WRONGLY_BLACK: f32 = 4000.0;

/// A tile that needs work.
pub struct Need {
    worth: f32,
    /// The index of the tile's level among the lattices.
    pub level: u8,
    pub key: Key,
    /// The tile's index, once it has been made.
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

/// A view needs the levels whose samples are between these distances apart, in pixels.
#[derive(Clone, Copy)]
pub struct Spacings {
    pub finest: f64,
    pub coarsest: f64,
}

/// Lists the tiles that `sights` need and that are not finished for `limit`: the best first, and at most
/// `most`. On the way, it starts to fade out any tile that `trust` finds wrongly black. `lattices` are finest
/// first.
pub fn plan(
    tiles: &mut Tiles,
    lattices: &[Lattice],
    sights: &[Sight],
    spacings: Spacings,
    limit: u32,
    fade_clock: f64,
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
                // Only the root of the cost counts, because the slow places are the ones that people look at.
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

/// For each tile of a level, how much it matters to the `sights`. Multiplied by the tile's error, that is
/// what finishing it gains. Returns `None` if no sight needs the level.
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
        // A sample covers `area` pixels, and the gain grows with that. Once samples are about as fine as
        // pixels, more of them only average out noise, so the gain falls off faster.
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

/// Gives a tile its `precedent`, and hides the tile if that precedent says it is wrongly black.
fn judge(tiles: &mut Tiles, index: usize, precedent: Precedent, limit: u32, fade_clock: f64) {
    let (tile, patch) = (&mut tiles.tiles[index], &tiles.patches[index]);
    tile.precedent = precedent;
    if !patch.is_finished_for(limit) && precedent.discredits(patch, tiles.side.pow(2)) {
        tile.fade.hide(fade_clock);
    }
}

/// Improves `guess` with what is known of the tile itself.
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

/// The error that finishing a tile would remove from its pixels, or `None` if it is finished.
fn error_left(tiles: &Tiles, index: Option<u32>, guess: Guess, limit: u32) -> Option<f32> {
    let error = guess.roughness + LEAST_ROUGHNESS;
    let Some(index) = index else { return Some(error) };
    let patch = &tiles.patches[index as usize];
    if patch.is_finished_for(limit) {
        return None;
    }
    if !tiles.tiles[index as usize].fade.is_shown() {
        // The tile is begun but cannot be shown yet. It is favoured, since most of its cost has been paid.
        return Some(4.0 * error);
    }
    // The tile is shown, with its undecided samples black.
    // The longer they have lasted, the likelier that is right.
    let doubtful = match patch.unfinished {
        0 => patch.undecided as f32 * (1.0 - patch.limit as f32 / limit as f32),
        unfinished => unfinished as f32 * (guess.cost / patch.spent as f32).min(1.0),
    };
    Some(WRONGLY_BLACK * doubtful / tiles.side.pow(2) as f32)
}
