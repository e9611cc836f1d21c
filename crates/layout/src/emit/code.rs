//! Straight-line functions on limbs, spelt as WGSL or as C++.

use std::collections::HashSet;

use super::Language;

/// The body of a function, in SSA form.
pub(super) struct Code {
    language: Language,
    /// Each value's name and expression.
    values: Vec<(String, String)>,
}

impl Code {
    pub(super) fn new(language: Language) -> Self {
        Self { language, values: Vec::new() }
    }

    /// Gives `expression` a name, and returns that.
    pub(super) fn bind(&mut self, expression: impl AsRef<str>) -> String {
        let name = format!("t{}", self.values.len());
        self.values.push((name.clone(), expression.as_ref().to_owned()));
        name
    }

    /// `expression` as an unsigned integer of 32 or 64 bits.
    pub(super) fn cast(&self, bits: u32, expression: impl AsRef<str>) -> String {
        let expression = expression.as_ref();
        match (self.language, bits) {
            (Language::Wgsl, _) => format!("u{bits}({expression})"),
            (_, 32) => format!("uint({expression})"),
            _ => format!("ulong({expression})"),
        }
    }

    pub(super) fn choice(&self, condition: &str, then: &str, otherwise: &str) -> String {
        match self.language {
            Language::Wgsl => format!("select({otherwise}, {then}, {condition})"),
            _ => format!("({condition} ? {then} : {otherwise})"),
        }
    }

    /// A value of the struct `name`.
    pub(super) fn structure(&self, name: &str, members: &[String]) -> String {
        match self.language {
            Language::Wgsl => format!("{name}({})", members.join(", ")),
            _ => format!("{name}{{{}}}", members.join(", ")),
        }
    }

    /// A value of the struct `name`, whose one member is an array.
    pub(super) fn limbs(&self, name: &str, limbs: &[String]) -> String {
        let array = if self.language == Language::Wgsl { "array" } else { "" };
        self.structure(name, &[self.structure(array, limbs)])
    }

    /// The whole function, which returns `result`.
    pub(super) fn returning(self, signature: &Signature, result: &str) -> String {
        let Signature { about, name, parameters, takes, gives } = signature;
        let is_wgsl = self.language == Language::Wgsl;
        let declare =
            |name| if is_wgsl { format!("{name}: {takes}") } else { format!("{takes} {name}") };
        let parameters = parameters.iter().map(declare).collect::<Vec<_>>().join(", ");
        let head = if is_wgsl {
            format!("fn {name}({parameters}) -> {gives}")
        } else {
            format!("inline {gives} {name}({parameters})")
        };
        format!("// {about}\n{head} {{\n{}    return {result};\n}}\n", self.lines(result))
    }

    /// The declarations. For C++, dead values are left out, since its compilers warn of them.
    fn lines(&self, result: &str) -> String {
        fn words(expression: &str) -> impl Iterator<Item = &str> {
            expression.split(|c: char| !c.is_ascii_alphanumeric())
        }
        let (mut needed, mut lines) = (HashSet::<_>::from_iter(words(result)), Vec::new());
        for (name, expression) in self.values.iter().rev() {
            if self.language == Language::Wgsl {
                lines.push(format!("    let {name} = {expression};\n"));
            } else if needed.contains(name.as_str()) {
                needed.extend(words(expression));
                lines.push(format!("    const auto {name} = {expression};\n"));
            }
        }
        lines.into_iter().rev().collect()
    }
}

/// A function whose parameters are all of one type.
pub(super) struct Signature<'a> {
    pub about: &'a str,
    pub name: String,
    pub parameters: &'a [&'a str],
    pub takes: &'a str,
    pub gives: &'a str,
}
