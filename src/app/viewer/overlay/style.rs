//! The look that all panels share.

use egui::{Color32, FontFamily, FontId, RichText, TextStyle};

use crate::fractal::Decimal;

pub const TEXT: Color32 = Color32::from_rgb(240, 243, 250);
pub const FAINT: Color32 = Color32::from_rgb(160, 172, 196);
pub const ACCENT: Color32 = Color32::from_rgb(255, 196, 87);
pub const GOOD: Color32 = Color32::from_rgb(120, 226, 168);
pub const BAD: Color32 = Color32::from_rgb(255, 138, 128);

pub fn fonts() -> egui::FontDefinitions {
    let mut fonts = egui::FontDefinitions::default();
    fonts.families.entry(FontFamily::Proportional).or_default().insert(1, "Hack".into()); // For arrows.
    fonts
}

pub fn apply(context: &egui::Context) {
    context.set_fonts(fonts());
    context.add_font_provider(std::sync::Arc::new(egui_system_font_provider::SystemFontProvider::new()));
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.visuals.override_text_color = Some(TEXT);
        let widgets = &mut style.visuals.widgets;
        let fills = [
            (&mut widgets.inactive, [42, 50, 76]),
            (&mut widgets.hovered, [60, 72, 108]),
            (&mut widgets.active, [72, 88, 132]),
        ];
        for (widget, [red, green, blue]) in fills {
            widget.bg_fill = Color32::from_rgb(red, green, blue);
            widget.weak_bg_fill = widget.bg_fill;
        }
        style.visuals.selection.bg_fill = Color32::from_rgb(32, 104, 176);
        style.visuals.weak_text_color = Some(Color32::from_rgb(120, 130, 152));
        style.visuals.extreme_bg_color = Color32::from_rgb(24, 29, 48);
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = egui::vec2(12.0, 3.0);
        style.spacing.interact_size.y = 17.0;
        style.spacing.scroll = egui::style::ScrollStyle::solid();
        style.animation_time = 0.0;
        style.text_styles.insert(TextStyle::Body, FontId::proportional(14.5));
        style.text_styles.insert(TextStyle::Button, FontId::proportional(14.5));
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(13.0));
    });
}

/// Widens a panel's spacing, so that its controls are easy to click.
pub fn roomy(ui: &mut egui::Ui) {
    let spacing = ui.spacing_mut();
    spacing.item_spacing = egui::vec2(6.0, 6.0);
    spacing.button_padding = egui::vec2(8.0, 2.0);
    spacing.interact_size.y = 22.0;
    spacing.slider_width = 220.0;
}

pub fn faint(text: impl Into<String>) -> RichText {
    RichText::new(text).color(FAINT)
}

pub fn heading(text: impl Into<String>) -> RichText {
    RichText::new(text).size(17.0).color(ACCENT)
}

/// A number that can be dragged or typed.
pub fn number_field(value: &mut impl egui::emath::Numeric) -> egui::DragValue<'_> {
    egui::DragValue::new(value).custom_parser(typed_number)
}

/// Reads a number that has been typed into a field. egui's own reader would take `nan` and `inf`.
pub fn typed_number(text: &str) -> Option<f64> {
    let number = text.replace('−', "-").parse::<Decimal>().ok()?.to_f64();
    number.is_finite().then_some(number)
}
