//! Guesses, from a kernel's text, at how it uses its arguments. The driver tells only their types.

use super::Text;

/// What follows the bracket that closes the one at the start of `tokens`, and what is between the two.
fn after_brackets(tokens: &[String]) -> Option<(&[String], &[String])> {
    let mut depth = 0;
    let end = tokens.iter().position(|token| {
        depth +=
            i32::from(["[", "("].contains(&token.as_str())) - i32::from(["]", ")"].contains(&token.as_str()));
        depth <= 0
    })?;
    (end > 0).then(|| (&tokens[end + 1..], &tokens[1..end]))
}

fn strings(tokens: &[String], count: usize) -> Vec<&str> {
    tokens.iter().take(count).map(String::as_str).collect()
}

impl Text {
    /// The tokens after each `word`.
    fn after<'a>(&'a self, word: &'a str) -> impl Iterator<Item = &'a [String]> {
        (0..self.tokens.len()).filter(move |&at| self.tokens[at] == word).map(|at| &self.tokens[at + 1..])
    }

    /// The arguments of each call of a function whose name starts with `prefix`, and the rest of that name.
    fn calls<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a [String])> {
        self.tokens.iter().enumerate().filter_map(move |(at, token)| {
            Some((token.strip_prefix(prefix)?, after_brackets(&self.tokens[at + 1..])?.1))
        })
    }

    fn is_passed_to(&self, prefix: &str, name: &str) -> bool {
        self.calls(prefix).any(|(_, arguments)| arguments.iter().any(|token| token == name))
    }

    /// For each `name[...]`: its index, and whether it is read and whether it is written.
    fn accesses<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (&'a [String], bool, bool)> {
        self.after(name).filter(|rest| strings(rest, 1) == ["["]).filter_map(after_brackets).map(
            |(rest, index)| {
                let rest = if strings(rest, 1) == ["."] { rest.get(2..).unwrap_or_default() } else { rest };
                match strings(rest, 2)[..] {
                    ["=", "="] => (index, true, false),
                    ["=", ..] => (index, false, true),
                    ["+" | "-" | "*" | "/" | "|" | "&" | "^" | "%", "="] | ["+", "+"] | ["-", "-"] => {
                        (index, true, true)
                    }
                    _ => (index, true, false),
                }
            },
        )
    }

    /// Whether it can be seen to write the buffer `name`.
    pub(super) fn writes(&self, name: &str) -> bool {
        let stores = self.calls("vstore").any(|(_, arguments)| {
            arguments.rsplit(|token| token == ",").take(1).flatten().any(|token| token == name)
        });
        stores || self.is_passed_to("atom", name) || self.accesses(name).any(|(_, _, written)| written)
    }

    /// Whether it can be seen to read the buffer `name`.
    pub(super) fn reads(&self, name: &str) -> bool {
        self.is_passed_to("vload", name)
            || self.is_passed_to("atom", name)
            || self.accesses(name).any(|(_, read, _)| read)
    }

    /// Whether it sets an element of `name` before it reads any, so that what was there does not matter.
    pub(super) fn overwrites(&self, name: &str) -> bool {
        let statements = self.tokens.split(|token| token == ";");
        let first = statements
            .map(|statement| statement.iter().filter(|token| *token == name).count())
            .find(|&uses| uses > 0);
        let is_conditional =
            self.tokens.iter().take_while(|token| *token != name).any(|token| token == "frame");
        first == Some(1) && !is_conditional && self.accesses(name).next().is_some_and(|(_, read, _)| !read)
    }

    /// Whether the image `name` is used by the function `verb` + `suffix`, as in `read_image` + `ui`.
    pub(super) fn uses_image_as(&self, name: &str, verb: &str, suffix: &str) -> bool {
        let on_name: Vec<&str> = self
            .calls(verb)
            .filter(|(_, arguments)| strings(arguments, 1) == [name])
            .map(|(suffix, _)| suffix)
            .collect();
        // It may have another name inside a helper.
        if on_name.is_empty() { self.has(&format!("{verb}{suffix}")) } else { on_name.contains(&suffix) }
    }

    /// How many numbers of the buffer `name` make a pixel: 3 or 4 if its indices are multiples of that.
    pub(super) fn channels(&self, name: &str) -> usize {
        let vectors = self.calls("vload").chain(self.calls("vstore"));
        let mut widths = vectors.filter(|(_, arguments)| arguments.last().is_some_and(|last| last == name));
        let by_vector =
            widths.find_map(|(width, _)| width.parse().ok().filter(|width| [3, 4].contains(width)));
        by_vector.or_else(|| self.accesses(name).find_map(|(index, ..)| self.factor(index, 2))).unwrap_or(1)
    }

    /// The 3 or 4 that `expression` multiplies by, looking into variables up to `depth` deep.
    fn factor(&self, expression: &[String], depth: u32) -> Option<usize> {
        let value = |token: &str| match self.constant(token) {
            None if super::names::is_channels(token) => Some(4),
            value => value.filter(|value| [3, 4].contains(value)).map(|value| value as usize),
        };
        let in_product = expression.windows(2).find_map(|pair| match strings(pair, 2)[..] {
            ["*", token] | [token, "*"] => value(token),
            _ => None,
        });
        let shifted = expression.windows(3).any(|three| three == ["<", "<", "2"]).then_some(4);
        in_product.or(shifted).or_else(|| {
            let assignments =
                expression.iter().filter(|_| depth > 0).flat_map(|variable| self.after(variable));
            assignments.filter(|rest| matches!(strings(rest, 2)[..], ["=", next] if next != "=")).find_map(
                |rest| self.factor(rest.split(|token| token == ";" || token == ",").next()?, depth - 1),
            )
        })
    }

    /// The value of a whole number, or of a macro that is one.
    fn constant(&self, token: &str) -> Option<u32> {
        let mut definitions = self.after("define").filter(|rest| strings(rest, 1) == [token]);
        let text = definitions.next().and_then(|rest| rest.iter().skip(1).find(|token| *token != "("));
        text.map_or(token, String::as_str).trim_end_matches(['u', 'U']).parse().ok()
    }

    /// Whether it builds or takes apart colours that are packed in one number.
    pub(super) fn packs_colours(&self) -> bool {
        self.has_run(&["<", "<", "8"]) && self.has_run(&["<", "<", "16"])
    }

    /// Whether `name` stands on one side of `<` or `>`.
    pub(super) fn compares(&self, name: &str) -> bool {
        ["<", ">"].into_iter().any(|sign| {
            self.has_run(&[sign, name]) || self.has_run(&[sign, "=", name]) || self.has_run(&[name, sign])
        })
    }

    /// Whether these tokens come one after another. `_` stands for any.
    fn has_run(&self, run: &[&str]) -> bool {
        let matches = |tokens: &[String]| {
            tokens.iter().zip(run).all(|(token, wanted)| *wanted == "_" || token == wanted)
        };
        self.tokens.windows(run.len()).any(matches)
    }

    /// Whether `name` is a factor in a sum, as a row's length is in `y * name + x`.
    pub(super) fn multiplies_by(&self, name: &str) -> bool {
        [["*", name, "+"].as_slice(), &[name, "*", "_", "+"], &["+", "_", "*", name], &["+", name, "*"]]
            .iter()
            .any(|run| self.has_run(run))
    }

    pub(super) fn divides_by(&self, name: &str) -> bool {
        self.has_run(&["/", name]) || self.has_run(&["%", name])
    }

    /// For each `local` array, the largest work group that it seems to be meant for.
    pub(super) fn local_arrays(&self, flat: bool) -> impl Iterator<Item = (&str, Option<[u32; 2]>)> {
        let declarations = self.after("local").chain(self.after("__local"));
        let declarations = declarations.filter_map(|rest| {
            rest.split(|token| [";", ",", ")", "="].contains(&token.as_str())).next().map(|head| (head, rest))
        });
        declarations.filter_map(move |(head, rest)| {
            let bracket = head.iter().position(|token| token == "[").filter(|&at| at > 0)?;
            let (next, first) = after_brackets(&rest[bracket..])?;
            let second = after_brackets(next).filter(|_| next[0] == "[").map(|(_, second)| second);
            // A side such as `TILE + 2` or `18` has room for a halo.
            let side = |tokens: &[String]| {
                let value =
                    tokens.iter().find(|token| *token != "(").and_then(|token| self.constant(token))?;
                Some(if tokens.len() > 1 { value } else { 1 << value.max(1).ilog2() })
            };
            let group = match second {
                Some(second) => side(second).zip(side(first)).map(Into::into),
                None if flat => side(first).map(|items| [items, 1]),
                None if first.iter().any(|token| token == "*") => side(first).map(|side| [side; 2]),
                None => side(first).map(|items| [1 << (items.max(1).ilog2() / 2); 2]),
            };
            Some((head[bracket - 1].as_str(), group))
        })
    }
}
