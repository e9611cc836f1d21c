//! The structure of input.json: snarkjs's flat and dotted forms, and circom's nested buses.
//!
//! Values are read from the text where it lies, so that no unwiped copy of one is made.

use std::collections::HashMap;
use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use snarkjet_algebra::wide::Wide;
use snarkjet_formats::json::{elements, root};
use zeroize::Zeroizing;

use super::number::{self, Oddity};
use super::shape::{Extent, Shape};
use super::{Entry, name_hash};
use crate::secret::Secret;

const DEEPEST: usize = 64;
/// Each field of a bus repeats its name, so a long one would multiply the input's size.
const LONGEST_NAME: usize = 512;
const MOST_WARNINGS: usize = 100;

/// Refuses a name with the count and shape of its values, before any memory is spent on them.
type ExtentCheck<'a> = &'a mut dyn FnMut(&str, &Extent) -> Result<(), String>;

/// Every name in `text` that has values, once, with those modulo `prime`.
pub fn entries(
    text: &str,
    prime: &Wide,
    check: ExtentCheck<'_>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Entry>, String> {
    let root = root(text)?;
    if !root.starts_with('{') {
        return Err("the input must be one JSON object, with a key for each signal".to_owned());
    }
    let mut reader =
        Reader { prime, check, warnings, entries: Vec::new(), by_hash: HashMap::new() };
    reader.value(String::new(), root, 0)?;
    Ok(reader.entries)
}

struct Reader<'a> {
    prime: &'a Wide,
    check: ExtentCheck<'a>,
    warnings: &'a mut Vec<String>,
    entries: Vec<Entry>,
    /// Each entry's position, by the hash that the circuit knows it by.
    by_hash: HashMap<u64, usize>,
}

/// The positions of the entries that a JSON value sets, in rising order.
type Positions = Vec<usize>;

impl Reader<'_> {
    fn value(&mut self, name: String, json: &str, depth: usize) -> Result<Positions, String> {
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
            let mut all = Positions::new();
            for (i, bus) in elements(json).enumerate() {
                all.extend(self.value(format!("{name}[{i}]"), bus, depth + 1)?);
            }
            Ok(in_order(all))
        } else {
            self.signal(name, json).map(Positions::from_iter)
        }
    }

    fn object(&mut self, outer: &str, json: &str, depth: usize) -> Result<Positions, String> {
        let mut deserializer = serde_json::Deserializer::from_str(json);
        let members = deserializer.deserialize_map(Members).map_err(|e| e.to_string())?;
        // The keys are untrusted, so this uses the randomly keyed hasher, against hash flooding.
        let mut by_key: HashMap<&str, Positions> = HashMap::new();
        for (key, value) in &members {
            let name = || if depth == 0 { key.clone() } else { format!("{outer}.{key}") };
            let positions = self.value(name(), value.get(), depth + 1)?;
            // A repeated signal's values have been compared. A repeated bus needs the same fields
            // too.
            if by_key.get(key.as_str()).is_some_and(|earlier| *earlier != positions) {
                return Err(given_twice(&name()));
            }
            by_key.insert(key, positions);
        }
        Ok(in_order(by_key.into_values().flatten().collect()))
    }

    /// The position of the signal's entry, unless it has no values.
    fn signal(&mut self, name: String, json: &str) -> Result<Option<usize>, String> {
        let extent = measure(&name, json, 0)?;
        (self.check)(&name, &extent)?;
        let count = extent.count;
        if count == 0 {
            return Ok(None);
        }
        // It never grows, which would leave a copy behind.
        let mut values = Secret(Vec::with_capacity(count));
        let mut oddities: Vec<Oddity> = Vec::new();
        for_each_leaf(json, &mut |leaf| {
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
        let position = *self.by_hash.entry(name_hash(&name)).or_insert(self.entries.len());
        match self.entries.get(position) {
            Some(earlier) if earlier.values.0 != values.0 => return Err(given_twice(&name)),
            Some(_) => {}
            None => self.entries.push(Entry { name, values }),
        }
        Ok(Some(position))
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
        Some(b't') => Ok((snarkjet_algebra::wide::ONE, None)),
        Some(b'f') => Ok((snarkjet_algebra::wide::ZERO, None)),
        Some(b'n') => Err("null"),
        Some(b'{') => Err("an object among numbers"),
        _ => number::from_literal(json, prime),
    }
}

/// The count and shape of the values in `json`, which stands `depth` arrays deep in the signal
/// `name`.
fn measure(name: &str, json: &str, depth: usize) -> Result<Extent, String> {
    if !json.starts_with('[') {
        return Ok(Extent { count: 1, shape: Some(Shape::default()) });
    } else if depth >= DEEPEST {
        return Err(too_deep(name));
    }
    let (mut count, mut len, mut shape) = (0, 0, Some(Shape::default()));
    for element in elements(json) {
        let row = measure(name, element, depth + 1)?;
        shape = row.shape.filter(|row| len == 0 || shape.is_some_and(|shape| shape.matches(row)));
        (count, len) = (count + row.count, len + 1);
    }
    shape.iter_mut().for_each(|shape| shape.0.insert(0, len));
    Ok(Extent { count, shape })
}

/// Visits what is not an array in `json`, depth first. Its depth has been measured.
fn for_each_leaf(
    json: &str,
    visit: &mut dyn FnMut(&str) -> Result<(), String>,
) -> Result<(), String> {
    match json.starts_with('[') {
        true => elements(json).try_for_each(|element| for_each_leaf(element, visit)),
        false => visit(json),
    }
}

fn in_order(mut positions: Positions) -> Positions {
    positions.sort_unstable();
    positions.dedup();
    positions
}

fn too_deep(name: &str) -> String {
    format!("`{name}` is nested too deeply: over {DEEPEST} levels")
}

fn given_twice(name: &str) -> String {
    format!("`{name}` is given twice, with different values")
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
