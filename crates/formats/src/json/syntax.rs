//! JSON parsed in place, so that no copy of a private value is made.

use serde_json::value::RawValue;

/// The one value in `text`, or where and why that is not JSON. The message quotes none of it.
pub fn root(text: &str) -> Result<&str, String> {
    serde_json::from_str(text).map(RawValue::get).map_err(|error| match error.is_eof() {
        true => format!("not valid JSON: it is truncated: {error}"),
        false => format!("not valid JSON: {error}{}", advice(text, &error).unwrap_or_default()),
    })
}

/// The text of each element of `array`, which is valid JSON. Nothing is copied or held.
pub fn elements(array: &str) -> impl Iterator<Item = &str> {
    let mut rest = array;
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start().strip_prefix(['[', ','])?;
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>();
        let element = values.next()?.ok()?;
        rest = &rest[values.byte_offset()..];
        Some(element.get())
    })
}

/// A hint if the error is at syntax that JavaScript or Python allows and JSON does not.
fn advice(text: &str, error: &serde_json::Error) -> Option<&'static str> {
    let line_start: usize =
        text.split_inclusive('\n').take(error.line().checked_sub(1)?).map(str::len).sum();
    let (before, from) = text.split_at_checked(line_start + error.column().checked_sub(1)?)?;
    Some(match (before.trim_end().chars().next_back(), from.chars().next()?) {
        (Some(','), ']' | '}') => "; remove the comma after the last value",
        (_, '/' | '#') => "; JSON has no comments",
        (_, '`') => "; remove the Markdown fence",
        (_, '\'' | '\u{201c}') => "; JSON needs straight double quotes",
        (Some('0'), 'x' | 'X') => "; a number in hex needs quotes",
        (Some('0'..='9'), 'n') => "; write a BigInt in quotes, without its n",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_slips_are_named() {
        for (text, cause) in [
            ("[1, 2,\r\n]", "line 2 column 1; remove the comma"),
            (r#"{"é": 1,}"#, "remove the comma"),
            ("// prices\n[1]", "no comments"),
            ("```json\n[1]\n```", "Markdown"),
            ("{'a': 1}", "double quotes"),
            ("[0x1f]", "hex needs quotes"),
            ("[12n]", "BigInt"),
            (r#"{"a": [1"#, "truncated"),
        ] {
            let message = root(text).unwrap_err();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }

    #[test]
    fn elements_are_split_as_a_whole_parser_splits_them() {
        for array in ["[]", "[ ]", "[1]", r#"[ -1e3 ,"],\"",[[],[2]],{"a":[1,2]}, null,true ]"#] {
            let whole: Vec<&RawValue> = serde_json::from_str(array).unwrap();
            assert!(elements(array).eq(whole.into_iter().map(RawValue::get)), "{array}");
        }
    }
}
