//! The embedded OpenCL C, and the `#include` lines that refer to it.

macro_rules! embed {
    ($($folder:literal $name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("../../../kernels/", $folder, $name)))),+]
    };
}

/// The headers that users' kernels may include.
const PUBLIC: &[(&str, &str)] = embed!("" "debug.h", "" "random.h");

const ENGINE: &[(&str, &str)] = embed!(
    "" "random.h",
    "engine/" "cell.h",
    "engine/" "colour.h",
    "engine/" "convert.cl",
    "engine/" "direct.h",
    "engine/" "formula.h",
    "engine/" "frame.h",
    "engine/" "gradient.cl",
    "engine/" "iterate.cl",
    "engine/" "iteration.h",
    "engine/" "lanes.h",
    "engine/" "map.cl",
    "engine/" "mapping.h",
    "engine/" "measure.cl",
    "engine/" "neighbours.h",
    "engine/" "orbit.cl",
    "engine/" "perturb.h",
    "engine/" "plain.cl",
    "engine/" "reference.h",
    "engine/" "shade.h",
    "engine/" "skip.h",
    "engine/" "slope.h",
    "engine/" "still.cl",
    "engine/" "transfer.h",
    "engine/" "whole.cl",
    "engine/" "wide.h",
);

/// The text of the embedded file whose name is the last part of `path`.
fn find(files: &[(&str, &'static str)], path: &str) -> Option<String> {
    let wanted = path.rsplit('/').next();
    files.iter().find(|(name, _)| Some(*name) == wanted).map(|(_, text)| (*text).to_owned())
}

/// One of the engine's files, with all that it includes.
pub fn engine(name: &str) -> String {
    splice(name, &format!("#include \"{name}\""), &mut |path| find(ENGINE, path), 0)
}

/// Replaces each `#include` in `text` with the file itself. A file comes from `read`, or else is the embedded
/// `debug.h` or `random.h`. `#line` directives keep the compiler's messages true to the files.
pub fn expand(name: &str, text: &str, read: &mut dyn FnMut(&str) -> Option<String>) -> String {
    splice(name, text, &mut |path| read(path).or_else(|| find(PUBLIC, path)), 0)
}

/// Rewrites a compiler's `log` of `expanded` to name the real files and lines. Most compilers do so
/// themselves; NVIDIA's ignores `#line`, and calls everything `<kernel>`.
pub fn relocate(log: &str, expanded: &str) -> String {
    let place = |wanted: usize| {
        let marks = expanded
            .lines()
            .zip(1..wanted)
            .filter_map(|(line, at)| Some((line.strip_prefix("#line ")?.split_once(' ')?, at)));
        let ((first, file), at) = marks.last()?;
        Some(format!("{}:{}", file.trim_matches('"'), first.parse::<usize>().ok()? + wanted - at - 1))
    };
    let mend = |line: &str| {
        let (number, rest) = line.strip_prefix("<kernel>:")?.split_once(':')?;
        Some(format!("{}:{rest}", place(number.parse().ok()?)?))
    };
    log.lines().map(|line| mend(line).unwrap_or_else(|| line.into())).collect::<Vec<String>>().join("\n")
}

fn splice(name: &str, text: &str, read: &mut dyn FnMut(&str) -> Option<String>, depth: u32) -> String {
    /// Stops headers that include each other. By this depth, their include guards hide any further copies.
    const MAX_DEPTH: u32 = 6;

    let quoted: String =
        name.chars().map(|c| if c == '"' || c == '\\' || c.is_control() { '_' } else { c }).collect();
    let mut output = format!("#line 1 \"{quoted}\"\n");
    let mut in_comment = false;
    for (line, next) in text.lines().zip(2..) {
        let directive = line.trim_start().strip_prefix('#').map(str::trim_start).filter(|_| !in_comment);
        let path = directive.and_then(|rest| rest.strip_prefix("include")?.split(['"', '<', '>']).nth(1));
        match path.filter(|_| depth < MAX_DEPTH).and_then(|path| Some((path, read(path)?))) {
            Some((path, included)) => output += &splice(path, &included, read, depth + 1),
            None => output.extend([line, "\n"]),
        }
        // The preprocessor ignores a `#line` in a branch that is not taken,
        // so one follows each `#else` and `#endif` too.
        let ends_branch = directive.is_some_and(|rest| rest.starts_with("el") || rest.starts_with("endif"));
        if (path.is_some() || ends_branch) && !line.ends_with('\\') {
            output += &format!("#line {next} \"{quoted}\"\n");
        }
        let code = if in_comment { line } else { line.split("//").next().unwrap_or(line) };
        in_comment = match (code.rfind("/*"), code.rfind("*/")) {
            (None, None) => in_comment,
            (opened, closed) => opened > closed,
        };
    }
    output
}
