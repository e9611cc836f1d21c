//! The structure of input.json: snarkjs's flat and dotted forms, and circom's nested buses.
//!
//! Values are read from the text where it lies, so that no unwiped copy of one is made.

use std::borrow::Cow;
use std::fmt;

use rustc_hash::FxHashMap;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::Entry;
use super::number::{self, Oddity};
use crate::wide::Wide;
use crate::wires::Secret;

const DEEPEST: usize = 64;
/// Each field of a bus repeats its name, so a long one would multiply the input's size.
const LONGEST_NAME: usize = 512;

/// Every name in `text` with its values modulo `prime`.
pub fn entries(text: &str, prime: &Wide, warnings: &mut Vec<String>) -> Result<Vec<Entry>, String> {
    let root: &RawValue = serde_json::from_str(text).map_err(|e| format!("not valid JSON: {e}"))?;
    if !root.get().starts_with('{') {
        return Err("the input must be one JSON object, with a key for each signal".to_owned());
    }
    let mut reader = Reader { prime, warnings, entries: Vec::new() };
    reader.value(String::new(), root.get(), 0)?;
    Ok(reader.entries)
}

struct Reader<'a> {
    prime: &'a Wide,
    warnings: &'a mut Vec<String>,
    entries: Vec<Entry>,
}

impl Reader<'_> {
    fn value(&mut self, name: String, json: &str, depth: usize) -> Result<(), String> {
        if name.len() > LONGEST_NAME {
            let start = &name[..name.floor_char_boundary(32)];
            return Err(format!("the name that starts `{start}` has over {LONGEST_NAME} bytes"));
        } else if depth > DEEPEST {
            return Err(format!("`{name}` is nested too deeply"));
        }
        let first_leaf = json.trim_start_matches(|c: char| c == '[' || c.is_ascii_whitespace());
        if json.starts_with('{') {
            self.object(&name, json, depth)
        } else if first_leaf.starts_with('{') {
            let mut buses = elements(json)?.into_iter().enumerate();
            buses.try_for_each(|(i, bus)| self.value(format!("{name}[{i}]"), bus.get(), depth + 1))
        } else {
            self.signal(name, json)
        }
    }

    fn object(&mut self, outer: &str, json: &str, depth: usize) -> Result<(), String> {
        let mut deserializer = serde_json::Deserializer::from_str(json);
        let members = deserializer.deserialize_map(Members).map_err(|e| e.to_string())?;
        let last: FxHashMap<&str, usize> =
            members.iter().enumerate().map(|(i, (key, _))| (key.as_str(), i)).collect();
        for (i, (key, value)) in members.iter().enumerate() {
            let name = if depth == 0 { key.clone() } else { format!("{outer}.{key}") };
            if last[key.as_str()] == i {
                self.value(name, value.get(), depth + 1)?;
            } else {
                self.warnings.push(format!("`{name}` is given more than once; the last counts"));
            }
        }
        Ok(())
    }

    fn signal(&mut self, name: String, json: &str) -> Result<(), String> {
        let (mut leaves, mut shape) = (Vec::new(), Vec::new());
        flatten(json, 0, &mut leaves, &mut shape).map_err(|cause| format!("`{name}` {cause}"))?;
        let mut values = Secret(Vec::with_capacity(leaves.len()));
        let mut oddities: Vec<Oddity> = Vec::new();
        for (i, leaf) in leaves.iter().enumerate() {
            let subject = || match shape.is_empty() {
                true => format!("`{name}`"),
                false => format!("`{name}` (value {} of {})", i + 1, leaves.len()),
            };
            let (value, oddity) = scalar(leaf, self.prime).map_err(|what| {
                format!("{} is {what}, not an integer (Cannot convert it to a BigInt)", subject())
            })?;
            values.0.push(value);
            if let Some(oddity) = oddity.filter(|oddity| !oddities.contains(oddity)) {
                self.warnings.push(format!("{} {oddity}", subject()));
                oddities.push(oddity);
            }
        }
        self.entries.push(Entry { name, shape, values });
        Ok(())
    }
}

fn scalar(json: &str, prime: &Wide) -> Result<(Wide, Option<Oddity>), &'static str> {
    match json.as_bytes().first() {
        Some(b'"') => {
            let text = match json.contains('\\') {
                true => Cow::Owned(serde_json::from_str(json).map_err(|_| "broken text")?),
                false => Cow::Borrowed(&json[1..json.len() - 1]),
            };
            number::from_string(&text, prime)
        }
        Some(b't') => Ok((crate::wide::ONE, None)),
        Some(b'f') => Ok((crate::wide::ZERO, None)),
        Some(b'n') => Err("null"),
        Some(b'{') => Err("an object among numbers"),
        _ => number::from_literal(json, prime),
    }
}

fn flatten<'a>(
    json: &'a str,
    depth: usize,
    leaves: &mut Vec<&'a str>,
    shape: &mut Vec<usize>,
) -> Result<(), String> {
    if !json.starts_with('[') {
        leaves.push(json);
        return Ok(());
    }
    if depth > DEEPEST {
        return Err("is nested too deeply".to_owned());
    }
    let elements = elements(json)?;
    if leaves.is_empty() && shape.len() == depth {
        shape.push(elements.len());
    }
    elements.into_iter().try_for_each(|element| flatten(element.get(), depth + 1, leaves, shape))
}

fn elements(array: &str) -> Result<Vec<&RawValue>, String> {
    serde_json::from_str(array).map_err(|error| error.to_string())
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
