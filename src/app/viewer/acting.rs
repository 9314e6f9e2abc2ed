//! What the window's events do, and the actions that are not about the scene.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use winit::event::WindowEvent;
use winit::window::Fullscreen;

use super::action::{Action, Switch};
use super::input::Input;
use super::session::Session;
use crate::engine::user::Control;
use crate::files::{Format, Location, Output, bookmarks, write_picture};
use crate::job::Job;
use crate::names::Named;

impl Session {
    pub fn handle(&mut self, event: &WindowEvent) {
        let (over_panel, repaint) = self.overlay.handle(event);
        self.schedule.dirty |= repaint;
        match event {
            WindowEvent::CloseRequested => self.schedule.quit = true,
            WindowEvent::Occluded(hidden) => (self.schedule.hidden, self.schedule.dirty) = (*hidden, true),
            // Windows tells of a minimised window by giving it no area.
            WindowEvent::Resized(size) => {
                (self.schedule.hidden, self.schedule.dirty) = (size.width == 0 || size.height == 0, true);
                self.resize((*size).into());
            }
            WindowEvent::ScaleFactorChanged { .. } => self.schedule.dirty = true,
            WindowEvent::DroppedFile(path) => match Location::open(path) {
                location
                    if self.picture.user().is_none_or(|user| location.is_ok() && !user.ignores_view()) =>
                {
                    self.visit(location)
                }
                _ => self.act(Action::Kernel(Control::Drop(path.clone()))),
            },
            _ => {}
        }
        let Some(input) = Input::from_event(event, self.overlay.modifiers) else { return };
        if let Input::Press(key) = input {
            log::debug!("pressed {key}");
        }
        if over_panel && matches!(input, Input::Press(_) | Input::Wheel(_)) {
            return;
        }
        self.controls.buttons_paint = self.picture.user().is_some_and(|user| user.takes_buttons());
        if !self.controls.is_moving() {
            self.tick();
        }
        let before = self.controls.scene.view.clone();
        let action = self.controls.interpret(input);
        let follows_cursor = self.panels.orbit || self.presenter.is_some() || self.picture.user().is_some();
        self.schedule.dirty |= follows_cursor || before != self.controls.scene.view;
        action.into_iter().for_each(|action| self.act(action));
        super::rescue::note(&self.controls.scene);
    }

    /// Offers `action` to the presenter and to the controls, and does it here if neither takes it.
    pub(super) fn act(&mut self, action: Action) {
        self.schedule.dirty = true;
        let palette = self.controls.scene.colouring.palette;
        let action = match &mut self.presenter {
            Some(presenter) => presenter.act(action),
            None => Some(action),
        };
        if let Some(Err(error)) =
            action.and_then(|action| self.controls.act(action)).map(|action| self.carry_out(action))
        {
            self.complain(&format!("{error:#}"));
        }
        if palette != self.controls.scene.colouring.palette {
            self.panels.toast(format!("Palette: {}", self.controls.scene.colouring.palette.name()));
        }
    }

    fn carry_out(&mut self, action: Action) -> Result<()> {
        match action {
            Action::Quit => self.schedule.quit = true,
            Action::Close => self.schedule.quit |= !self.panels.close_one(),
            Action::Toggle(switch) => self.toggle(switch)?,
            Action::Visit(location) => self.visit(Ok(*location)),
            Action::Click(position) => self
                .picture
                .user()
                .into_iter()
                .for_each(|user| user.watch(position, self.controls.scene.view.size)),
            Action::Kernel(control) => {
                self.picture.user().into_iter().for_each(|user| user.control(control.clone()))
            }
            Action::SavePicture => self.save()?,
            Action::NextPath => {
                let message = self.picture.next_path();
                log::info!("{message}");
                if self.presenter.is_none() {
                    self.panels.toast(message);
                }
            }
            Action::AddBookmark => {
                let path = bookmarks::add("bookmark", &self.controls.scene)?;
                self.panels.bookmarks = self.panels.bookmarks.is_some().then(bookmarks::all);
                self.panels.toast(format!("Bookmarked as {}", path.display()));
            }
            Action::Copy => {
                self.overlay.copy(Location::text(&self.controls.scene))?;
                self.panels.toast("Copied the location".into());
            }
            Action::Paste => {
                let text = self.overlay.paste()?;
                self.visit(Location::parse(&text));
            }
            _ => {}
        }
        Ok(())
    }

    fn toggle(&mut self, switch: Switch) -> Result<()> {
        let panels = &mut self.panels;
        match switch {
            Switch::Help => panels.help ^= true,
            Switch::Hud => panels.bare ^= true,
            Switch::Bookmarks => panels.bookmarks = panels.bookmarks.is_none().then(bookmarks::all),
            Switch::Plot => panels.plot ^= true,
            Switch::Recompute => panels.recompute ^= true,
            Switch::Orbit => {
                ensure!(
                    self.picture.device().is_some(),
                    "The orbit is drawn by a kernel, and there is no OpenCL"
                );
                panels.orbit ^= true;
            }
            Switch::Vsync => {
                self.gl.set_vsync(!panels.vsync)?;
                panels.vsync ^= true;
                panels.toast(format!("Vsync is {}", if panels.vsync { "on" } else { "off" }));
            }
            Switch::Fullscreen => {
                if let Some(window) = self.gl.window() {
                    window.set_fullscreen(
                        window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)),
                    );
                }
            }
        }
        Ok(())
    }

    pub(super) fn complain(&mut self, message: &str) {
        log::warn!("{message}");
        self.panels.toast(message.into());
        self.schedule.dirty = true;
    }

    /// Goes to a location, keeping the window's size and its own sampling and arithmetic.
    pub(super) fn visit(&mut self, location: Result<Location>) {
        let location = match location {
            Ok(location) => location,
            Err(error) => return self.complain(&format!("{error:#}")),
        };
        let mut scene = self.controls.scene.clone();
        location.apply(&mut scene);
        self.controls.scene.colouring = scene.with_samples(self.controls.scene.colouring.samples).colouring;
        self.controls.go_to(&scene);
        self.schedule.dirty = true;
        if !location.warnings().is_empty() {
            self.complain(&format!("The location: {}", location.warnings().join("; ")));
        }
    }

    /// Encodes the picture on another thread, under a name that no file has.
    fn save(&mut self) -> Result<()> {
        let (pixels, scene) = (self.capture()?, self.shown_scene());
        let name = |number: u32| PathBuf::from(format!("cardioid-{number:03}.png"));
        self.saving.push(Some(Job::start(&self.mode, move |_| {
            let mut output = Output::create_new(&name(1))?;
            write_picture(&mut output, Format::Png, &scene, pixels)?;
            let path = output.finish_as_new((1..).map(name))?;
            Ok(format!("Saved {}", std::path::absolute(&path).unwrap_or(path).display()))
        })));
        Ok(())
    }

    pub(super) fn collect_saves(&mut self) {
        for result in self.saving.iter_mut().filter_map(Job::take).collect::<Vec<Result<String>>>() {
            match result {
                Ok(message) => self.panels.toast(message),
                Err(error) => self.complain(&format!("{error:#}")),
            }
        }
        self.saving.retain(Option::is_some);
    }
}
