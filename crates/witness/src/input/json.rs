//! The structure of input.json: snarkjs's flat and dotted forms, and circom's nested buses.
//!
//! Values are read from the text where it lies, so that no unwiped copy of one is made.

use std::collections::HashMap;
use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use snarkjet_formats::json::{elements, root};
use zeroize::Zeroizing;

use super::Entry;
use super::number::{self, Oddity};
use crate::secret::Secret;
use crate::wide::Wide;

const DEEPEST: usize = 64;
/// Each field of a bus repeats its name, so a long one would multiply the input's size.
const LONGEST_NAME: usize = 512;
pub(super) const MOST_WARNINGS: usize = 100;

/// Refuses a name with its count of values, before any memory is spent on them.
type SizeCheck<'a> = &'a mut dyn FnMut(&str, usize) -> Result<(), String>;

/// Every name in `text` that has values, with those modulo `prime`.
pub fn entries(
    text: &str,
    prime: &Wide,
    check_size: SizeCheck<'_>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Entry>, String> {
    let root = root(text)?;
    if !root.starts_with('{') {
        return Err("the input must be one JSON object, with a key for each signal".to_owned());
    }
    let mut reader = Reader { prime, check_size, warnings, entries: Vec::new() };
    reader.value(String::new(), root, 0)?;
    Ok(reader.entries)
}

struct Reader<'a> {
    prime: &'a Wide,
    check_size: SizeCheck<'a>,
    warnings: &'a mut Vec<String>,
    entries: Vec<Entry>,
}

impl Reader<'_> {
    fn value(&mut self, name: String, json: &str, depth: usize) -> Result<(), String> {
        if name.len() > LONGEST_NAME {
            let start = &name[..name.floor_char_boundary(32)];
            return Err(format!("the name that starts `{start}` has over {LONGEST_NAME} bytes"));
        } else if depth > DEEPEST {
            return Err(too_deep(&name));
        }
        let first_leaf = json.trim_start_matches(|c: char| c == '[' || c.is_ascii_whitespace());
        if json.starts_with('{') {
            self.object(&name, json, depth)
        } else if first_leaf.starts_with('{') {
            let mut buses = elements(json).enumerate();
            buses.try_for_each(|(i, bus)| self.value(format!("{name}[{i}]"), bus, depth + 1))
        } else {
            self.signal(name, json)
        }
    }

    fn object(&mut self, outer: &str, json: &str, depth: usize) -> Result<(), String> {
        let mut deserializer = serde_json::Deserializer::from_str(json);
        let members = deserializer.deserialize_map(Members).map_err(|e| e.to_string())?;
        // The keys may come from a stranger, so their hash must be one that nobody can predict.
        let last: HashMap<&str, usize> =
            members.iter().enumerate().map(|(i, (key, _))| (key.as_str(), i)).collect();
        for (i, (key, value)) in members.iter().enumerate() {
            let name = if depth == 0 { key.clone() } else { format!("{outer}.{key}") };
            if last[key.as_str()] == i {
                self.value(name, value.get(), depth + 1)?;
            } else {
                self.warn(format!("`{name}` is given more than once; the last counts"));
            }
        }
        Ok(())
    }

    fn signal(&mut self, name: String, json: &str) -> Result<(), String> {
        let mut count = 0;
        for_each_leaf(&name, json, 0, &mut |_| {
            count += 1;
            Ok(())
        })?;
        (self.check_size)(&name, count)?;
        if count == 0 {
            return Ok(());
        }
        // It never grows, which would leave a copy behind.
        let mut values = Secret(Vec::with_capacity(count));
        let mut oddities: Vec<Oddity> = Vec::new();
        for_each_leaf(&name, json, 0, &mut |leaf| {
            let position = values.0.len() + 1;
            let subject = || match json.starts_with('[') {
                true => format!("`{name}` (value {position} of {count})"),
                false => format!("`{name}`"),
            };
            let (value, oddity) = scalar(leaf, self.prime).map_err(|what| {
                format!("{} is {what}, not an integer (Cannot convert it to a BigInt)", subject())
            })?;
            values.0.push(value);
            if let Some(oddity) = oddity.filter(|oddity| !oddities.contains(oddity)) {
                self.warn(format!("{} {oddity}", subject()));
                oddities.push(oddity);
            }
            Ok(())
        })?;
        self.entries.push(Entry { name, shape: shape_of(json), values });
        Ok(())
    }

    fn warn(&mut self, warning: String) {
        match self.warnings.len() {
            ..MOST_WARNINGS => self.warnings.push(warning),
            MOST_WARNINGS => self.warnings.push("further warnings are left out".to_owned()),
            _ => {}
        }
    }
}

fn scalar(json: &str, prime: &Wide) -> Result<(Wide, Option<Oddity>), &'static str> {
    match json.as_bytes().first() {
        Some(b'"') if json.contains('\\') => {
            let text: String = serde_json::from_str(json).map_err(|_| "broken text")?;
            number::from_string(&Zeroizing::new(text), prime)
        }
        Some(b'"') => number::from_string(&json[1..json.len() - 1], prime),
        Some(b't') => Ok((crate::wide::ONE, None)),
        Some(b'f') => Ok((crate::wide::ZERO, None)),
        Some(b'n') => Err("null"),
        Some(b'{') => Err("an object among numbers"),
        _ => number::from_literal(json, prime),
    }
}

/// Visits what is not an array in the value of the signal `name`, depth first.
fn for_each_leaf(
    name: &str,
    json: &str,
    depth: usize,
    visit: &mut dyn FnMut(&str) -> Result<(), String>,
) -> Result<(), String> {
    if !json.starts_with('[') {
        visit(json)
    } else if depth >= DEEPEST {
        Err(too_deep(name))
    } else {
        elements(json).try_for_each(|element| for_each_leaf(name, element, depth + 1, visit))
    }
}

fn too_deep(name: &str) -> String {
    format!("`{name}` is nested too deeply: over {DEEPEST} levels")
}

/// The lengths of the first array at each depth.
fn shape_of(json: &str) -> Vec<usize> {
    let firsts = std::iter::successors(Some(json), |outer| {
        outer.starts_with('[').then(|| elements(outer).next())?
    });
    firsts.filter(|first| first.starts_with('[')).map(|array| elements(array).count()).collect()
}

/// Collects an object's members in order, repeated keys included.
struct Members;

impl<'a> Visitor<'a> for Members {
    type Value = Vec<(String, &'a RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
