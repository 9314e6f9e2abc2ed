//! What each argument is given, in words.

use cardioid::cl::{Edge, Filter};

use super::binding::{Contents, Memory, Purpose, Role};
use super::display::Kind;
use super::pass::INIT;
use super::{Binding, Source, UserKernel};

/// An argument's meaning and, if that is a guess, what `--arg NAME=` takes to override it.
pub struct Meaning {
    pub text: String,
    pub choices: Option<&'static str>,
}

impl UserKernel {
    /// The main kernel's arguments, and then the sliders that only `init` has.
    pub fn bindings(&self) -> impl Iterator<Item = &Binding> {
        let is_extra = |binding: &&Binding| {
            binding.has_slider() && self.main.bindings.iter().all(|main| main.name != binding.name)
        };
        self.main
            .bindings
            .iter()
            .chain(self.init.iter().flat_map(|(init, _)| &init.bindings).filter(is_extra))
    }

    /// Sets the sliders of every argument called `name`.
    pub(super) fn set_sliders(&mut self, name: &str, values: &[f64]) {
        let all = self
            .main
            .bindings
            .iter_mut()
            .chain(self.init.iter_mut().flat_map(|(init, _)| &mut init.bindings));
        for binding in all.filter(|binding| binding.name == name && binding.sources.len() == values.len()) {
            binding.sources = values.iter().copied().map(Source::Slider).collect();
        }
    }

    /// The name of the output that is shown.
    pub fn output_name(&self) -> &str {
        &self.main.bindings[self.shown].name
    }

    /// An input from a file that could instead be what the output starts as.
    pub fn fixed_input(&self) -> Option<&str> {
        let output = self.main.bindings[self.shown].memory()?;
        let is_alike = |input: &Memory| {
            (input.purpose, input.is_image, input.layout, input.is_table)
                == (Purpose::Input, output.is_image, output.layout, false)
        };
        self.main
            .bindings
            .iter()
            .find(|binding| binding.memory().is_some_and(is_alike))
            .map(|binding| binding.name.as_str())
    }

    pub fn meaning(&self, binding: &Binding) -> Meaning {
        let (text, choices): (String, Option<&str>) = match &binding.role {
            Role::Numbers(_) => {
                (binding.sources.iter().map(Source::to_string).collect::<Vec<String>>().join("; "), None)
            }
            Role::Log => ("the debug log".into(), None),
            &Role::Local(element, count) => {
                let elements = self.main.local_bytes(element, count, self.device()) / element;
                (format!("local memory, {elements} elements"), count.is_none().then_some("COUNT"))
            }
            Role::Sampler(filter, edge) => {
                let filter = if *filter == Filter::Linear { "blended pixels" } else { "the nearest pixel" };
                let edge = match edge {
                    Edge::Repeat => "coordinates from 0 to 1, repeating",
                    Edge::Zero => "zero beyond the edge",
                    _ => "the edge extended",
                };
                (format!("{filter}, {edge}"), Some("linear, repeat or zero"))
            }
            Role::Memory(memory) => self.meaning_of_memory(&binding.name, memory),
        };
        Meaning { text, choices }
    }

    fn meaning_of_memory(&self, name: &str, memory: &Memory) -> (String, Option<&'static str>) {
        let contents = match &memory.contents {
            Contents::Data(data) => &data.origin,
            Contents::Noise(_) => "noise",
            Contents::Zeros if self.init.is_some() => INIT,
            Contents::Zeros => "zeros",
        };
        let is_one_number = !memory.is_image
            && !memory.is_table
            && !self.main.bindings.iter().any(|binding| {
                binding.name == name && binding.type_name.contains(|c: char| c.is_ascii_digit())
            });
        let choices = is_one_number.then_some("grey, rgb or rgba");
        match memory.purpose {
            Purpose::Previous(output) => {
                (format!("the last step's {}", self.main.bindings[output].name), Some("FILE"))
            }
            Purpose::Input => {
                let channels =
                    ["", "", "", " as rgb", " as rgba"].get(memory.layout.channels).filter(|_| is_one_number);
                (format!("input: {contents}{}", channels.unwrap_or(&"")), choices)
            }
            Purpose::Output if name != self.output_name() => {
                ("an output that is not shown".into(), Some("output"))
            }
            Purpose::Output => {
                let start =
                    if self.is_simulation { format!(", starting from {contents}") } else { String::new() };
                let choices = match self.display.kind {
                    _ if self.is_simulation && contents == "zeros" => Some("noise or FILE"),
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
        format!(
            "kernel {}, on {}:{}",
            self.name(),
            self.main.grid.describe(),
            self.bindings().map(line).collect::<String>()
        )
    }
}
