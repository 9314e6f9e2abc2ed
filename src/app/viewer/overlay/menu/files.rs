//! The tab that saves a picture or a video into a folder, and opens what is in it.

use std::path::{Path, PathBuf};

use egui::{Button, TextEdit, Ui};

use super::{ViewerState, section};
use crate::files::extension;
use crate::fractal::{Colouring, Flight, View};
use crate::viewer::action::Action;
use crate::viewer::overlay::style::{faint, number_field};
use crate::viewer::saving::{RenderRequest, VideoRequest};

/// The extensions of the files that the listing shows.
const OPENS: [&str; 8] = ["png", "jpg", "jpeg", "kfr", "toml", "txt", "map", "kfp"];

/// A name in a folder. Folders sort first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Item {
    is_file: bool,
    name: String,
    path: PathBuf,
}

pub struct Files {
    request: RenderRequest,
    shows_video_form: bool,
    video_size: [u32; 2],
    /// The video's length. Until the user sets it, it follows the depth.
    seconds: Option<f64>,
    ending: &'static str,
    /// The contents of the request's folder, once they have been read.
    listing: Option<std::io::Result<Vec<Item>>>,
}

impl Default for Files {
    fn default() -> Self {
        let folder = std::env::current_dir().ok().or_else(dirs::home_dir).unwrap_or_default();
        Self {
            request: RenderRequest { folder, name: "cardioid".into(), size: [3840, 2160], samples: 4 },
            shows_video_form: false,
            video_size: [1920, 1080],
            seconds: None,
            ending: ".mp4",
            listing: None,
        }
    }
}

fn list(folder: &Path) -> std::io::Result<Vec<Item>> {
    let item = |entry: std::fs::DirEntry| Item {
        is_file: !entry.path().is_dir(),
        name: entry.file_name().to_string_lossy().into(),
        path: entry.path(),
    };
    let mut items: Vec<Item> = folder.read_dir()?.flatten().map(item).collect();
    let opens = |item: &Item| item.path.is_file() && OPENS.contains(&extension(&item.path).as_str());
    items.retain(|item| !item.name.starts_with('.') && (!item.is_file || opens(item)));
    items.sort();
    Ok(items)
}

impl Files {
    pub fn folder(&self) -> &Path {
        &self.request.folder
    }

    pub fn reload(&mut self) {
        self.listing = None;
    }

    pub fn show(&mut self, ui: &mut Ui, viewer: &mut ViewerState) {
        section(ui, "Save a picture");
        if viewer.picture.is_of_a_kernel() {
            viewer.button(ui, "Save what is shown", Action::SavePicture);
        } else {
            self.picture_form(ui, viewer);
            if ui
                .add(Button::new("Make a video of the flight here…").selected(self.shows_video_form))
                .clicked()
            {
                self.shows_video_form = !self.shows_video_form;
            }
            if self.shows_video_form {
                self.video_form(ui, viewer);
            }
        }
        section(ui, "Folder");
        ui.label(faint(self.request.folder.display().to_string()));
        let mut entered = None;
        ui.horizontal(|ui| {
            let places =
                [("Up", self.request.folder.parent().map(Path::to_owned)), ("Home", dirs::home_dir())];
            for (label, folder) in places {
                if folder.is_some() && ui.button(label).clicked() {
                    entered = folder;
                }
            }
        });
        match self.listing.get_or_insert_with(|| list(&self.request.folder)) {
            Ok(items) => {
                ui.label(faint("Click a picture, a location or a palette to open it.").size(13.0));
                let area = egui::ScrollArea::vertical().id_salt("listing").auto_shrink([false, true]);
                area.max_height(300.0).show_rows(ui, 22.0, items.len(), |ui, rows| {
                    for item in &items[rows] {
                        if let Some(folder) = row(ui, item, viewer) {
                            entered = Some(folder);
                        }
                    }
                });
            }
            Err(error) => drop(ui.label(format!("The folder cannot be read: {error}"))),
        }
        if let Some(folder) = entered {
            self.request.folder = folder;
            self.reload();
        }
    }

    fn video_form(&mut self, ui: &mut Ui, viewer: &mut ViewerState) {
        let sizes =
            [("360p", [640, 360]), ("720p", [1280, 720]), ("1080p", [1920, 1080]), ("4K", [3840, 2160])];
        choose(ui, &mut self.video_size, &sizes);
        choose(ui, &mut self.ending, &[("MP4", ".mp4"), ("GIF", ".gif"), ("Folder of PNGs", "/")]);
        let mut seconds =
            self.seconds.unwrap_or_else(|| Flight::to(viewer.scene.clone()).tour_seconds(None).round());
        ui.horizontal(|ui| {
            if ui.add(number_field(&mut seconds).range(1.0..=3600.0).fixed_decimals(0).suffix(" s")).changed()
            {
                self.seconds = Some(seconds);
            }
            viewer.button(ui, "Preview", Action::Preview(seconds));
            let (folder, name) = (self.request.folder.clone(), self.request.name.clone());
            let request = VideoRequest { folder, name, ending: self.ending, size: self.video_size, seconds };
            viewer.button(ui, "Make the video", Action::MakeVideo(Box::new(request)));
        });
    }

    fn picture_form(&mut self, ui: &mut Ui, viewer: &mut ViewerState) {
        let RenderRequest { name, size, samples, .. } = &mut self.request;
        let sizes = [
            ("Window", viewer.scene.view.size),
            ("1080p", [1920, 1080]),
            ("4K", [3840, 2160]),
            ("8K", [7680, 4320]),
        ];
        choose(ui, size, &sizes);
        ui.horizontal(|ui| {
            ui.add(number_field(&mut size[0]).range(1..=View::MAX_SIDE));
            ui.label("×");
            ui.add(number_field(&mut size[1]).range(1..=View::MAX_SIDE));
            ui.add(number_field(samples).range(1..=Colouring::MAX_SAMPLES).speed(0.1));
            ui.label("samples");
        });
        let saves = ui.horizontal(|ui| {
            ui.add(TextEdit::singleline(name).desired_width(170.0));
            ui.label(".png");
            ui.button("Save").clicked()
        });
        if saves.inner {
            viewer.actions.push(Action::Render(Box::new(self.request.clone())));
        }
    }
}

/// A row of buttons, each of which sets `value` to its own choice.
fn choose<T: Copy + PartialEq>(ui: &mut Ui, value: &mut T, choices: &[(&str, T)]) {
    ui.horizontal(|ui| {
        for &(label, choice) in choices {
            if ui.add(Button::new(label).selected(*value == choice)).clicked() {
                *value = choice;
            }
        }
    });
}

/// Shows one item of the listing. Returns its path if it is a folder and the user has clicked it.
fn row(ui: &mut Ui, item: &Item, viewer: &mut ViewerState) -> Option<PathBuf> {
    let label = if item.is_file { item.name.clone().into() } else { faint(format!("{}/", item.name)) };
    let shown = ui.horizontal(|ui| {
        if item.is_file && extension(&item.path) == "kfr" {
            viewer.button(ui, "Colours", Action::ImportPalette(item.path.clone()));
        }
        ui.add(Button::selectable(false, label).truncate()).clicked()
    });
    let is_clicked = shown.inner;
    if is_clicked && item.is_file {
        viewer.actions.push(Action::Open(item.path.clone()));
    }
    (is_clicked && !item.is_file).then(|| item.path.clone())
}
