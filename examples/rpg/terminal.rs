//! Lines in and lines out, from a person or from a script.

use std::fmt::Display;
use std::io::{self, BufRead, Write};
use std::time::Duration;

use savegame::slots::Task;

const BAR_WIDTH: u64 = 20;
const FRAME: Duration = Duration::from_millis(10);

pub struct Terminal<'a> {
    input: &'a mut dyn BufRead,
    output: &'a mut dyn Write,
    /// Whether a person is there, whose typing shows by itself and whose lines can be redrawn.
    is_live: bool,
}

/// Names come from files, which must not be able to drive the terminal.
fn printable(text: impl Display) -> String {
    text.to_string().replace(char::is_control, "?")
}

impl<'a> Terminal<'a> {
    pub fn new(input: &'a mut dyn BufRead, output: &'a mut dyn Write, is_live: bool) -> Self {
        Self { input, output, is_live }
    }

    pub fn say(&mut self, line: impl Display) -> io::Result<()> {
        writeln!(self.output, "{}", printable(line))
    }

    /// `None` once the input has ended.
    pub fn ask(&mut self, prompt: &str) -> io::Result<Option<String>> {
        write!(self.output, "{prompt}> ")?;
        self.output.flush()?;
        let mut bytes = Vec::new();
        let has_ended = self.input.read_until(b'\n', &mut bytes)? == 0;
        let line = String::from_utf8_lossy(&bytes).trim().to_owned();
        if !self.is_live || has_ended {
            self.say(&line)?;
        }
        Ok((!has_ended).then_some(line))
    }

    /// Draws a progress bar, frame by frame, until the task ends.
    pub fn watch<T>(&mut self, title: &str, mut task: Task<T>) -> io::Result<savegame::Result<T>> {
        loop {
            let (result, progress) = (task.poll(), task.progress());
            let share = progress.total.map_or(0, |total| progress.done * BAR_WIDTH / total.max(1));
            // The last part stands for the disk.
            let filled = if matches!(result, Some(Ok(_))) { BAR_WIDTH } else { share.min(BAR_WIDTH - 1) };
            let bar: String = (0..BAR_WIDTH).map(|part| if part < filled { '=' } else { ' ' }).collect();
            if self.is_live || result.is_some() {
                let start = if self.is_live { "\r" } else { "" };
                write!(self.output, "{start}{title} [{bar}] {:3}%", filled * 100 / BAR_WIDTH)?;
                self.output.flush()?;
            }
            match result {
                Some(result) => return self.say("").map(|()| result),
                None => std::thread::sleep(FRAME),
            }
        }
    }
}
