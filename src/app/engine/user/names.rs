//! Comparing the names of arguments, and what tutorials call their buffers.

/// Lower case, without underscores.
pub(super) fn normalise(name: &str) -> String {
    name.to_lowercase().replace('_', "")
}

/// What may come before the name of a size, as in `inputWidth`.
const OWNERS: &str = "input in output out image img src dst world grid board screen window texture tex";

/// Whether `name` is one of the `names`, which have spaces between them.
pub(super) fn is_among(names: &str, name: &str) -> bool {
    let name = normalise(name);
    let is_size = |rest: &&str| ["width", "height", "size", "dim", "dims"].contains(rest);
    let bare = OWNERS.split(' ').filter_map(|owner| name.strip_prefix(owner)).find(is_size);
    names.split(' ').any(|known| known == bare.unwrap_or(&name))
}

pub(super) fn is_channels(name: &str) -> bool {
    is_among("channels nchannels numchannels bpp bytesperpixel components", name)
}

/// Whether an input is a table, which cannot be the last step's output.
pub(super) fn is_table(name: &str) -> bool {
    ["mask", "filter", "kernel", "weight", "coeff", "lut", "table", "palette"]
        .iter()
        .any(|part| normalise(name).starts_with(part))
}

pub(super) fn is_output(name: &str) -> bool {
    ["out", "dst", "dest", "next", "new", "result"].iter().any(|part| normalise(name).contains(part))
}
