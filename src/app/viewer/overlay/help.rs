//! The list of controls.

use egui::{Align2, RichText};

use super::style::{Pointer, card, faint, heading};

type Section = (&'static str, &'static [(&'static str, &'static str)]);

const COLUMNS: [[Section; 2]; 2] = [
    [
        (
            "Move",
            &[
                ("Wheel", "Zoom at the cursor"),
                ("Drag, arrows", "Pan"),
                ("Right button, Z", "Hold to zoom in"),
                ("Middle button, X", "Hold to zoom out"),
                ("[  ]", "Back, forward"),
                ("R", "Home"),
                ("T", "Fly the tour"),
            ],
        ),
        (
            "Keep",
            &[
                ("S", "Save the picture"),
                ("M, B", "Add, list bookmarks"),
                ("Ctrl+C, Ctrl+V", "Copy, paste the location"),
                ("Drop a file", "Open its location"),
            ],
        ),
    ],
    [
        (
            "Look",
            &[
                ("+  -", "Double, halve the iterations"),
                ("A", "Automatic iterations"),
                ("P", "Next palette"),
                ("L", "Slope shading"),
                ("O", "Orbit under the cursor"),
                ("F, I", "Fullscreen, hide the HUD"),
                ("Esc", "Quit"),
            ],
        ),
        (
            "Measure",
            &[
                ("Tab", "Next path"),
                ("G", "Plot frame times"),
                ("C", "Recompute every frame"),
                ("V", "Vsync"),
            ],
        ),
    ],
];

pub fn show(context: &egui::Context) {
    card(context, "help", Align2::CENTER_CENTER, Pointer::Taken, |ui| {
        egui::Grid::new("controls").spacing([16.0, 4.0]).show(ui, |ui| {
            for (left, right) in COLUMNS[0].iter().zip(&COLUMNS[1]) {
                for (title, _) in [left, right] {
                    ui.label(heading(*title));
                    ui.label("");
                }
                ui.end_row();
                for pair in left.1.iter().zip(right.1) {
                    for (keys, action) in [pair.0, pair.1] {
                        ui.label(RichText::new(*keys).monospace());
                        ui.label(faint(format!("{action}    ")));
                    }
                    ui.end_row();
                }
            }
        });
    });
}
