//! Handling the window's events, and carrying out the actions that `controls` does not.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use winit::event::WindowEvent;
use winit::window::Fullscreen;

use super::action::{Action, Switch};
use super::input::Input;
use super::overlay::{Offer, Tab};
use super::session::Session;
use crate::engine::user::Control;
use crate::files::{Location, bookmarks, kept_palettes, palette};
use crate::fractal::minibrot::Region;
use crate::fractal::{Colouring, Formula};
use crate::names::Named;

impl Session {
    pub fn handle(&mut self, event: &WindowEvent) {
        let (over_panel, repaint) = self.overlay.handle(event);
        self.schedule.dirty |= repaint;
        match event {
            WindowEvent::CloseRequested => self.schedule.quit = true,
            WindowEvent::Occluded(hidden) => self.schedule.set_hidden(*hidden),
            // Windows reports a minimised window as one with no area.
            WindowEvent::Resized(size) => {
                self.schedule.set_hidden(size.width == 0 || size.height == 0);
                self.resize((*size).into());
            }
            WindowEvent::ScaleFactorChanged { .. } => self.schedule.dirty = true,
            WindowEvent::DroppedFile(path) => {
                self.dropped.push(path.clone());
                self.schedule.dirty = true;
            }
            _ => {}
        }
        if let Some(input) = Input::from_event(event, self.overlay.modifiers) {
            self.handle_input(input, over_panel);
        }
    }

    /// Opens the files that have been dropped on the window. They wait for a user's kernel to be built,
    /// because its arguments decide what a file is for.
    pub(super) fn open_dropped_files(&mut self) {
        if self.picture.is_of_a_kernel() && self.picture.status.awaits_kernels() {
            return;
        }
        for path in std::mem::take(&mut self.dropped) {
            self.open_dropped(&path);
        }
    }

    /// Opens a palette or a location. While a user's kernel runs, any other file becomes an input of that
    /// kernel, and so does a location if the kernel ignores the view.
    fn open_dropped(&mut self, path: &Path) {
        if palette::is_palette(path) {
            return self.act(Action::Open(path.into()));
        }
        let location = Location::open(path);
        let is_input = self.picture.kernel().is_some_and(|user| location.is_err() || user.ignores_view());
        if is_input {
            self.act(Action::Kernel(Control::Drop(path.into())));
        } else {
            self.visit(location);
        }
    }

    fn handle_input(&mut self, input: Input, over_panel: bool) {
        if let Input::Press(key) = input {
            log::debug!("pressed {key}");
        }
        if over_panel && matches!(input, Input::Press(_) | Input::Wheel(_)) {
            return;
        }
        if !over_panel && let Input::Cursor(position) = input {
            self.controls.pointed = Some(position);
        }
        self.controls.kernel_takes_buttons = self.picture.kernel().is_some_and(|user| user.takes_buttons());
        // The time that the viewer has slept is used up first, so that it does not count towards a new motion.
        if !self.controls.is_moving() {
            self.tick();
        }
        let (before, selected) = (self.controls.scene.view.clone(), self.controls.selection());
        let action = self.controls.interpret(input);
        let follows_cursor = self.panels.orbit
            || self.panels.inset
            || self.presenter.is_some()
            || self.picture.kernel().is_some();
        self.schedule.dirty |=
            follows_cursor || selected != self.controls.selection() || before != self.controls.scene.view;
        if let Some(action) = action {
            self.act(action);
        }
        super::rescue::note(&self.controls.scene);
    }

    /// Offers `action` to the presenter and then to the controls, and carries it out here if neither takes
    /// it.
    pub(super) fn act(&mut self, action: Action) {
        self.schedule.dirty = true;
        let changes_palette = action == Action::NextPalette;
        let action = match &mut self.presenter {
            Some(presenter) => presenter.act(action),
            None => Some(action),
        };
        if let Some(action) = action
            && let Some(action) = self.controls.act(action)
            && let Err(error) = self.carry_out(action)
        {
            self.complain(&format!("{error:#}"));
        }
        self.panels.note_order();
        if changes_palette {
            self.panels.toast(format!("Palette: {}", self.controls.scene.colouring.palette.name()));
        }
    }

    fn carry_out(&mut self, action: Action) -> Result<()> {
        let scene = &self.controls.scene.clone();
        let kept = |path: PathBuf| format!("Bookmarked as {}", path.display());
        match action {
            Action::Quit => self.schedule.quit = true,
            Action::Close => self.schedule.quit |= !self.panels.close_one(),
            Action::Toggle(switch) => self.toggle(switch)?,
            Action::Visit(location) => self.visit(Ok(*location)),
            Action::Click(_) if self.panels.inset && scene.formula.julia.is_none() => {
                self.controls.enter_inset()
            }
            Action::SwapInset if self.presenter.is_none() => {
                if !self.panels.inset {
                    self.toggle(Switch::Inset)?;
                }
                self.controls.enter_inset();
            }
            Action::Click(position) => {
                if let Some(user) = self.picture.kernel() {
                    user.watch(position, scene.view.size);
                }
            }
            Action::Kernel(control) => {
                if let Some(user) = self.picture.kernel() {
                    user.control(control);
                }
            }
            Action::SavePicture => {
                let (pixels, scene) = (self.capture()?, self.shown_scene());
                self.panels.saving.screenshot(scene, pixels, &self.mode);
            }
            Action::NextPath => {
                let message = self.picture.next_path();
                log::info!("{message}");
                if self.presenter.is_none() {
                    self.panels.toast(message);
                }
            }
            Action::UsePath(route) => self.picture.screen.switch_to(Some(route)),
            Action::GoTo(text) => self.visit(Location::parse(&text)),
            Action::Open(path) if !palette::is_palette(&path) => self.visit(Location::open(&path)),
            Action::Open(path) | Action::ImportPalette(path) => {
                self.import_palette(|colouring| palette::import(&path, colouring))?
            }
            Action::TakeColours(text) => {
                self.import_palette(|colouring| palette::take("The file's colours", &text, colouring))?
            }
            // The lecture has no room for the search's card.
            Action::FindNearCursor | Action::FindInView if self.presenter.is_some() => {}
            Action::FindNearCursor => {
                self.panels.finder.start(scene, Region::near(scene, self.controls.cursor())?, &self.mode)
            }
            Action::FindInView => self.panels.finder.start(scene, Region::whole(scene)?, &self.mode),
            Action::FlyToMinibrot(share) if self.panels.finder.found.is_some() => {
                self.panels.finder.stop = Some(share);
                self.fly_to_minibrot();
            }
            Action::CloseFinder => self.panels.finder.close(),
            Action::Render(request) => {
                self.panels.saving.render(scene, *request, self.picture.devices(), &self.mode)?
            }
            Action::MakeVideo(request) => self.panels.saving.make_video(
                &self.controls.destination(),
                *request,
                self.picture.devices(),
                &self.mode,
            )?,
            Action::CancelRender => self.panels.saving.cancel(),
            Action::AddBookmark => self.report_list_change(bookmarks::add("bookmark", scene).map(kept))?,
            Action::AddPlace(name) => {
                self.report_list_change(bookmarks::add_named(&name, scene).map(kept))?
            }
            Action::RenamePlace(file, name) => {
                self.report_list_change(bookmarks::rename(&file, &name).map(|()| "Renamed the place".into()))?
            }
            Action::DeletePlace(file) => {
                self.report_list_change(bookmarks::delete(&file).map(|()| "Deleted the place".into()))?
            }
            Action::KeepPalette(name) => {
                let kept = kept_palettes::add(&name, &scene.colouring);
                self.report_list_change(kept.map(|_| format!("Kept the palette {}", name.trim())))?
            }
            Action::ExportPalette(folder, name) => {
                let path = palette::export(&folder, &name, &scene.colouring)?;
                self.panels.toast(format!("Saved {}", path.display()));
            }
            Action::DeletePalette(file) => {
                self.report_list_change(bookmarks::delete(&file).map(|()| "Deleted the palette".into()))?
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
            Switch::Hud => panels.hides_figures ^= true,
            // The controls handle this switch, so it never arrives here.
            Switch::Cycling => {}
            Switch::Details => panels.details ^= true,
            Switch::Menu | Switch::Places | Switch::Inset if self.presenter.is_some() => {}
            Switch::Menu => panels.menu.is_open ^= true,
            Switch::Places => {
                panels.menu.is_open = !panels.menu.is_open || panels.menu.tab != Tab::Places;
                panels.menu.tab = Tab::Places;
            }
            Switch::Plot => panels.plot ^= true,
            Switch::Recompute => panels.recompute ^= true,
            Switch::Orbit => {
                ensure!(
                    self.picture.device().is_some(),
                    "The orbit is drawn by a kernel, and there is no OpenCL"
                );
                panels.orbit ^= true;
            }
            Switch::Inset => {
                ensure!(!self.picture.is_of_a_kernel(), "Your own kernel has no Julia sets");
                panels.inset ^= true;
            }
            Switch::Vsync => {
                self.gl.set_vsync(!panels.vsync)?;
                panels.vsync ^= true;
                panels.toast(format!("Vsync is {}", if panels.vsync { "on" } else { "off" }));
            }
            Switch::Fullscreen => {
                if let Some(window) = self.gl.window() {
                    panels.fullscreen = window.fullscreen().is_none();
                    window.set_fullscreen(panels.fullscreen.then_some(Fullscreen::Borderless(None)));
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

    /// Goes to a location, but keeps the window's size, the number of samples and the precision.
    pub(super) fn visit(&mut self, location: Result<Location>) {
        let mut location = match location {
            Ok(location) => location,
            Err(error) => return self.complain(&format!("{error:#}")),
        };
        let mut scene = self.controls.scene.clone();
        location.apply(&mut scene);
        self.controls.recolour(scene.with_samples(self.controls.scene.colouring.samples).colouring);
        self.controls.go_to(&scene);
        self.panels.finder.close();
        self.schedule.dirty = true;
        self.panels.offer = location.colours.take().map(Offer::of_colours);
        if self.panels.offer.is_some() {
            location.forget_colours();
        }
        let mut warnings = location.warnings();
        if scene.view.rotation != self.controls.scene.view.rotation {
            warnings.push("your kernel's view cannot be turned".into());
        }
        if self.picture.is_of_a_kernel() && scene.formula != Formula::default() {
            warnings.push("your kernel has a formula of its own".into());
        }
        if !warnings.is_empty() {
            self.complain(&format!("The location: {}", warnings.join("; ")));
        }
    }

    fn import_palette(
        &mut self,
        import: impl FnOnce(&mut Colouring) -> Result<Option<String>>,
    ) -> Result<()> {
        let mut colouring = self.controls.scene.colouring.clone();
        let warning = import(&mut colouring)?;
        self.controls.recolour(colouring);
        if let Some(warning) = warning {
            self.complain(&warning);
        }
        Ok(())
    }

    /// Shows the outcome of a change to the user's places or palettes, and has the menu read them again.
    fn report_list_change(&mut self, message: Result<String>) -> Result<()> {
        self.panels.menu.refresh();
        self.panels.toast(message?);
        self.panels.menu.accept();
        Ok(())
    }

    fn fly_to_minibrot(&mut self) {
        if let Some(mut destination) = self.panels.finder.destination() {
            destination.view.rotation = self.controls.scene.view.rotation;
            self.controls.hop_to(destination);
        }
    }

    /// Collects the results of the background work that has ended.
    pub(super) fn collect_work(&mut self) {
        for result in self.panels.saving.collect() {
            self.panels.menu.refresh();
            match result {
                Ok(message) => self.panels.toast(message),
                Err(error) => self.complain(&format!("{error:#}")),
            }
        }
        if self.panels.finder.formula.as_ref().is_some_and(|formula| *formula != self.controls.scene.formula)
        {
            self.panels.finder.close();
        }
        match self.panels.finder.collect() {
            Ok(true) => self.fly_to_minibrot(),
            Ok(false) => {}
            Err(error) => self.complain(&format!("{error:#}")),
        }
    }
}
