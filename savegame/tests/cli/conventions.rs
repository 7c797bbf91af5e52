//! What every command does alike.

use std::io::Read;

use crate::world::{self, NASTY};
use crate::{Desk, assert_has};

#[test]
fn every_command_has_help_with_examples() {
    for command in ["", "info", "dump", "pack", "diff", "verify", "salvage", "size", "schema", "view"] {
        assert_has(
            &Desk::new().ok(&format!("{command} --help")),
            &["Usage:", "Examples:", &format!("\n savegame {command}")],
        );
    }
}

#[test]
fn errors_go_to_stderr_and_name_the_file() {
    let desk = Desk::new();
    desk.write("list.txt", "a shopping list");
    for command in ["info", "dump", "size", "schema", "view -o page.html", "diff list.txt"] {
        assert_has(&desk.refusal(&format!("{command} gone.sav")), &["savegame: gone.sav: could not read"]);
        assert_has(&desk.refusal(&format!("{command} list.txt")), &["savegame: list.txt: this is not a save"]);
    }
    assert_has(&desk.refusal("verify gone.sav"), &["gone.sav"]);
    std::fs::create_dir(desk.path("empty")).unwrap();
    assert_has(&desk.refusal("info empty"), &["no `.sav` file and no store"]);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let desk = Desk::new();
    desk.save("zeros.sav", &vec![0u8; 2_000_000]);
    desk.save("ones.sav", &vec![1u8; 2_000_000]);
    for (arguments, status) in [("dump zeros.sav", 0), ("diff zeros.sav ones.sav", 1)] {
        let mut child = desk.command(arguments).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(status), &b""[..]));
    }
}

#[test]
fn text_from_a_save_cannot_drive_a_terminal() {
    let desk = Desk::with_world();
    // Names of types, fields and variants come from the file too.
    let nasty = serde_json::to_string(NASTY).unwrap();
    let mut dump = desk.ok("dump world.sav");
    for name in [r#""Player""#, r#""health""#, r#""Walking""#, r#""hollow""#, r#""sword""#] {
        dump = dump.replace(name, &nasty);
    }
    desk.write("nasty.json", &dump);
    desk.ok("pack nasty.json -o nasty.sav");
    desk.write("wrong.json", dump.replacen(": 9,", ": 999,", 1));
    let commands = [
        "info",
        "info --json",
        "dump",
        "size --all",
        "size --json",
        "schema",
        "schema --json",
        "diff world.sav",
        "diff --json world.sav",
    ];
    for arguments in
        commands.map(|command| format!("{command} nasty.sav")).into_iter().chain(["pack wrong.json -o x".into()])
    {
        let ran = desk.run(&arguments);
        let text = ran.out + &ran.err;
        assert!(
            text.contains("onerror") && !text.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']),
            "{arguments}: {text:?}"
        );
    }
}

#[test]
fn limits_can_be_tightened_and_lifted() {
    #[derive(savegame::Save)]
    struct Link(Option<Box<Link>>);
    let desk = Desk::new();
    let mut saver = world::saver().limits(savegame::Limits::default().max_depth(300));
    for (name, links) in [("deep.sav", 100), ("deeper.sav", 300)] {
        saver.save(desk.path(name), &(1..links).fold(Link(None), |inner, _| Link(Some(Box::new(inner))))).unwrap();
    }
    desk.ok("verify deep.sav");
    assert_has(&desk.refusal("verify deep.sav --limits untrusted"), &["64 deep"]);
    assert_has(&desk.refusal("verify deeper.sav"), &["256 deep", "--limits none"]);
    desk.ok("verify deeper.sav --limits none");
}
