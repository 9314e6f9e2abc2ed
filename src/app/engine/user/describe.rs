//! What each argument is given, in words.

use super::binding::{Meaning, Role};
use super::display::Kind;
use super::memory::{Contents, Memory, Purpose, is_paired};
use super::step::INIT;
use super::{Binding, Source, UserKernel};

impl UserKernel {
    /// The passes' arguments, each name once, and then the sliders that only `init` has.
    pub fn bindings(&self) -> Vec<&Binding> {
        let of_passes = self.step.passes.iter().flat_map(|pass| &pass.bindings);
        let of_init = self.step.init.iter().flat_map(|init| &init.bindings);
        let mut bindings: Vec<&Binding> = Vec::new();
        for binding in of_passes.chain(of_init.filter(|binding| binding.has_slider())) {
            if bindings.iter().all(|other| other.name != binding.name) {
                bindings.push(binding);
            }
        }
        bindings
    }

    /// Sets the sliders of every argument called `name`.
    pub(super) fn set_sliders(&mut self, name: &str, values: &[f64]) {
        let all = self.step.bindings_mut();
        for binding in all.filter(|binding| binding.name == name && binding.sources.len() == values.len()) {
            binding.sources = values.iter().copied().map(Source::Slider).collect();
        }
    }

    /// The name of the output that is shown.
    pub fn output_name(&self) -> &str {
        &self.step.output().name
    }

    /// An input from a file that could instead be what the output starts as.
    pub fn fixed_input(&self) -> Option<&str> {
        let is_alike = |input: &&Memory| {
            input.purpose == Purpose::Input && input.data().is_some() && input.is_like(self.step.output())
        };
        self.step.memories.iter().find(is_alike).map(|input| input.name.as_str())
    }

    pub fn meaning(&self, binding: &Binding) -> Meaning {
        let (text, choices): (String, Option<&str>) = match &binding.role {
            Role::Numbers(_) => {
                (binding.sources.iter().map(Source::to_string).collect::<Vec<String>>().join("; "), None)
            }
            Role::Log => ("the debug log".into(), None),
            Role::Fixed(_, meaning) => return meaning.clone(),
            &Role::Memory(index) => self.meaning_of_memory(index),
        };
        Meaning { text, choices }
    }

    fn meaning_of_memory(&self, index: usize) -> (String, Option<&'static str>) {
        let memory = &self.step.memories[index];
        let contents = match &memory.contents {
            Contents::Data(data) => &data.origin,
            Contents::Noise(_) => "noise",
            Contents::Zeros if self.step.init_to_run().is_some_and(|init| init.takes(index)) => INIT,
            Contents::Zeros => "zeros",
        };
        let is_one_number = memory.is_plain_numbers() && !memory.is_table;
        let choices = is_one_number.then_some("grey, rgb or rgba");
        match memory.purpose {
            Purpose::Previous(output) => {
                (format!("the last step's {}", self.step.memories[output].name), Some("FILE"))
            }
            Purpose::Input => {
                let channels =
                    ["", "", "", " as rgb", " as rgba"].get(memory.layout.channels).filter(|_| is_one_number);
                (format!("input: {contents}{}", channels.unwrap_or(&"")), choices)
            }
            Purpose::Output if index != self.step.shown => {
                let is_state =
                    is_paired(&self.step.memories, index) || (memory.evolves && memory.is_readable_output());
                let text = if is_state {
                    format!("state, starting from {contents}")
                } else {
                    "an output that is not shown".into()
                };
                (text, Some("output"))
            }
            Purpose::Output => {
                let start =
                    if self.is_simulation { format!(", starting from {contents}") } else { String::new() };
                let choices = match self.display.kind {
                    _ if self.is_simulation && contents == "zeros" => Some("noise or FILE"),
                    Kind::Points => None,
                    Kind::Counts | Kind::Packed => Some("counts, values or packed"),
                    Kind::Values => Some("LOW..HIGH, grey, rgb or rgba"),
                    _ => choices,
                };
                (format!("output: {}{start}", self.display.meaning()), choices)
            }
        }
    }

    /// Its arguments and what each is given, one a line.
    pub(super) fn describe(&self) -> String {
        let line = |binding: &Binding| {
            let (Meaning { text, choices }, name) = (self.meaning(binding), &binding.name);
            let choices = choices.map_or(String::new(), |choices| format!(" (or --arg {name}={choices})"));
            format!("\n  {:<28} {text}{choices}", format!("{} {name}", binding.type_name))
        };
        let mut grids: Vec<String> = self.step.passes.iter().map(|pass| pass.grid.describe()).collect();
        grids.dedup();
        let lines: String = self.bindings().into_iter().map(line).collect();
        format!("kernel {}, on {}:{lines}", self.name(), grids.join(" and then "))
    }
}
