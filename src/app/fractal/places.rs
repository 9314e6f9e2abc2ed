//! Views that come with the program.

use super::{Colouring, Decimal, Formula, Iteration, Method, Palette, Scene, View};
use crate::names::Named;

const SIZE: [u32; 2] = [1280, 720];

/// A named scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// Its name, in lower case with hyphens.
    pub name: String,
    /// Its view and its iteration limit, at 1280x720.
    pub scene: Scene,
}

impl Place {
    /// The built-in places: the Mandelbrot set's, shallowest first, and then those of other formulas.
    pub fn all() -> Vec<Self> {
        let parse = |line: &str| {
            let words: Vec<&str> = line.split_whitespace().collect();
            let [name, zoom, iterations, re, im, ref formula @ ..] = words[..] else { return None };
            let centre = [re.parse().ok()?, im.parse().ok()?];
            let mut scene = Scene::new(View::new(centre, zoom.parse().ok()?, SIZE));
            scene.iteration.limit = iterations.parse().ok();
            if let [power, seed @ ..] = formula {
                scene.formula.power = power.parse().ok()?;
                if let [re, im] = seed {
                    scene.formula.julia = Some([re.parse().ok()?, im.parse().ok()?]);
                }
            }
            Some(Self { name: name.into(), scene })
        };
        include_str!("places.txt").lines().filter(|line| !line.starts_with('#')).filter_map(parse).collect()
    }

    /// Where the tour goes.
    pub fn tour() -> Self {
        Self::named("embroidery").unwrap_or_else(|| Self { name: "home".into(), scene: Scene::home(SIZE) })
    }

    /// Where a tour of `formula` goes.
    pub fn tour_of(formula: &Formula) -> Scene {
        if *formula == Formula::default() {
            return Self::tour().scene;
        }
        Scene {
            formula: formula.clone(),
            ..Scene::new(View::new(formula.point_on_edge(), Decimal::new(1, 9), SIZE))
        }
    }

    /// The built-in place called `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().into_iter().find(|place| place.name == name)
    }
}

/// The picture of a classic tutorial.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preset {
    Hd,
    Explorer,
    Glow,
    Square,
    Classic,
}

impl Named for Preset {
    const CHOICES: &[(Self, &str, &str)] = &[
        (Self::Hd, "hd", "1920x1080, home, polynomial palette"),
        (Self::Explorer, "explorer", "1280x720, home, sine palette"),
        (Self::Glow, "glow", "1920x1080, centre -0.7, 2.2 high, cosine palette"),
        (Self::Square, "square", "4096x4096 over [-2,2]^2, 32 iterations, grey"),
        (Self::Classic, "classic", "640x640 over [-2.25,0.75] x [-1.5,1.5], 64 iterations, steps palette"),
    ];
}

impl Preset {
    /// The scene, which has an escape radius of 2.
    pub fn scene(self) -> Scene {
        // The centre in hundredths and the height in hundred-thousandths.
        let (size, centre, height, iterations, palette) = match self {
            Self::Hd => ([1920, 1080], -75, 196_875, 1000, Palette::Polynomial),
            Self::Explorer => ([1280, 720], -75, 196_875, 1000, Palette::Sine),
            Self::Glow => ([1920, 1080], -70, 220_000, 1000, Palette::Cosine),
            Self::Square => ([4096, 4096], 0, 400_000, 32, Palette::Grey),
            Self::Classic => ([640, 640], -75, 300_000, 64, Palette::Steps),
        };
        let zoom = Decimal::from(4).divide(&Decimal::new(height, -5), 16);
        Scene {
            view: View::new([Decimal::new(centre, -2), Decimal::default()], zoom, size),
            formula: Formula::default(),
            iteration: Iteration { escape_radius: 2.0, ..Iteration::up_to(iterations) },
            colouring: Colouring { method: Method::Classic, palette, ..Colouring::default() },
        }
    }
}
