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
    let starts =
        "mask filter kernel weight coeff lut table palette cmap colormap colourmap colortable colourtable";
    starts.split(' ').any(|start| normalise(name).starts_with(start))
}

/// Whether `name` is the length of `buffer`, as `maskSize` is of `mask`. An `inputSize` is the picture's.
pub(super) fn is_length_of(name: &str, buffer: &str) -> bool {
    let is_length = |rest: &str| ["size", "len", "length", "count"].contains(&rest);
    !is_among(OWNERS, buffer) && normalise(name).strip_prefix(&normalise(buffer)).is_some_and(is_length)
}

/// What `pos`, `oldPos` and `pos_out` have in common.
pub(super) fn stem(name: &str) -> String {
    let name = normalise(name);
    for word in "input output previous current prev next curr old new src dst out in".split(' ') {
        if let Some(rest) = name.strip_prefix(word).or(name.strip_suffix(word)) {
            return rest.into();
        }
    }
    name
}

pub(super) fn is_output(name: &str) -> bool {
    ["out", "dst", "dest", "next", "new", "result"].iter().any(|part| normalise(name).contains(part))
}
