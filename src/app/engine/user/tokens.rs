//! The few facts about a kernel that the driver does not report, so that they must be read from its source.

/// The words and signs of OpenCL C, without its comments.
pub struct Tokens(pub Vec<String>);

impl Tokens {
    /// Keeps the body of the function `entry`, the bodies of all that it calls, and what stands outside braces.
    pub fn reached_from(&self, entry: &str) -> Self {
        // Cut the file into heads and bodies. A body ends where its outermost brace closes.
        let (mut functions, mut start, mut depth) = (Vec::new(), 0, 0);
        for (at, token) in self.0.iter().enumerate() {
            depth += i32::from(token == "{") - i32::from(token == "}");
            if (depth == 0 && token == "}") || at + 1 == self.0.len() {
                let item = &self.0[start..=at];
                functions
                    .push(item.split_at(item.iter().position(|token| token == "{").unwrap_or(item.len())));
                start = at + 1;
            }
        }
        // The parameters of kernels are left out, since one kernel's say nothing about another.
        let mut tokens = Vec::new();
        for (head, _) in &functions {
            tokens.extend_from_slice(
                &head[..head.iter().rposition(|token| is_kernel(token)).unwrap_or(head.len())],
            );
        }
        let mut called = vec![entry];
        while let Some(index) =
            functions.iter().position(|(head, _)| calls(head).any(|name| called.contains(&name)))
        {
            let (_, body) = functions.swap_remove(index);
            called.extend(calls(body));
            tokens.extend_from_slice(body);
        }
        Self(tokens)
    }

    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        let heads = self.0.split(|token| is_kernel(token)).skip(1);
        heads.filter_map(|head| head.iter().skip_while(|token| *token != "void").nth(1)).map(String::as_str)
    }

    /// Whether `word` appears.
    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|token| token == word)
    }

    /// Whether it asks for its place in the grid, and only ever in the first dimension.
    pub fn asks_only_for_dimension_zero(&self) -> bool {
        let is_query = |call: &&[String]| ["get_global_id", "get_group_id"].contains(&call[0].as_str());
        let mut queries = self.0.windows(3).filter(is_query).peekable();
        queries.peek().is_some() && queries.all(|call| call[2].trim_end_matches(['u', 'U']) == "0")
    }

    pub fn asks_for_dimension_two(&self) -> bool {
        self.0.windows(3).any(|call| call == ["get_global_id", "(", "2"])
    }

    /// Whether its result may depend on the size of its work groups.
    pub fn uses_groups(&self) -> bool {
        ["get_local_id", "get_local_size", "local", "__local"].iter().any(|word| self.has(word))
    }

    /// The tokens after each `word`.
    fn after<'a>(&'a self, word: &'a str) -> impl Iterator<Item = &'a [String]> {
        (0..self.0.len()).filter(move |&at| self.0[at] == word).map(|at| &self.0[at + 1..])
    }

    /// Whether the image `name` goes to `read_imageui`, say: that has the `verb` `read_image` and the `suffix` `ui`.
    pub fn uses_image_as(&self, name: &str, verb: &str, suffix: &str) -> bool {
        let calls = self.0.windows(3).filter(|call| call[2] == name);
        let suffixes: Vec<&str> = calls.filter_map(|call| call[0].strip_prefix(verb)).collect();
        // If no call names the image, it may have another name inside a function that it is passed to.
        if suffixes.is_empty() { self.has(&format!("{verb}{suffix}")) } else { suffixes.contains(&suffix) }
    }

    /// The value of a whole number, or of a macro that is one.
    fn constant(&self, token: &str) -> Option<u32> {
        let mut definitions =
            self.after("define").filter(|rest| rest.first().is_some_and(|name| name == token));
        let text = definitions.next().and_then(|rest| rest.iter().skip(1).find(|token| *token != "("));
        text.map_or(token, String::as_str).trim_end_matches(['u', 'U']).parse().ok()
    }

    /// The first `local` array's name, and the largest work group that it seems to be meant for. For example,
    /// `tile[18][18]` and `tile[16 * 16]` both suggest 16x16.
    pub fn first_local_array(&self, flat: bool) -> Option<(&str, Option<[u32; 2]>)> {
        // A side such as `TILE + 2` or `18` has room for a halo.
        let side = |tokens: &[String]| {
            let value = tokens.iter().find(|token| *token != "(").and_then(|token| self.constant(token))?;
            Some(if tokens.len() > 1 { value } else { 1 << value.max(1).ilog2() })
        };
        self.after("local").chain(self.after("__local")).find_map(|rest| {
            let end = rest.iter().position(|token| ["[", ";", ",", ")", "="].contains(&token.as_str()));
            let bracket = end.filter(|&at| at > 0 && rest[at] == "[")?;
            let (next, first) = after_brackets(&rest[bracket..])?;
            let group = match after_brackets(next).filter(|_| next[0] == "[") {
                Some((_, second)) => side(second).zip(side(first)).map(Into::into),
                None if flat => side(first).map(|items| [items, 1]),
                None if first.iter().any(|token| token == "*") => side(first).map(|side| [side; 2]),
                None => side(first).map(|items| [1 << (items.max(1).ilog2() / 2); 2]),
            };
            Some((rest[bracket - 1].as_str(), group))
        })
    }

    /// The type that `name` stands for, if exactly one `typedef` says; otherwise `name`.
    pub fn resolve(&self, name: &str) -> String {
        let declarations = self
            .0
            .split(|token| token == ";")
            .filter(|tokens| tokens.last().is_some_and(|last| last == name));
        let meanings = declarations.filter_map(|tokens| {
            Some(&tokens[tokens.iter().position(|token| token == "typedef")? + 1..tokens.len() - 1])
        });
        match meanings.collect::<Vec<&[String]>>()[..] {
            [only] => only.join(" "),
            _ => name.to_owned(),
        }
    }
}

fn is_kernel(token: &str) -> bool {
    token == "kernel" || token == "__kernel"
}

/// The names that have a `(` after them.
fn calls(tokens: &[String]) -> impl Iterator<Item = &str> {
    let is_call = |pair: &&[String]| pair[1] == "(" && pair[0].contains(char::is_alphabetic);
    tokens.windows(2).filter(is_call).map(|pair| pair[0].as_str())
}

/// Splits `[16][8];` into what follows its first pair of brackets, `[8];`, and what is inside them, `16`.
fn after_brackets(tokens: &[String]) -> Option<(&[String], &[String])> {
    let mut depth = 0;
    let end = tokens.iter().position(|token| {
        depth +=
            i32::from(["[", "("].contains(&token.as_str())) - i32::from(["]", ")"].contains(&token.as_str()));
        depth <= 0
    })?;
    (end > 0).then(|| (&tokens[end + 1..], &tokens[1..end]))
}

pub fn tokenise(mut text: &str) -> Vec<String> {
    let mut tokens = Vec::new();
    loop {
        text = text.trim_start();
        let Some(first) = text.chars().next() else { return tokens };
        if let Some((start, end)) =
            [("//", "\n"), ("/*", "*/")].into_iter().find(|(start, _)| text.starts_with(start))
        {
            text = text[start.len()..].split_once(end).map_or("", |(_, rest)| rest);
            continue;
        }
        let word = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
        let (token, rest) = text.split_at(word.max(first.len_utf8()));
        tokens.push(token.to_owned());
        text = rest;
    }
}
