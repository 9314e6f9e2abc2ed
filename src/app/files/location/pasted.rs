//! Finding a centre, a zoom and an iteration limit in text that people wrote.
//!
//! Whatever could be read in two ways is refused.

use anyhow::{Result, anyhow, bail, ensure};

use super::tokens::{self, Kind, Token};
use super::{Location, at_key, not_a_location};
use crate::fractal::{Decimal, Iteration, Scene, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Field {
    Re,
    Im,
    Zoom,
    Limit,
    /// The view's extent, which each program measures in a way of its own.
    Extent,
    /// Programs differ in its sense and its unit, so it is not applied.
    Rotation,
    /// A number that says nothing about the place.
    Other,
}

const NAMES: &[(Field, &str)] = &[
    (Field::Re, "re real x cx cr xcenter xcentre centerx centrex centerre centerreal"),
    (Field::Im, "im imag imaginary y cy ci ycenter ycentre centery centrey centerim centerimag"),
    (Field::Zoom, "zoom zoomed magnification magnified mag magn"),
    (Field::Limit, "iterations iteration iters iter maxiter maxiters maxiterations"),
    (Field::Extent, "radius diameter size scale span depth"),
    (Field::Rotation, "rotation rotate rotated angle turned"),
    (Field::Other, "escape bailout period image"),
];

/// Words that may stand between a name and its number.
const FILLERS: &str = "part axis value coordinate coord center centre c level factor depth limit count max \
                       radius size is was of in to at by about around";

fn field_of(word: &str) -> Option<Field> {
    NAMES.iter().find(|(_, names)| names.split(' ').any(|name| name == word)).map(|(field, _)| *field)
}

/// Whether the word can come after its number, as in "5000 iterations".
fn can_follow(word: &str) -> bool {
    ["zoom", "magnification", "iterations", "iters"].contains(&word)
}

/// A number with its sign, and the tokens that it was read from.
struct Found {
    value: Decimal,
    start: usize,
    end: usize,
}

struct Reader<'a> {
    tokens: Vec<Token<'a>>,
    /// The tokens whose meaning is known.
    claimed: Vec<bool>,
    values: Vec<(Field, Decimal)>,
    /// What is wrong with each name that has something other than a number after it.
    unreadable: Vec<(Field, String)>,
    /// The name under which the text gives an extent.
    extent: Option<&'a str>,
    is_turned: bool,
}

/// If `first_wins`, a value that is given twice is only a warning.
pub(super) fn parse(text: &str, first_wins: bool) -> Result<Location> {
    let text = tokens::unwrap(&tokens::simplify(text));
    let tokens = tokens::split(&text);
    let claimed = vec![false; tokens.len()];
    let mut reader = Reader {
        tokens,
        claimed,
        values: Vec::new(),
        unreadable: Vec::new(),
        extent: None,
        is_turned: false,
    };
    reader.read_named_numbers()?;
    if !reader.values.iter().any(|(field, _)| matches!(field, Field::Re | Field::Im)) {
        reader.read_unnamed_centres()?;
    }

    let is_known = |wanted: Field| reader.values.iter().any(|(field, _)| *field == wanted);
    if let Some((_, message)) = reader.unreadable.iter().find(|(field, _)| !is_known(*field)) {
        bail!("{message}");
    }

    let mut warnings = Vec::new();
    let mut only = |wanted: Field, name: &str| {
        let mut values = reader.values.iter().filter(|(field, _)| *field == wanted).map(|(_, value)| value);
        let first = values.next();
        if let Some((first, other)) = first.zip(values.find(|&value| Some(value) != first)) {
            let twice = format!("it gives two {name}, {} and {}", first.to_digits(12), other.to_digits(12));
            ensure!(first_wins, "{twice}: keep one location only");
            warnings.push(format!("{twice}, and the first is used"));
        }
        Ok(first.cloned())
    };
    let (re, im) = (only(Field::Re, "real parts")?, only(Field::Im, "imaginary parts")?);
    let (zoom, limit) = (only(Field::Zoom, "zooms")?, only(Field::Limit, "iteration limits")?);
    let (Some(re), Some(im)) = (re.clone(), im.clone()) else {
        let missing =
            [(&re, "Re"), (&im, "Im"), (&zoom, "Zoom")].map(|(value, name)| value.is_none().then_some(name));
        let missing = missing.into_iter().flatten().collect::<Vec<&str>>().join(" and no ");
        ensure!(reader.values.is_empty(), "the location is incomplete: it has no {missing}");
        return Err(not_a_location());
    };
    if zoom.is_none() {
        reader.check_nothing_could_be_the_zoom()?;
    }
    let mut location = Location::of(Scene::new(View::new([re, im], Decimal::from(1), [1, 1])));
    location.set_zoom(zoom);
    location.scene.iteration.limit =
        limit.map(|limit| Iteration::parse_limit(&limit.to_string())).transpose()?;
    location.warnings.extend(warnings);
    if reader.is_turned {
        location.ignore("the rotation (programs differ in its sense, so give it with --rotate)");
    }
    Ok(location)
}

impl<'a> Reader<'a> {
    fn word(&self, index: usize) -> Option<&str> {
        if let Kind::Word(word) = &self.tokens.get(index)?.kind { Some(word) } else { None }
    }

    fn is_sign(&self, index: usize, signs: &str) -> bool {
        matches!(self.tokens.get(index), Some(Token { kind: Kind::Sign(sign), .. }) if signs.contains(*sign))
    }

    fn is_free_number(&self, index: usize) -> bool {
        matches!(self.tokens.get(index), Some(Token { kind: Kind::Number(_), .. })) && !self.claimed[index]
    }

    fn is_unit(&self, index: usize) -> bool {
        matches!(self.word(index), Some("i" | "j"))
    }

    fn skip(&self, mut index: usize, signs: &str) -> usize {
        while self.is_sign(index, signs) {
            index += 1;
        }
        index
    }

    /// The number that starts at `start`, with any signs before it.
    fn number(&self, start: usize) -> Option<Result<Found>> {
        let at = self.skip(start, "+-");
        let Kind::Number(value) = &self.tokens.get(at).filter(|_| !self.claimed[at] && at - start <= 2)?.kind
        else {
            return None;
        };
        let negative = (start..at).filter(|&index| self.is_sign(index, "-")).count() == 1;
        let value = value.as_ref().map_err(|error| anyhow!("{error}"));
        Some(value.map(|value| Found {
            value: if negative { -value } else { value.clone() },
            start,
            end: at + 1,
        }))
    }

    fn claim(&mut self, field: Field, found: Found) {
        self.claimed[found.start..found.end].fill(true);
        self.values.push((field, found.value));
    }

    /// Reads `Re = 1` and `a zoom of 1e9`, and then `5000 iterations`.
    fn read_named_numbers(&mut self) -> Result<()> {
        for index in 0..self.tokens.len() {
            if let Some(field) = self.word(index).and_then(field_of).filter(|_| !self.claimed[index]) {
                self.read_after_name(index, field).map_err(at_key(self.tokens[index].text))?;
            }
        }
        for index in 0..self.tokens.len() {
            let times = usize::from(self.is_sign(index + 1, "*") || self.word(index + 1) == Some("x"));
            let at = index + 1 + times;
            let name = self.word(at).filter(|word| can_follow(word) && !self.claimed[at]);
            if let Some((field, found)) =
                name.and_then(field_of).zip(self.number(index).filter(|_| self.is_free_number(index)))
            {
                self.claim(field, found?);
            }
        }
        Ok(())
    }

    /// Reads the number that follows the token `name`, as in `Zoom factor: 2500`.
    fn read_after_name(&mut self, name: usize, field: Field) -> Result<()> {
        let (mut at, mut assigned) = (name + 1, false);
        while self.is_sign(at, ":=*_`\"'“”‘’()[]|~$")
            || self.word(at).is_some_and(|word| FILLERS.split_whitespace().any(|filler| filler == word))
        {
            if self.tokens[at].starts_line && self.word(at).is_some() {
                break;
            }
            assigned |= self.is_sign(at, ":=|") || matches!(self.word(at), Some("is" | "was"));
            at += 1;
        }
        let is_part = matches!(field, Field::Re | Field::Im);
        let is_used = is_part || matches!(field, Field::Zoom | Field::Limit);
        // The x of "1920 x 1080" is no name, and nor is the y of "x, y: 1, 2".
        let is_paired = name >= 2
            && self.is_sign(name - 1, ",/")
            && self.word(name - 2).and_then(field_of) == Some(Field::Re);
        if is_paired || (!assigned && self.tokens[name].text.len() == 1) {
            return Ok(());
        }
        // A dash may also stand between a name and its number.
        if self.is_sign(at, "-") && self.tokens.get(at + 1).is_some_and(|next| next.spaced) && !assigned {
            ensure!(
                !is_part || !self.is_free_number(at + 1),
                "the dash may or may not be a minus: put = before the number"
            );
            at += 1;
        }
        let is_power = field == Field::Zoom && self.word(at) == Some("e");
        let Some(found) = self.number(at + usize::from(is_power)) else {
            if assigned && self.tokens[name].starts_line && is_used {
                let next = self.tokens.get(at).filter(|next| !next.starts_line).map_or("", |next| next.text);
                self.unreadable
                    .push((field, format!("{}: {next:?} is not a number", self.tokens[name].text)));
            }
            return Ok(());
        };
        if !is_used {
            let is_zero = found.as_ref().is_ok_and(|found| found.value == Decimal::default());
            self.is_turned |= field == Field::Rotation && !is_zero;
            if field == Field::Extent && self.extent.is_none() {
                self.extent = Some(self.tokens[name].text);
            }
            self.claimed[name..found.map_or(at, |found| found.end)].fill(true);
            return Ok(());
        }
        let mut found = found?;
        // In "zoom in at 0.3, 0.5" and "zoom\n0.3 + 0.5i" the number is not the zoom.
        if !assigned
            && !is_part
            && self.second_part(found.end).is_some_and(|second| is_near_the_set(&found, &second))
        {
            return Ok(());
        }
        if is_power {
            found.value = format!("1e{}", found.value).parse()?;
        }
        // "15.000" may mean 15 or 15,000, and `parse_limit` refuses it for that.
        let written = self.tokens[found.end - 1].text;
        if field == Field::Limit && written.ends_with(".000") {
            Iteration::parse_limit(written)?;
        }
        // Another number just after this one may be more of its digits, unless it has a meaning of its own.
        let has_comma =
            self.is_sign(found.end, ",") && self.tokens.get(found.end + 1).is_some_and(|next| !next.spaced);
        let next = found.end + usize::from(has_comma);
        let is_labelled =
            self.word(next + 1).is_some_and(can_follow) && self.number(self.skip(next + 2, ":=")).is_none();
        if self.is_free_number(next) && !is_labelled && self.second_part(next + 1).is_none() {
            bail!(
                "{:?} may or may not be more of its digits: join the two, or take it out",
                self.tokens[next].text
            );
        }
        self.claim(field, Found { start: name, ..found });
        Ok(())
    }

    /// The imaginary part that follows a real part: `, b` or `+ bi` or `+ i*b`.
    fn second_part(&self, from: usize) -> Option<Found> {
        let at = self.skip(from, ",;\"'`");
        if self.is_sign(at, "+-") && self.is_unit(at + 1) {
            let Found { value, end, .. } = self.number(self.skip(at + 2, "*("))?.ok()?;
            return Some(Found {
                value: if self.is_sign(at, "-") { -&value } else { value },
                start: from,
                end,
            });
        }
        let found = self.number(at)?.ok()?;
        let is_imaginary = self.is_unit(self.skip(found.end, "*"));
        // Without an i, "1 - 2" is a range or a sum.
        let is_sum =
            at == from && self.is_sign(at, "+-") && (self.tokens[at + 1].spaced || !self.tokens[at].spaced);
        (is_imaginary || !is_sum).then_some(Found { start: from, ..found })
    }

    /// Reads `a, b` and `a + bi`.
    fn read_unnamed_centres(&mut self) -> Result<()> {
        let mut whole_numbers = Vec::new();
        let mut index = 0;
        while index < self.tokens.len() {
            let Some((re, im)) = self
                .number(index)
                .and_then(Result::ok)
                .and_then(|re| self.second_part(re.end).map(|im| (re, im)))
            else {
                index += 1;
                continue;
            };
            index = im.end;
            if !is_near_the_set(&re, &im) {
                continue;
            }
            let digits = &self.tokens[re.end - 1];
            ensure!(
                !(self.is_sign(re.start, "-") && digits.spaced && re.end - re.start == 2),
                "the dash before {} may or may not be a minus: take out the space or the dash",
                digits.text
            );
            if let Some(third) = self.second_part(im.end).filter(|_| !self.is_unit(im.end)) {
                bail!(
                    "the third number, {}, has no name: write `zoom` before it if it is the zoom",
                    third.value.to_digits(12)
                );
            }
            if [&re, &im].iter().all(|part| part.value == part.value.to_places(0)) && !self.is_unit(im.end) {
                whole_numbers.push((re, im));
            } else {
                self.claim(Field::Re, re);
                self.claim(Field::Im, im);
            }
        }
        // Prose is full of small whole numbers, so they count only if there is nothing else.
        if !self.values.iter().any(|(field, _)| *field == Field::Re) {
            for (re, im) in whole_numbers {
                self.claim(Field::Re, re);
                self.claim(Field::Im, im);
            }
        }
        Ok(())
    }

    fn check_nothing_could_be_the_zoom(&self) -> Result<()> {
        const ADVICE: &str = "write `zoom` and a number; the view is 4 / zoom high";
        if let Some(name) = self.extent {
            bail!("it gives {name:?} and no zoom, and programs differ on what that means: {ADVICE}");
        }
        let has_exponent = |token: &Token| token.text.contains(['e', 'E', '^']);
        match (0..self.tokens.len())
            .find(|&index| self.is_free_number(index) && has_exponent(&self.tokens[index]))
        {
            Some(index) => bail!("{} has no name, and there is no zoom: {ADVICE}", self.tokens[index].text),
            None => Ok(()),
        }
    }
}

/// Whether two numbers without names can be taken for a centre.
fn is_near_the_set(re: &Found, im: &Found) -> bool {
    [re, im].iter().all(|part| part.value.to_f64().abs() <= 2.5)
}
