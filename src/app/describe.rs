//! Messages that the viewer and the exporting commands both give.

use cardioid::fractal::{Rung, Scene};
use cardioid::render::user::{Binding, UserKernel};

/// The warning for a view that is too deep for the arithmetic forced on it.
pub fn exhaustion(rung: Option<Rung>, scene: &Scene) -> Option<String> {
    let rung = rung.filter(|rung| rung.is_exhausted(&scene.grid()))?;
    Some(format!(
        "{} has run out of precision at this zoom, so the picture is blocky; --precision auto has no such limit",
        rung.name()
    ))
}

/// A user's kernel's arguments and what each is given, one a line.
pub fn describe_bindings(kernel: &UserKernel) -> String {
    let line = |binding: &Binding| {
        format!("\n  {:<28} {}", format!("{} {}", binding.type_name, binding.name), binding.meaning())
    };
    format!(
        "kernel {}, on a {}-D grid:{}",
        kernel.name(),
        if kernel.flat { 1 } else { 2 },
        kernel.bindings.iter().map(line).collect::<String>()
    )
}
