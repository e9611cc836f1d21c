//! The program as a process: its log, its failure, and its end when the budget runs out.

use std::io::{self, BufRead, BufReader, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc::Sender;
use std::thread;

use crate::error::Fault;
use crate::limits::Budget;
use crate::log::Log;
use crate::notice::{Notice, Reporter};
use crate::watch::{no_thread, watch};

/// How much of stderr is kept, and where a line of stdout is broken.
const LONGEST_TEXT: u64 = 1 << 20;

/// The program tells of a failed assertion on stdout, in a few lines that start so.
const FAILED_ASSERT: &str = "Failed assert";
const MOST_ASSERT_LINES: usize = 8;

/// Runs `command` to a successful end. What it prints comes as log lines.
pub fn run(
    mut command: Command,
    reporter: &mut Reporter<'_>,
    budget: &Budget,
) -> Result<(), Fault> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(cannot_run)?;
    let (stdout, stderr) = child.stdout.take().zip(child.stderr.take()).expect("both are piped");
    let read = |notices: Sender<Notice>| {
        let errors = thread::Builder::new().spawn(|| read_errors(stderr)).map_err(no_thread)?;
        let held = read_log(stdout, &notices).map_err(cannot_run)?;
        Ok((held, errors.join().unwrap_or_default()))
    };
    let printed = watch(budget, reporter, || _ = child.kill(), read);
    if printed.is_err() {
        let _ = child.kill();
    }
    let status = child.wait().map_err(cannot_run)?;
    let (held, errors) = printed?;
    if status.success() {
        held.into_iter().for_each(|line| reporter.report(Notice::Log(line)));
        return Ok(());
    }
    budget.check()?;
    Err(Fault::Rejected(match held.is_empty() {
        true => format!("the circuit stopped ({status}): {}", errors.trim()),
        false => format!("Assert Failed. {}", held.join("\n").trim_end()),
    }))
}

pub fn cannot_run(error: io::Error) -> Fault {
    Fault::Module(format!("cannot run it: {error}"))
}

/// Sends each line as it comes, and gives back the last few if they may tell of a failed assertion.
fn read_log(stdout: impl Read, notices: &Sender<Notice>) -> io::Result<Vec<String>> {
    let (mut stdout, mut log, mut held) = (BufReader::new(stdout), Log::default(), Vec::new());
    let mut send = |line| log.line(line).map(|line| notices.send(Notice::Log(line)));
    loop {
        let mut bytes = Vec::new();
        if stdout.by_ref().take(LONGEST_TEXT).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(held);
        }
        let line = String::from_utf8_lossy(&bytes).trim_end_matches(['\r', '\n']).to_owned();
        let starts_failure = line.contains(FAILED_ASSERT);
        if starts_failure || held.len() == MOST_ASSERT_LINES {
            held.drain(..).for_each(|line| _ = send(line));
        }
        if starts_failure || !held.is_empty() {
            held.push(line);
        } else {
            send(line);
        }
    }
}

/// The start of stderr. The rest is drained, so that the program does not block on it.
fn read_errors(mut stderr: impl Read) -> String {
    let mut start = Vec::new();
    let _ = stderr.by_ref().take(LONGEST_TEXT).read_to_end(&mut start);
    let _ = io::copy(&mut stderr, &mut io::sink());
    String::from_utf8_lossy(&start).into_owned()
}
