//! Splitting text that people wrote into words, signs and numbers.

use std::collections::HashMap;

use anyhow::{Result, anyhow, bail, ensure};

use crate::fractal::Decimal;

#[derive(Debug)]
pub enum Kind {
    /// In lower case.
    Word(String),
    Sign(char),
    /// Without its sign. A bad number matters only if it turns out to be part of the location.
    Number(Result<Decimal>),
}

#[derive(Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// As it was written.
    pub text: &'a str,
    /// Whether white space comes before it, and whether that holds a line's end.
    pub spaced: bool,
    pub starts_line: bool,
}

const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
/// No zoom or limit is written with this many digits in a row.
const LONG_RUN: usize = 11;
const NARROWEST_WRAP: usize = 24;
const MAGNITUDES: [(&str, i32); 4] = [("thousand", 3), ("million", 6), ("billion", 9), ("trillion", 12)];

/// Spells every dash, product and power in one way, and drops what is only decoration.
pub fn simplify(text: &str) -> String {
    let mut simple = String::new();
    let mut raised = false;
    for character in text.replace("\\\n", "").replace("10**", "10^").chars() {
        let digit = DIGITS.iter().zip('0'..).find(|(raised, _)| **raised == character);
        let high = digit.map(|(_, digit)| digit).or((character == '⁻').then_some('-'));
        if high.is_some() && !raised {
            simple.push('^');
        }
        raised = high.is_some();
        match high.unwrap_or(character) {
            dash if Decimal::DASHES.contains(&dash) => simple.push('-'),
            '×' | '·' | '⋅' => simple.push('*'),
            '≈' | '\u{ff1a}' => simple.push('='),
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' => {}
            wide @ '\u{ff01}'..='\u{ff5e}' => simple.extend(char::from_u32(u32::from(wide) - 0xfee0)),
            other => simple.push(other),
        }
    }
    simple
}

/// Joins the lines of long numbers that were plainly wrapped. A break is plain if a long run of digits
/// follows it, or if the text is broken at that same column elsewhere.
pub fn unwrap(text: &str) -> String {
    let lines: Vec<&str> = text.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    // For each line, its width and the digits that could go on from it.
    let mut breaks: Vec<Option<(usize, usize)>> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let rest = line.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_in_fraction =
            rest.ends_with(['.', ',']) || (rest.is_empty() && matches!(breaks.last(), Some(Some(_))));
        let next = lines.get(index + 1).filter(|next| is_in_fraction && !next.starts_with(' '));
        let more = next.and_then(|next| Cursor(next).more_digits());
        breaks.push(more.map(|digits| (line.chars().count(), digits.len())));
    }
    let mut at_column: HashMap<usize, u32> = HashMap::new();
    for (width, _) in breaks.iter().flatten() {
        *at_column.entry(*width).or_default() += 1;
    }
    let is_plain = |(width, digits): (usize, usize)| {
        digits >= LONG_RUN || (width >= NARROWEST_WRAP && at_column[&width] > 1)
    };
    let ends = breaks.into_iter().map(|found| if found.is_some_and(is_plain) { "" } else { "\n" });
    lines.into_iter().zip(ends).flat_map(<[&str; 2]>::from).collect()
}

pub fn split(mut text: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    loop {
        let start = text.trim_start();
        let space = &text[..text.len() - start.len()];
        let Some(first) = start.chars().next() else { return tokens };
        let mut cursor = Cursor(start);
        let kind = if first.is_ascii_digit() || starts_with_fraction(start, '.') {
            // Cardioid's own `--center 0,1` is two numbers.
            let decimal_comma = !matches!(&tokens[..], [.., a, b] if (a.text, b.text) == ("-", "center"))
                && !matches!(&tokens[..], [.., a, b, _] if (a.text, b.text) == ("-", "center"));
            Kind::Number(cursor.number(decimal_comma))
        } else if first.is_alphabetic() {
            Kind::Word(cursor.word())
        } else {
            cursor.0 = &start[first.len_utf8()..];
            Kind::Sign(first)
        };
        let (spaced, starts_line) = (!space.is_empty(), space.contains('\n') || tokens.is_empty());
        tokens.push(Token { kind, text: &start[..start.len() - cursor.0.len()], spaced, starts_line });
        text = cursor.0;
    }
}

fn starts_with_fraction(text: &str, mark: char) -> bool {
    text.strip_prefix(mark).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// The text that is still to be read.
#[derive(Clone, Copy)]
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn take(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.find(|c| !wanted(c)).unwrap_or(self.0.len()));
        taken
    }

    fn digits(&mut self) -> &'a str {
        self.take(|c| c.is_ascii_digit())
    }

    fn word(&mut self) -> String {
        self.take(char::is_alphabetic).to_lowercase()
    }

    fn skip_blanks(&mut self) -> &mut Self {
        self.take(|c| c.is_whitespace() && c != '\n');
        self
    }

    fn eat(&mut self, choices: &str) -> Option<char> {
        let first = self.0.chars().next().filter(|&first| choices.contains(first))?;
        self.0 = &self.0[first.len_utf8()..];
        Some(first)
    }

    /// Moves on only if `read` finds what it looks for.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let found = read(&mut ahead)?;
        *self = ahead;
        Some(found)
    }

    fn number(&mut self, decimal_comma: bool) -> Result<Decimal> {
        let start = self.0;
        let mut text = self.whole_part();
        let mark = self.attempt(|ahead| {
            let mark = ahead.eat(if decimal_comma { ".," } else { "." })?;
            let mut beyond = *ahead;
            let is_fraction = !beyond.digits().is_empty() || (mark == '.' && beyond.exponent().is_some());
            (is_fraction && !(mark == ',' && starts_with_fraction(beyond.0, '.'))).then_some(mark)
        });
        if let Some(mark) = mark {
            text = format!("{text}{mark}{}", self.fraction());
        }
        if let Some(exponent) = self.exponent() {
            text = format!("{text}e{exponent}");
        }
        let mut value = text.parse::<Decimal>();
        if let Some(power) = self.power() {
            value = value.and_then(|base| raise(&base, power));
        } else if let Some((base, power)) = self.factor() {
            value = value.and_then(|value| Ok(&value * &raise(&base.parse()?, power)?));
        }

        let mut ahead = *self;
        let suffix = ahead.word();
        let runs_on = ['.', '/', '^'].iter().any(|&sign| starts_with_fraction(self.0, sign));
        if runs_on || self.0.starts_with('%') || !["", "i", "j", "x"].contains(&suffix.as_str()) {
            self.take(|c| c.is_alphanumeric() || "./%^".contains(c));
            let written: String = start[..start.len() - self.0.len()].chars().take(40).collect();
            bail!("{written:?} is not a decimal number");
        }
        value
    }

    /// The digits before the decimal mark. `1,000,000` and `2 500` are read as groups of three, but `1,500` is
    /// not, because its comma may be a decimal mark.
    fn whole_part(&mut self) -> String {
        let first = self.digits();
        let grouped = |ahead: &mut Self| {
            let mark = ahead.0.chars().next().filter(|mark| ",.' \u{2009}\u{202f}_".contains(*mark))?;
            let mut groups = vec![first];
            let group = |ahead: &mut Self| {
                ahead.eat(mark.encode_utf8(&mut [0; 4]))?;
                Some(ahead.digits()).filter(|digits| digits.len() == 3)
            };
            groups.extend(std::iter::from_fn(|| ahead.attempt(group)));
            let needed =
                if mark == '.' || (mark == ',' && !starts_with_fraction(ahead.0, '.')) { 3 } else { 2 };
            (groups.len() >= needed && (1..=3).contains(&first.len()) && !first.starts_with('0'))
                .then(|| groups.concat())
        };
        self.attempt(grouped).unwrap_or_else(|| first.into())
    }

    /// The digits that come next, unless they start a decimal number or count iterations.
    fn more_digits(&mut self) -> Option<&'a str> {
        let digits = self.skip_blanks().digits();
        let mut beyond = *self;
        let is_own_number = ['.', ','].iter().any(|&mark| starts_with_fraction(beyond.0, mark));
        let is_limit = beyond.skip_blanks().word().starts_with("iter")
            && beyond.skip_blanks().eat(":=0123456789").is_none();
        (!digits.is_empty() && !is_own_number && !is_limit).then_some(digits)
    }

    /// The digits after the decimal mark. Spaces may part them, as in `0.743 643 887`, if they make three or
    /// more equal groups, or long runs.
    fn fraction(&mut self) -> String {
        let (mut groups, mut ahead) = (vec![self.digits()], *self);
        groups.extend(std::iter::from_fn(|| ahead.attempt(Self::more_digits)));
        let sizes: Vec<usize> = groups.iter().map(|group| group.len()).collect();
        let is_grouped = match sizes[..] {
            [first, size, ref others @ .., last] if size >= 3 && (first == size || size >= LONG_RUN) => {
                last <= size && others.iter().all(|&other| other == size)
            }
            _ => sizes[1..].iter().all(|&size| size >= LONG_RUN),
        };
        if !is_grouped {
            return groups[0].into();
        }
        *self = ahead;
        groups.concat()
    }

    /// The -5 of `e-5`.
    fn exponent(&mut self) -> Option<String> {
        self.attempt(|ahead| {
            ahead.take(char::is_whitespace);
            ahead.eat("eE")?;
            let sign = ahead.skip_blanks().eat("+-").unwrap_or('+');
            ahead.take(char::is_whitespace);
            Some(ahead.digits()).filter(|digits| !digits.is_empty()).map(|digits| format!("{sign}{digits}"))
        })
    }

    /// The -5 of `^-5`, `^(-5)` or `^{-5}`.
    fn power(&mut self) -> Option<f64> {
        self.attempt(|ahead| {
            ahead.skip_blanks().eat("^")?;
            let bracket = ahead.skip_blanks().eat("({");
            let (sign, whole) = (ahead.eat("+-").unwrap_or('+'), ahead.digits());
            let mut fraction = "";
            if starts_with_fraction(ahead.0, '.') {
                ahead.eat(".");
                fraction = ahead.digits();
            }
            if bracket.is_some() {
                ahead.eat(")}");
            }
            format!("{sign}{whole}.{fraction}").parse().ok()
        })
    }

    /// The base and the power of `* 10^3` or of `million`.
    fn factor(&mut self) -> Option<(&'a str, f64)> {
        let written_out = |ahead: &mut Self| {
            let word = ahead.skip_blanks().word();
            MAGNITUDES.iter().find(|(name, _)| *name == word).map(|(_, zeros)| ("10", f64::from(*zeros)))
        };
        self.attempt(written_out).or_else(|| {
            self.attempt(|ahead| {
                ahead.skip_blanks().eat("*xX")?;
                Some((ahead.skip_blanks().digits(), ahead.power()?))
            })
        })
    }
}

fn raise(base: &Decimal, power: f64) -> Result<Decimal> {
    let logarithm = if *base == Decimal::from(10) { power } else { power * base.log10() };
    ensure!(logarithm.abs() <= Decimal::MAX_DIGITS as f64, "the power {base}^{power} is out of range");
    match base.to_f64().powf(power) {
        small if (1.0..1e15).contains(&small) && small.fract() == 0.0 => {
            small.to_string().parse().map_err(|_| anyhow!("{base}^{power} is not a number"))
        }
        _ => Ok(Decimal::from_log10(logarithm)),
    }
}
