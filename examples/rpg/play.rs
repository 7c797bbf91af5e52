//! The game's loop and its commands.

use std::time::{Duration, Instant};

use savegame::slots::{Details, Saved, SlotStatus, Slots, Task};

use crate::atlas::{Atlas, Cell};
use crate::game::Game;
use crate::terminal::Terminal;
use crate::{Result, menu};

const HELP: &str = "\
w a s d                walk, a step for each letter: `ddds`, or `3ds`
look, bag              see the level, or what you carry
save [NAME]            save; with no name, choose from the menu
load [NAME]            load; likewise `delete`, `rename` and `copy`
quicksave, quickload   save and load without the menu
saves                  show the menu
new, quit              start again, or autosave and leave
@ you   $ gold   ! item   C chest   r rat   O teleport   ~ water";

const LONGEST_WALK: usize = 999;

struct Session<'a, 't> {
    atlas: &'a Atlas,
    game: Game<'a>,
    slots: Slots,
    terminal: Terminal<'t>,
    autosave: Option<Task<Saved>>,
    played_before: Duration,
    resumed_at: Instant,
    /// Quitting saves only if this is set, so that a glance at the game rotates no autosave out.
    has_changed: bool,
}

pub fn play(atlas: &Atlas, slots: Slots, terminal: Terminal) -> Result<()> {
    let (game, played_before, resumed_at) = (Game::new(atlas), Duration::ZERO, Instant::now());
    let mut session =
        Session { atlas, game, slots, terminal, autosave: None, played_before, resumed_at, has_changed: false };
    // Even if the terminal has gone away, the game is saved.
    let played = session.run();
    session.quit().and(played)
}

impl<'a> Session<'a, '_> {
    fn run(&mut self) -> Result<()> {
        self.terminal
            .say(format_args!("Saves are in {}. Type `help` for the commands.", self.slots.folder().display()))?;
        self.continue_the_newest()?;
        self.has_changed = false;
        while let Some(line) = self.terminal.ask("")?.filter(|line| line != "quit") {
            if let Err(error) = self.obey(&line) {
                self.terminal.say(format_args!("That did not work: {error}"))?;
            }
        }
        Ok(())
    }

    fn continue_the_newest(&mut self) -> Result<()> {
        let Some(latest) = self.slots.latest()? else { return self.look() };
        // If that does not load, the next best will do, but not one that was deleted on another device.
        let others = self.slots.list()?.into_iter().filter(|slot| {
            slot.name() != latest.name() && !matches!(slot.status(), SlotStatus::WrongGame | SlotStatus::Missing)
        });
        for slot in [latest.clone()].into_iter().chain(others) {
            match self.load(slot.name()) {
                Ok(()) => return Ok(()),
                Err(error) => self.terminal.say(format_args!("`{}` does not load: {error}", slot.name()))?,
            }
        }
        self.look()
    }

    fn obey(&mut self, line: &str) -> Result<()> {
        let (command, typed) = line.split_once(' ').map_or((line, ""), |(command, rest)| (command, rest.trim()));
        match command {
            "" | "look" => self.look(),
            "help" => Ok(HELP.lines().try_for_each(|line| self.terminal.say(line))?),
            "bag" => self.show_bag(),
            "saves" => Ok(menu::show(&self.slots.list()?, &mut self.terminal)?),
            "quicksave" => self.save(Slots::QUICKSAVE),
            "quickload" => self.load(Slots::QUICKSAVE),
            "new" => self.switch_to(Game::new(self.atlas), Duration::ZERO),
            "save" | "load" | "delete" | "rename" | "copy" => {
                let name = menu::choose(&self.slots, typed, &mut self.terminal)?;
                name.map_or(Ok(()), |name| self.use_slot(command, &name))
            }
            _ => self.walk(&steps(line).ok_or("there is no such command; type `help`")?),
        }
    }

    fn use_slot(&mut self, command: &str, name: &str) -> Result<()> {
        match command {
            "save" => return self.save(name),
            "load" => return self.load(name),
            "delete" => {
                if self.terminal.ask(&format!("Delete `{name}` and its backups for good? (y/n)"))?.as_deref()
                    != Some("y")
                {
                    return Ok(self.terminal.say("Kept.")?);
                }
                self.slots.delete(name)?;
                self.has_changed = true;
            }
            _ => match self.terminal.ask("New name")?.filter(|to| !to.is_empty()) {
                Some(to) if command == "copy" => self.slots.copy(name, &to)?,
                Some(to) => self.slots.rename(name, &to)?,
                None => return Ok(()),
            },
        }
        Ok(self.terminal.say("Done.")?)
    }

    /// Each new level starts an autosave, and the player walks on while it is written.
    fn walk(&mut self, steps: &[Cell]) -> Result<()> {
        self.has_changed = true;
        for &step in steps {
            if self.game.step(step)?
                && let Some(task) = self.slots.start_autosave(&self.game.progress, self.details()?)?
            {
                self.finish_autosave()?;
                self.autosave = Some(task);
            }
        }
        self.look()?;
        self.finish_autosave()
    }

    fn finish_autosave(&mut self) -> Result<()> {
        let Some(task) = self.autosave.take() else { return Ok(()) };
        match self.terminal.watch("Autosaving", task)? {
            Ok(saved) => self.announce(&saved),
            Err(error) => Ok(self.terminal.say(format_args!("The autosave failed: {error}"))?),
        }
    }

    fn save(&mut self, name: &str) -> Result<()> {
        let task = self.slots.start_save(name, &self.game.progress, self.details()?)?;
        let saved = self.terminal.watch("Saving", task)??;
        self.has_changed = false;
        self.announce(&saved)
    }

    fn announce(&mut self, saved: &Saved) -> Result<()> {
        self.terminal.say(format_args!("Saved as `{}`.", saved.name))?;
        if let Some(conflict) = &saved.conflict {
            self.terminal
                .say(format_args!("Another program had replaced that slot. The other save is now `{conflict}`."))?;
        }
        if let Some(path) = &saved.set_aside {
            self.terminal
                .say(format_args!("The file that was there would not load. It is kept as {}.", path.display()))?;
        }
        Ok(())
    }

    fn load(&mut self, name: &str) -> Result<()> {
        let loaded = self.terminal.watch("Loading", self.slots.start_load(name))??;
        match &loaded.recovered {
            Some(problem) => self.terminal.say(format_args!("Loaded the backup of `{name}`, since {problem}."))?,
            None => self.terminal.say(format_args!("Loaded `{name}`."))?,
        }
        if let Some(conflict) = &loaded.conflict {
            self.terminal.say(format_args!("This may not be your latest game: {conflict}."))?;
        }
        self.switch_to(Game::resume(self.atlas, loaded.value), loaded.slot.play_time())
    }

    fn switch_to(&mut self, game: Game<'a>, played_before: Duration) -> Result<()> {
        (self.game, self.played_before, self.resumed_at) = (game, played_before, Instant::now());
        self.has_changed = true;
        self.look()
    }

    fn quit(&mut self) -> Result<()> {
        if self.has_changed {
            let saved = self.slots.autosave(&self.game.progress, self.details()?)?;
            self.announce(&saved)?;
        }
        Ok(self.slots.flush()?)
    }

    fn details(&self) -> savegame::Result<Details> {
        menu::details(&self.game, self.played_before.saturating_add(self.resumed_at.elapsed()))
    }

    fn look(&mut self) -> Result<()> {
        self.terminal.say(format_args!("-- {} --", self.game.level().name))?;
        let lines = self.game.picture((39, 10)).into_iter().chain(self.game.news.drain(..));
        Ok(lines.into_iter().try_for_each(|line| self.terminal.say(line))?)
    }

    fn show_bag(&mut self) -> Result<()> {
        let items: Vec<_> = self.game.progress.bag.iter().map(|(item, count)| format!("{count} {item}")).collect();
        let items = if items.is_empty() { "nothing".to_owned() } else { items.join(", ") };
        Ok(self.terminal.say(format_args!("You carry {items}."))?)
    }
}

/// `3ds` is three steps right and one down.
fn steps(line: &str) -> Option<Vec<Cell>> {
    let mut steps = Vec::new();
    for part in line.replace(' ', "").split_inclusive(['w', 'a', 's', 'd']) {
        let (count, letter) = part.split_at_checked(part.len() - 1)?;
        let count = if count.is_empty() { 1 } else { count.parse().ok().filter(|&count| count <= LONGEST_WALK)? };
        let directions = [("w", (0, -1)), ("a", (-1, 0)), ("s", (0, 1)), ("d", (1, 0))];
        steps.extend(std::iter::repeat_n(directions.into_iter().find(|&(key, _)| key == letter)?.1, count));
    }
    Some(steps)
}
