//! The tab that saves a picture or a video into a folder, and opens what is in it.

use std::path::{Path, PathBuf};

use egui::{Button, DragValue, TextEdit, Ui};

use super::{Setting, section};
use crate::files::extension;
use crate::fractal::{Colouring, Flight, View};
use crate::viewer::action::Action;
use crate::viewer::overlay::style::{faint, typed_number};
use crate::viewer::saving::{RenderRequest, VideoRequest};

const OPENS: [&str; 8] = ["png", "jpg", "jpeg", "kfr", "toml", "txt", "map", "kfp"];

/// A name in a folder. Folders sort first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Item {
    is_file: bool,
    name: String,
    path: PathBuf,
}

pub struct Files {
    order: RenderRequest,
    /// Whether the video's form is open, and that video's size, length and kind. Its length follows the depth until it is set.
    is_video: bool,
    video_size: [u32; 2],
    seconds: Option<f64>,
    ending: &'static str,
    /// What is in the order's folder, once it has been read.
    listing: Option<std::io::Result<Vec<Item>>>,
}

impl Default for Files {
    fn default() -> Self {
        let folder = std::env::current_dir().ok().or_else(dirs::home_dir).unwrap_or_default();
        Self {
            order: RenderRequest { folder, name: "cardioid".into(), size: [3840, 2160], samples: 4 },
            is_video: false,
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
        &self.order.folder
    }

    pub fn reload(&mut self) {
        self.listing = None;
    }

    pub fn show(&mut self, ui: &mut Ui, setting: &mut Setting) {
        section(ui, "Save a picture");
        if setting.picture.kernel().is_some() {
            setting.button(ui, "Save what is shown", Action::SavePicture);
        } else {
            self.form(ui, setting);
            self.is_video ^=
                ui.add(Button::new("Make a video of the flight here…").selected(self.is_video)).clicked();
            if self.is_video {
                self.video_form(ui, setting);
            }
        }
        section(ui, "Folder");
        ui.label(faint(self.order.folder.display().to_string()));
        let mut entered = None;
        ui.horizontal(|ui| {
            let places = [("Up", self.order.folder.parent().map(Path::to_owned)), ("Home", dirs::home_dir())];
            for (label, folder) in places {
                entered = folder.filter(|_| ui.button(label).clicked()).or(entered.take());
            }
        });
        match self.listing.get_or_insert_with(|| list(&self.order.folder)) {
            Ok(items) => {
                ui.label(faint("Click a picture, a location or a palette to open it.").size(13.0));
                let area = egui::ScrollArea::vertical().id_salt("listing").auto_shrink([false, true]);
                area.max_height(300.0).show_rows(ui, 22.0, items.len(), |ui, rows| {
                    items[rows].iter().for_each(|item| entered = row(ui, item, setting).or(entered.take()));
                });
            }
            Err(error) => drop(ui.label(format!("The folder cannot be read: {error}"))),
        }
        if let Some(folder) = entered {
            (self.order.folder, self.listing) = (folder, None);
        }
    }

    fn video_form(&mut self, ui: &mut Ui, setting: &mut Setting) {
        ui.horizontal(|ui| {
            for (label, size) in
                [("360p", [640, 360]), ("720p", [1280, 720]), ("1080p", [1920, 1080]), ("4K", [3840, 2160])]
            {
                if ui.add(Button::new(label).selected(self.video_size == size)).clicked() {
                    self.video_size = size;
                }
            }
        });
        ui.horizontal(|ui| {
            for (label, ending) in [("MP4", ".mp4"), ("GIF", ".gif"), ("Folder of PNGs", "/")] {
                if ui.add(Button::new(label).selected(self.ending == ending)).clicked() {
                    self.ending = ending;
                }
            }
        });
        let mut seconds =
            self.seconds.unwrap_or_else(|| Flight::to(setting.scene.clone()).tour_seconds(None).round());
        ui.horizontal(|ui| {
            if ui
                .add(
                    DragValue::new(&mut seconds)
                        .custom_parser(typed_number)
                        .range(1.0..=3600.0)
                        .fixed_decimals(0)
                        .suffix(" s"),
                )
                .changed()
            {
                self.seconds = Some(seconds);
            }
            setting.button(ui, "Preview", Action::Preview(seconds));
            let (folder, name) = (self.order.folder.clone(), self.order.name.clone());
            let order = VideoRequest { folder, name, ending: self.ending, size: self.video_size, seconds };
            setting.button(ui, "Make the video", Action::Record(Box::new(order)));
        });
    }

    fn form(&mut self, ui: &mut Ui, setting: &mut Setting) {
        let RenderRequest { name, size, samples, .. } = &mut self.order;
        ui.horizontal(|ui| {
            let sizes = [
                ("Window", setting.scene.view.size),
                ("1080p", [1920, 1080]),
                ("4K", [3840, 2160]),
                ("8K", [7680, 4320]),
            ];
            for (label, preset) in sizes {
                if ui.add(Button::new(label).selected(*size == preset)).clicked() {
                    *size = preset;
                }
            }
        });
        ui.horizontal(|ui| {
            ui.add(DragValue::new(&mut size[0]).custom_parser(typed_number).range(1..=View::MAX_SIDE));
            ui.label("×");
            ui.add(DragValue::new(&mut size[1]).custom_parser(typed_number).range(1..=View::MAX_SIDE));
            ui.add(
                DragValue::new(samples)
                    .custom_parser(typed_number)
                    .range(1..=Colouring::MAX_SAMPLES)
                    .speed(0.1),
            );
            ui.label("samples");
        });
        let saves = ui.horizontal(|ui| {
            ui.add(TextEdit::singleline(name).desired_width(170.0));
            ui.label(".png");
            ui.button("Save").clicked()
        });
        setting.actions.extend(saves.inner.then(|| Action::Render(Box::new(self.order.clone()))));
    }
}

/// Returns the folder to enter, if it is one and has been clicked.
fn row(ui: &mut Ui, item: &Item, setting: &mut Setting) -> Option<PathBuf> {
    let label = if item.is_file { item.name.clone().into() } else { faint(format!("{}/", item.name)) };
    let shown = ui.horizontal(|ui| {
        if item.is_file && extension(&item.path) == "kfr" {
            setting.button(ui, "Colours", Action::ImportPalette(item.path.clone()));
        }
        ui.add(Button::selectable(false, label).truncate()).clicked()
    });
    setting.actions.extend((shown.inner && item.is_file).then(|| Action::Open(item.path.clone())));
    (shown.inner && !item.is_file).then(|| item.path.clone())
}
