//! The help texts, and suggestions for mistyped names.

use crate::command::{Command, Group, Opt, Takes};
use crate::options;

/// The first line of the help. Tools that probe snarkjs's version look for `snarkjs@`.
pub fn version() -> String {
    format!("snarkjet {} (compatible with snarkjs@0.7.6)", env!("CARGO_PKG_VERSION"))
}

/// Every command, by group.
pub fn overview(commands: &[Command]) -> String {
    let mut text = format!("{}\n\nUsage: snarkjet <command> [arguments] [options]\n", version());
    for (group, heading) in Group::HEADINGS {
        let rows = commands.iter().filter(|command| command.group == group);
        text += &section(heading, rows.map(|command| (command.name.to_owned(), command.summary)));
    }
    text += &section("Options of every command", options::COMMON.iter().map(option_row));
    text + "\n`snarkjet <command> --help` shows a command's arguments, aliases and options."
}

/// How to call a command, in one line.
pub fn usage(command: &Command) -> String {
    format!("Usage: snarkjet {} {}", command.name, command.arguments).trim_end().to_owned()
}

/// All about one command.
pub fn of_command(command: &Command) -> String {
    let mut text = format!("{}\n\n{}.\n\n{}\n", version(), command.summary, usage(command));
    if !command.aliases.is_empty() {
        text += &format!("Also: {}\n", command.aliases.join(", "));
    }
    text += &section("Options", command.options.iter().chain(options::COMMON).map(option_row));
    text.trim_end().to_owned()
}

/// The candidate nearest to what was typed, if it is near enough to be a slip.
pub fn nearest<'a>(typed: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let scored = candidates.map(|name| (strsim::damerau_levenshtein(typed, name), name));
    let near = scored.filter(|&(distance, name)| distance <= (name.len() / 3).min(3));
    near.min_by_key(|&(distance, _)| distance).map(|(_, name)| name)
}

fn option_row(option: &Opt) -> (String, &'static str) {
    let short = option.short.map(|short| format!("-{short}, ")).unwrap_or_default();
    let value = match option.takes {
        Takes::Nothing | Takes::Boolean => String::new(),
        Takes::Value(value) => format!(" {value}"),
        Takes::AttachedValue(value) => format!("={value}"),
    };
    (format!("{short}--{}{value}", option.name), option.help)
}

fn section(heading: &str, rows: impl Iterator<Item = (String, &'static str)>) -> String {
    let rows: String = rows.map(|(name, help)| format!("  {name:<31}  {help}\n")).collect();
    if rows.is_empty() { rows } else { format!("\n{heading}:\n{rows}") }
}

/// What to say about words that name no command.
pub fn invalid_command(commands: &[Command], words: &[String]) -> String {
    let spellings = || commands.iter().flat_map(Command::spellings);
    let slip = (1..=words.len().min(3)).rev().find_map(|count| {
        let as_long = spellings().filter(|name| name.split(' ').count() == count);
        nearest(&words[..count].join(" "), as_long)
    });
    let family: Vec<&str> = commands
        .iter()
        .map(|command| command.name)
        .filter(|name| name.split(' ').next() == words.first().map(String::as_str))
        .collect();
    let advice = match slip {
        Some(name) => format!("Did you mean `{name}`?"),
        None if family.is_empty() => "`snarkjet --help` lists the commands.".to_owned(),
        None => format!("Did you mean one of these?\n  {}", family.join("\n  ")),
    };
    format!("Invalid command `{}`. {advice}", words[..words.len().min(2)].join(" "))
}
