//! The list of saves, which is drawn from their headers alone.

use std::io;
use std::time::Duration;

use savegame::slots::{Details, Slot, SlotStatus, Slots};
use savegame::{Load, Save};

use crate::Result;
use crate::game::Game;
use crate::terminal::Terminal;

/// The game's own part of a slot's header.
#[derive(Save, Load)]
struct Summary {
    gold: i32,
}

pub fn details(game: &Game, play_time: Duration) -> savegame::Result<Details> {
    let items: Vec<_> = game.progress.bag.iter().map(|(item, _)| item).filter(|&item| item != "Gold").collect();
    Details::new()
        .area(&game.level().name)
        .description(if items.is_empty() { "empty-handed".to_owned() } else { format!("with {}", items.join(", ")) })
        .play_time(play_time)
        .thumbnail(game.picture((4, 1)).join("\n"))
        .metadata(&Summary { gold: game.progress.bag.get("Gold").copied().unwrap_or(0) })
}

pub fn show(slots: &[Slot], terminal: &mut Terminal) -> io::Result<()> {
    if slots.is_empty() {
        terminal.say("There are no saves yet.")?;
    }
    for (slot, number) in slots.iter().zip(1..) {
        let thumbnail = String::from_utf8_lossy(slot.thumbnail().unwrap_or_default());
        let mut picture = thumbnail.lines();
        for (text, margin) in describe(slot).into_iter().zip([format!("{number}."), String::new(), String::new()]) {
            terminal.say(format!("{margin:>3} {:9.9}  {text}", picture.next().unwrap_or_default()).trim_end())?;
        }
    }
    Ok(())
}

fn describe(slot: &Slot) -> [String; 3] {
    let title = match slot.status() {
        SlotStatus::Ready => slot.name().to_owned(),
        status => format!("{} ({status})", slot.name()),
    };
    let (Ok(Some(Summary { gold })), Some(version)) = (slot.metadata(), slot.game_version()) else {
        return [title, String::new(), String::new()];
    };
    let age = slot.time().and_then(|time| time.elapsed().ok()).unwrap_or_default();
    [
        title,
        format!("{}, {gold} gold, {}", slot.area(), slot.description()),
        format!("played {}, saved {} ago, version {version}", clock(slot.play_time()), clock(age)),
    ]
}

fn clock(duration: Duration) -> String {
    let seconds = duration.as_secs();
    format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// The name that was typed after the command, or else one chosen from the menu by name or number.
pub fn choose(slots: &Slots, typed: &str, terminal: &mut Terminal) -> Result<Option<String>> {
    if !typed.is_empty() {
        return Ok(Some(typed.to_owned()));
    }
    let list = slots.list()?;
    show(&list, terminal)?;
    let answer = terminal.ask("Name or number (nothing to go back)")?.filter(|answer| !answer.is_empty());
    Ok(answer.map(|answer| {
        let numbered = answer.parse::<usize>().ok().and_then(|number| list.get(number.checked_sub(1)?));
        numbered.map_or(answer, |slot| slot.name().to_owned())
    }))
}
