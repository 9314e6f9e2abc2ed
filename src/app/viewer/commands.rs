//! What the window's events, and the keys that are not about the view, do.

use std::path::PathBuf;

use anyhow::Result;
use cardioid::files::{Format, Location, Output, write_picture};
use cardioid::fractal::Place;
use cardioid::render::Job;
use winit::event::WindowEvent;
use winit::window::Fullscreen;

use super::bookmarks;
use super::controls::Request;
use super::input::{Input, Key};
use super::meter::Meter;
use super::session::Session;

impl Session {
    pub fn handle(&mut self, event: &WindowEvent) {
        let (over_panel, repaint) = self.overlay.handle(event);
        self.dirty |= repaint;
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.quit = true,
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::Occluded(hidden) => (self.hidden, self.dirty) = (*hidden, true),
            WindowEvent::Resized(size) => {
                (self.size, self.meter, self.dirty) = ((*size).into(), Meter::default(), true)
            }
            WindowEvent::ScaleFactorChanged { .. } => self.dirty = true,
            WindowEvent::DroppedFile(path) => self.visit(Location::open(path)),
            _ => {}
        }
        let Some(input) = Input::from_event(event, self.modifiers) else { return };
        if over_panel && matches!(input, Input::Press(_) | Input::Wheel(_)) {
            return;
        }
        if let (Input::KeyDown(key), Some(lecture)) = (input, &mut self.lecture)
            && lecture.press(key)
        {
            self.dirty = true;
            return;
        }
        if !self.controls.is_moving() {
            self.tick();
        }
        let before = self.controls.scene.clone();
        let request = self.controls.handle(input);
        let follows_cursor =
            self.panels.orbit || self.lecture.is_some() || self.picture.user_kernel().is_some();
        self.dirty |= !matches!(input, Input::Cursor(_)) || follows_cursor || before != self.controls.scene;
        if before.palette != self.controls.scene.palette {
            self.panels.toast(format!("Palette: {}", self.controls.scene.palette.name()));
        }
        match request {
            Some(Request::Click(position)) => self.picture.watch(position),
            Some(Request::Key(key)) => {
                self.command(key).unwrap_or_else(|error| self.complain(&format!("{error:#}")))
            }
            None => {}
        }
    }

    fn command(&mut self, key: Key) -> Result<()> {
        let panels = &mut self.panels;
        match key {
            Key::Escape | Key::Char('q') | Key::Command('q' | 'w') => self.quit = true,
            Key::Char('h' | '?') => panels.help ^= true,
            Key::Char('i') => panels.bare ^= true,
            Key::Char('o') if self.picture.link().is_none() => {
                panels.toast("The orbit is drawn by a kernel, and there is no OpenCL".into())
            }
            Key::Char('o') => panels.orbit ^= true,
            Key::Char('c') => panels.recompute ^= true,
            Key::Char('g') => (panels.plot, panels.recompute) = (!panels.plot, !panels.plot),
            Key::Char('b') => panels.bookmarks = panels.bookmarks.is_none().then(bookmarks::all),
            Key::Char('t') => self.controls.fly_to(Place::tour().view),
            Key::Char('s') => self.save()?,
            Key::Tab if self.lecture.is_some() => drop(self.picture.next_path()),
            Key::Tab => panels.toast(self.picture.next_path()),
            Key::Char('m') => {
                let path = bookmarks::add("bookmark", &self.controls.scene)?;
                panels.bookmarks = panels.bookmarks.is_some().then(bookmarks::all);
                panels.toast(format!("Bookmarked as {}", path.display()));
            }
            Key::Char('v') => {
                self.gl.set_vsync(!self.vsync)?;
                self.vsync ^= true;
                panels.toast(format!("Vsync is {}", if self.vsync { "on" } else { "off" }));
            }
            Key::Char('f') => {
                if let Some(window) = self.gl.window() {
                    window.set_fullscreen(
                        window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)),
                    );
                }
            }
            Key::Command('c') => {
                self.overlay.input.set_clipboard_text(Location::text(&self.controls.scene));
                panels.toast("Copied the location".into());
            }
            Key::Command('v') => {
                let text = self.overlay.input.clipboard_text().unwrap_or_default();
                self.visit(Location::parse(&text));
            }
            _ => {}
        }
        Ok(())
    }

    fn complain(&mut self, message: &str) {
        log::warn!("{message}");
        self.panels.toast(message.into());
        self.dirty = true;
    }

    /// Goes to a location, keeping the window's size and its own sampling and arithmetic.
    pub(super) fn visit(&mut self, location: cardioid::Result<Location>) {
        let location = match location {
            Ok(location) => location,
            Err(error) => return self.complain(&error.to_string()),
        };
        let scene = &mut self.controls.scene;
        (scene.palette, scene.relief) =
            (location.palette.unwrap_or(scene.palette), location.relief.unwrap_or(scene.relief));
        self.controls.go_to(location.view);
        self.dirty = true;
        if !location.warnings.is_empty() {
            self.complain(&location.warnings.join("; "));
        }
    }

    /// Encodes the picture on another thread, under a name that no file has.
    fn save(&mut self) -> Result<()> {
        let (scene, pixels) = (self.shown_scene(), self.capture()?);
        let name = |number: u32| PathBuf::from(format!("cardioid-{number:03}.png"));
        self.saving.push(Some(Job::start(Some(&self.waker), move |_| {
            let mut output = Output::create(&PathBuf::from(".cardioid.png"))?;
            write_picture(&mut output, Format::Png, &scene, pixels)?;
            let path = output.finish_as_new((1..).map(name))?;
            Ok(format!("Saved {}", std::path::absolute(&path).unwrap_or(path).display()))
        })));
        Ok(())
    }

    pub(super) fn collect_saves(&mut self) {
        for result in self.saving.iter_mut().filter_map(Job::take).collect::<Vec<cardioid::Result<String>>>()
        {
            match result {
                Ok(message) => self.panels.toast(message),
                Err(error) => self.complain(&error.to_string()),
            }
        }
        self.saving.retain(Option::is_some);
    }

    /// Saves the location after a failure, and says where it is.
    pub(super) fn keep_location(&self) -> String {
        let view = &self.controls.scene.view;
        let [re, im] = &view.centre;
        let saved = bookmarks::add("recovered", &self.controls.scene)
            .map_or(String::new(), |path| format!(", saved as {}", path.display()));
        format!("You were at --center {re},{im} --zoom {} --iterations {}{saved}", view.zoom, view.limit())
    }
}
