//! The card for warnings, and for the toast, which is a short-lived message about the user's last action.

use egui::{Align2, RichText};

use super::layout::{Layout, Pointer};
use super::style::ACCENT;

/// Shows the `toast` under any `warnings`.
pub fn show(layout: &mut Layout, warnings: &[String], toast: Option<&str>) {
    if warnings.is_empty() && toast.is_none() {
        return;
    }
    layout.card("messages", Align2::CENTER_BOTTOM, Pointer::Ignored, |ui| {
        for warning in warnings {
            ui.label(RichText::new(warning).color(ACCENT));
        }
        if let Some(toast) = toast {
            ui.label(RichText::new(toast).size(16.0));
        }
    });
}
