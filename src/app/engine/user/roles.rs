//! Deciding, from what a probing step does, what each image and buffer is for and how it is laid out.

use anyhow::{Context, Result, ensure};
use cardioid::cl;

use super::data::{Data, Layout};
use super::memory::{Contents, Memory, Purpose, newest};
use super::probe::{Probe, Trace};
use super::step::Step;
use super::{KernelFlags, Source, Text, names, numbers};
use crate::engine::device::area;

/// A picture is said to be left unwritten if less than this share of it changes.
const ENOUGH_WRITTEN: f64 = 0.8;

/// Settles the purposes and layouts of the memories of `step`, and its numbers. Returns warnings for the user.
/// The picture has the size `room`, unless the kernel has a size of its own.
pub fn settle(
    step: &mut Step,
    init: Option<cl::Kernel>,
    text: &Text,
    flags: &KernelFlags,
    room: [u32; 2],
) -> Result<Vec<String>> {
    // Watch the step run.
    let mut size = flags.size.or(step.own_size()).unwrap_or(room);
    let extent = find_extent(step, flags, size)?;
    if extent == Some(Source::Side) && step.own_size().is_none() {
        size = [size[0].min(size[1]); 2];
    }
    numbers::assign(step, flags, extent);
    let probe = Probe::take(step, size)?;
    probe.repeat(step)?;
    let channels = find_channels(step, flags, &probe)?;
    let inputs = find_inputs(step, flags, &probe)?;

    // Decide how the memories are laid out, and which of them is shown.
    for (index, memory) in step.memories.iter_mut().enumerate() {
        memory.set_channels(channels[index]);
        memory.is_table &= probe.traces[index].end == 0;
        let is_unsaid = !["counts", "values"].iter().any(|word| flags.says(&memory.name, word));
        memory.layout.packed |= is_unsaid && memory.can_pack() && probe.traces[index].has_packed_colours;
    }
    step.shown = choose_shown(step, flags, &probe, &inputs)?;
    step.memories[step.shown].is_table = false;
    let mut warnings = deepen_grids(step, &probe);
    warnings.extend(complaints(step, &probe));
    step.keeps_in_bounds = keeps_in_bounds(step, &probe)?;

    // Decide what the inputs hold.
    let is_packed = step.output().layout.packed;
    for &index in inputs.iter().filter(|&&index| index != step.shown) {
        let input = &mut step.memories[index];
        input.purpose = Purpose::Input;
        input.layout.packed |= is_packed && input.can_pack() && !input.is_table;
    }
    take_dropped_file(step, flags)?;
    pair_inputs(step, flags);
    if let Some(init) = init {
        step.add_init(init, text, flags)?;
    }
    check_inputs_have_data(step)?;
    // A name such as `scale` means something else in a kernel that has inputs, and `init` has numbers too.
    numbers::assign(step, flags, extent);

    if let Some(index) = step.memories.iter().position(|memory| flags.says(&memory.name, "points")) {
        show_as_points(step, index)?;
    } else if step.output().items.is_some_and(|items| probe.traces[step.shown].end <= 4 * items as usize) {
        let name = &step.output().name;
        warnings.push(format!(
            "`{name}` is shown as pixels. To draw its items as points, add --arg {name}=points"
        ));
    }
    Ok(warnings)
}

/// Finds what a number called `n` or `size` stands for, by trying it as 7 and as 8. A 1-D kernel that then
/// writes only 7 pixels takes the number of pixels. One that writes further with 8 takes the side of a square.
fn find_extent(step: &mut Step, flags: &KernelFlags, size: [u32; 2]) -> Result<Option<Source>> {
    if let Some(items) = flags.items {
        return Ok(Some(Source::Length(items)));
    }
    // If no number takes the extent, there is nothing to try.
    numbers::assign(step, flags, Some(Source::Side));
    if !step.uses(|source| source == Source::Side) {
        return Ok(None);
    }
    let mut end_with = |value: u32| -> Result<usize> {
        numbers::assign(step, flags, Some(Source::Length(value)));
        Ok(Probe::take(step, size)?.traces.iter().map(|trace| trace.end).max().unwrap_or(0))
    };
    let ends = [end_with(7)?, end_with(8)?];
    let lacks_width = !step.uses(|source| source == Source::Size(0));
    let may_be_square = step.own_size().is_none_or(|[width, height]| width == height);
    Ok(if step.is_flat() && ends[0] <= 7 * 4 {
        Some(Source::Pixels)
    } else if lacks_width && (ends[0] != ends[1] || (step.is_flat() && may_be_square)) {
        Some(Source::Side)
    } else {
        None
    })
}

/// The pixels, or the items, that `memory` has in the probe.
fn elements(memory: &Memory, probe: &Probe) -> usize {
    memory.items.map_or(area(probe.shape.told), |items| items as usize)
}

/// How many numbers the step wrote for each pixel or item. Writing a little too far does not add a channel.
fn written_channels(memory: &Memory, trace: Trace, probe: &Probe) -> usize {
    let rounded_up = area(probe.shape.covered) - area(probe.shape.told);
    let per_element = trace.end as f64 / (elements(memory, probe) + rounded_up) as f64;
    (per_element - 0.25).ceil().max(1.0) as usize
}

/// How many numbers make a pixel of each memory: as many as the step writes, or else as it reads.
fn find_channels(step: &Step, flags: &KernelFlags, probe: &Probe) -> Result<Vec<usize>> {
    // The spare work items of a 1-D grid may each read one number past the picture.
    let (mut all, work_items) = (Vec::new(), if step.is_flat() { area(probe.shape.covered) } else { 0 });
    for (index, (memory, &trace)) in step.memories.iter().zip(&probe.traces).enumerate() {
        let count = elements(memory, probe);
        let past_one_channel = if memory.items.is_some() { 2 * count } else { work_items.max(2 * count) };
        let is_known = !memory.is_plain_numbers() || flags.channels_of(&memory.name).is_some();
        all.push(match written_channels(memory, trace, probe) {
            _ if is_known => memory.layout.channels,
            2 if memory.items.is_none() => 1,
            channels if trace.end > 0 => channels.min(4),
            // For an input, zero its later numbers, and see whether any output changes.
            _ if memory.is_table || !probe.reads(step, index, past_one_channel)? => 1,
            _ if probe.reads(step, index, 7 * count / 2)? => 4,
            _ => 3,
        });
    }
    Ok(all)
}

/// The memories that the step only reads. Many kernels leave `const` off these.
fn find_inputs(step: &Step, flags: &KernelFlags, probe: &Probe) -> Result<Vec<usize>> {
    let (mut inputs, is_blind) = (Vec::new(), probe.traces.iter().all(|trace| trace.end == 0));
    for (index, memory) in step.memories.iter().enumerate() {
        let says_output = flags.says(&memory.name, "output");
        ensure!(
            !(says_output && memory.purpose == Purpose::Input),
            "`{}` is read-only, so it cannot be the output",
            memory.name
        );
        let is_written = memory.is_image || says_output || probe.traces[index].end > 0;
        // One that is neither written nor read, such as a count of rare events, stays an output.
        let has_contents = memory.is_table || !matches!(memory.contents, Contents::Zeros);
        if memory.purpose == Purpose::Input
            || (!is_written && (has_contents || is_blind || probe.reads(step, index, 0)?))
        {
            inputs.push(index);
        }
    }
    Ok(inputs)
}

/// The user's choice, or else an image, or else what the last pass writes, with colours first.
fn choose_shown(step: &Step, flags: &KernelFlags, probe: &Probe, inputs: &[usize]) -> Result<usize> {
    let rank = |&index: &usize| {
        let memory = &step.memories[index];
        let is_idle = probe.traces[index].end == 0 && !memory.is_image;
        // An earlier merit outweighs all the later ones.
        let merits = [
            flags.says(&memory.name, "output"),
            !is_idle,
            !is_idle || names::is_output(&memory.name),
            !inputs.contains(&index),
            memory.is_image,
            memory.items.is_none(),
            step.passes.last().is_some_and(|pass| pass.takes(index)),
            !memory.is_declared_read,
            memory.layout.channels > 2,
        ];
        // If nothing was written, the output is usually the last argument.
        (merits, if is_idle { index as isize } else { -(index as isize) })
    };
    let writable = (0..step.memories.len()).filter(|&index| step.memories[index].purpose == Purpose::Output);
    writable.max_by_key(rank).context("it has no output: give it an image2d_t or a global buffer")
}

/// Some kernels take the channel from `get_global_id(2)`, and so wrote only one channel in the trial. If the user
/// has said that there are more, such a kernel gets a layer of work items for each. Returns warnings.
fn deepen_grids(step: &mut Step, probe: &Probe) -> Vec<String> {
    let (output, mut warnings) = (&step.memories[step.shown], Vec::new());
    let writes_one =
        output.is_plain_numbers() && written_channels(output, probe.traces[step.shown], probe) == 1;
    for pass in step.passes.iter_mut().filter(|pass| pass.tokens.asks_for_dimension_two()) {
        if writes_one && output.layout.channels > 1 {
            pass.grid.depth = output.layout.channels as u32;
        } else {
            let (kernel, name) = (pass.kernel.name(), &output.name);
            warnings.push(format!(
                "`{kernel}` asks for a third dimension, which is one work item deep unless it is for the channels of --arg {name}=rgb"
            ));
        }
    }
    warnings
}

/// What is wrong with how far the step writes. An output that evolves may change in only a few places.
fn complaints(step: &Step, probe: &Probe) -> Vec<String> {
    let ([width, height], mut complaints) = (probe.shape.size, Vec::new());
    let takes_width = step.uses(|source| matches!(source, Source::Size(0) | Source::Side | Source::Pixels));
    let knows_width =
        takes_width || step.passes.iter().any(|pass| pass.grid.flat || pass.tokens.has("get_global_size"));
    if !knows_width && !step.output().is_image {
        complaints.push(format!(
            "`{}` takes no width: if it has a size built in, give the same with --size",
            step.name()
        ));
    }
    for (memory, trace) in step.memories.iter().zip(&probe.traces).filter(|(memory, _)| !memory.is_image) {
        let allowed = area(probe.shape.covered).max(memory.items.map_or(0, |items| items as usize + 1024));
        if trace.end > allowed * memory.layout.slots {
            let (name, past) = (&memory.name, trace.end - elements(memory, probe) * memory.layout.slots);
            complaints.push(format!(
                "the kernel writes {past} numbers past the end of `{name}`. Check its indices at the edges, and that dimension 0 is the column of a {width}x{height} picture"
            ));
        }
    }

    let (output, trace) = (step.output(), probe.traces[step.shown]);
    let numbers = area(probe.shape.size) * if output.is_image { 1 } else { output.layout.slots };
    let share = trace.density * trace.end as f64 / numbers as f64;
    // Alpha is often left out, and particles and brushes draw only here and there.
    let enough =
        if output.is_image || output.layout.slots < 4 { ENOUGH_WRITTEN } else { 0.75 * ENOUGH_WRITTEN };
    let is_sparse = output.evolves
        || output.is_cleared
        || (output.is_image && step.passes.iter().any(|pass| pass.grid.flat) && step.memories.len() > 1)
        || step.uses(|source| matches!(source, Source::Buttons(_) | Source::Mouse(_)))
        || step.passes.iter().any(|pass| pass.grid.depth > 1 || pass.grid.items.is_some());
    if share < enough && !is_sparse {
        let square = f64::from(width.min(height)) / f64::from(width.max(height));
        let sliders: Vec<&str> = step
            .bindings()
            .filter(|binding| binding.is_whole() && binding.has_slider())
            .map(|binding| binding.name.as_str())
            .collect();
        let cause = if (share - square).abs() < 0.02 {
            "It seems to take dimension 0 for the row, and here that is the column: swap the two, or give a square --size".into()
        } else if !sliders.is_empty() {
            format!("If `{}` is a size, give it with --arg", sliders.join("` or `"))
        } else {
            "Check its bounds, and give any size that it has built in with --size".into()
        };
        complaints.push(format!(
            "the kernel writes only {:.0}% of `{}`. {cause}",
            100.0 * share,
            output.name
        ));
    }
    complaints
}

/// Whether the kernels test for the picture's edge, so that work items beyond it write nothing.
fn keeps_in_bounds(step: &mut Step, probe: &Probe) -> Result<bool> {
    if step.memories.iter().all(|memory| memory.is_image || memory.is_table) {
        return Ok(true);
    }
    let has_groups = step.passes.iter().any(|pass| !pass.grid.flat && pass.grid.group.is_some());
    if !has_groups || !step.uses(|source| matches!(source, Source::Size(0) | Source::Side)) {
        return Ok(false);
    }
    // Odd sides make sure that the groups reach beyond the edge, as they may when the window is resized.
    let size = probe.shape.size.map(|side| (side - 1) | 1);
    step.keeps_in_bounds = true;
    let traces = Probe::take(step, size)?.traces;
    let mut pictures =
        step.memories.iter().zip(traces).filter(|(memory, _)| !memory.is_image && memory.items.is_none());
    Ok(pictures.all(|(memory, trace)| trace.end <= area(size) * memory.layout.slots))
}

/// Shows the memory `index` as points. Unless something else places them, they start at random.
fn show_as_points(step: &mut Step, index: usize) -> Result<()> {
    step.shown = newest(&step.memories, index);
    let memory = &mut step.memories[step.shown];
    let name = &memory.name;
    ensure!(!memory.is_image, "`{name}` is an image, and points are a buffer");
    let items = memory.items.with_context(|| format!("say how many points `{name}` has, with --items N"))?;
    ensure!(
        memory.layout.channels >= 2,
        "a point needs x and y, so make `{name}` a buffer of float2 or float4"
    );
    if matches!(memory.contents, Contents::Zeros) && step.init.is_none() {
        // A fourth number, which is often a mass, is filled in as 1.
        let layout = Layout { channels: memory.layout.channels.min(3), ..memory.layout };
        memory.contents = Contents::Data(Data::noise([items, 1], layout, Some([-1.0, 1.0])));
    }
    Ok(())
}

/// Gives a file that was dropped on the window to the first input, or else to the output.
fn take_dropped_file(step: &mut Step, flags: &KernelFlags) -> Result<()> {
    let Some(path) = &flags.dropped else { return Ok(()) };
    let inputs = (0..step.memories.len()).filter(|&index| step.memories[index].purpose == Purpose::Input);
    let index = inputs.min_by_key(|&index| step.memories[index].is_table).unwrap_or(step.shown);
    let memory = &mut step.memories[index];
    let data = Data::open(path).with_context(|| format!("the argument `{}`", memory.name))?;
    memory.contents = Contents::Data(data);
    Ok(())
}

/// Pairs each input that has no file with an output like it. The input then holds that output's last step.
fn pair_inputs(step: &mut Step, flags: &KernelFlags) {
    let memories = &mut step.memories;
    let mut free: Vec<usize> =
        (0..memories.len()).filter(|&at| memories[at].purpose == Purpose::Output).collect();
    for index in 0..memories.len() {
        let input = &memories[index];
        if input.purpose != Purpose::Input || input.data().is_some() {
            continue;
        }
        let is_namesake = |output: &Memory| names::stem(&output.name) == names::stem(&input.name);
        // A particle's velocity is not its last position, although the two are alike.
        let is_meant = |at: usize| {
            let says_so = is_namesake(&memories[at]) || names::is_output(&memories[at].name);
            says_so || !memories[at].evolves || (input.is_declared_read && flags.items.is_none())
        };
        let candidates = free.iter().copied().filter(|&at| memories[at].is_like(input) && is_meant(at));
        let best = candidates.min_by_key(|&at| (!is_namesake(&memories[at]), memories[at].is_declared_read));
        let Some(output) = best else { continue };
        free.retain(|&at| at != output);
        if matches!(input.contents, Contents::Noise(_)) {
            memories[output].contents = input.contents.clone();
        }
        memories[index].purpose = Purpose::Previous(output);
    }
}

/// Fails if an input would hold nothing but zeros. In a simulation, only inputs that are `const` or tables count.
fn check_inputs_have_data(step: &Step) -> Result<()> {
    let evolves = step.memories.iter().any(|memory| memory.evolves);
    for (index, input) in step.memories.iter().enumerate() {
        let has_start = !matches!(input.contents, Contents::Zeros)
            || step.init.as_ref().is_some_and(|init| init.takes(index))
            || (evolves && !input.is_declared_read && !input.is_table);
        ensure!(
            input.purpose != Purpose::Input || has_start,
            "the input `{0}` has no data: give it a PNG, a JPEG, an .npy or a list with --arg {0}=...",
            input.name
        );
    }
    Ok(())
}
