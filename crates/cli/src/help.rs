//! The help texts, and suggestions for mistyped names.

use crate::command::{Command, Group};
use crate::opt::{Opt, Takes};
use crate::{examples, options};

const NAME_WIDTH: usize = 32;
const MORE: &str = "`snarkjet <command> --help` shows a command's arguments, options and examples.";

/// The first line of the help. Tools that probe snarkjs's version look for `snarkjs@`.
pub fn version() -> String {
    format!("snarkjet {} (compatible with snarkjs@0.7.6)", env!("CARGO_PKG_VERSION"))
}

/// Every command, by group.
pub fn overview(commands: &[Command]) -> String {
    let mut text = format!("{}\n\nUsage: snarkjet <command> [arguments] [options]\n", version());
    for (group, heading) in Group::HEADINGS {
        let rows = commands.iter().filter(|command| command.group == group);
        text += &section(heading, rows.map(command_row));
    }
    text += &section("Options of every command", options::COMMON.iter().map(option_row));
    format!("{text}{}\n{MORE}", listed_examples(examples::FIRST_STEPS.iter().copied()))
}

/// The commands whose names start with `words`, such as `zkey export`, and go on.
pub fn family<'a>(commands: &'a [Command], words: &str) -> impl Iterator<Item = &'a Command> {
    let start = format!("{words} ");
    commands.iter().filter(move |command| command.name.starts_with(&start))
}

/// The commands of one [`family`].
pub fn of_family(commands: &[Command], words: &str) -> String {
    let rows = family(commands, words).map(command_row);
    format!("{}\n{}\n{MORE}", version(), section("Commands", rows))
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
    if command.arguments.contains('[') {
        text += "Arguments in [brackets] have defaults.\n";
    }
    let options = command.options.iter().chain(options::COMMON).filter(|option| !option.hidden);
    text += &section("Options", options.map(option_row));
    text += &listed_examples(examples::of(command));
    text.trim_end().to_owned()
}

/// The candidate nearest to what was typed, if it is near enough to be a slip.
pub fn nearest<'a>(typed: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let scored = candidates.map(|name| (strsim::damerau_levenshtein(typed, name), name));
    let near = scored.filter(|&(distance, name)| distance <= (name.len() / 3).min(3));
    near.min_by_key(|&(distance, _)| distance).map(|(_, name)| name)
}

fn command_row(command: &Command) -> (String, &'static str) {
    (command.name.to_owned(), command.summary)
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
    let row = |(name, help): (String, &str)| match name.len() {
        ..=NAME_WIDTH => format!("  {name:<NAME_WIDTH$}  {help}\n"),
        _ => format!("  {name}\n  {:NAME_WIDTH$}  {help}\n", ""),
    };
    format!("\n{heading}:\n{}", String::from_iter(rows.map(row)))
}

fn listed_examples(examples: impl Iterator<Item = &'static str>) -> String {
    let lines = examples.map(|example| format!("  snarkjet {example}\n"));
    format!("\nExamples:\n{}", String::from_iter(lines))
}

/// What to say about words that name no command. There is at least one.
pub fn invalid_command(commands: &[Command], words: &[String]) -> String {
    let starts = || (1..=words.len().min(3)).rev().map(|count| (count, words[..count].join(" ")));
    let names = || commands.iter().map(|command| command.name);
    let is_family = |typed: &str| family(commands, typed).next().is_some();
    let right = starts().find(|(_, typed)| is_family(typed)).map_or(0, |(count, _)| count);
    let slip = starts().filter(|(count, _)| *count > right).find_map(|(count, typed)| {
        let spellings = commands.iter().flat_map(Command::spellings);
        nearest(&typed, spellings.filter(|name| name.split(' ').count() == count))
    });
    let is_part = |name: &&str| right == 0 && name.split(' ').any(|part| part == words[0]);
    let first_word = nearest(&words[0], names().filter_map(|name| Some(name.split_once(' ')?.0)));
    // A name with its first word left out, then a slip, then the longest family that fits.
    let guesses = [Vec::from_iter(names().filter(is_part)), Vec::from_iter(slip)];
    let families = starts().map(|(_, typed)| typed).chain(first_word.map(str::to_owned));
    let families = families.map(|typed| family(commands, &typed).map(|c| c.name).collect());
    let guess = guesses.into_iter().chain(families).find(|names| !names.is_empty());
    let advice = match guess.as_deref() {
        Some([name]) => format!("Did you mean `{name}`?"),
        Some(names) => format!("Did you mean one of these?\n  {}", names.join("\n  ")),
        None => "`snarkjet --help` lists the commands.".to_owned(),
    };
    format!("Invalid command `{}`. {advice}", words[..words.len().min(right + 1)].join(" "))
}
