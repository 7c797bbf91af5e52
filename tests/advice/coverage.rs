//! Finds the advice in the library's messages, and requires a call of `follow` that quotes each piece.
//!
//! A message is a problem and then its fixes, with `; ` between them. Each of them, and each
//! alternative after `, or `, is one piece. A string that starts as a fix does is all fixes.

use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The subsystems, whose errors are about folders, threads, engines and command lines, and the compile errors, which `ui-tests` has.
const NOT_SCANNED: &[&str] = &[
    "bin",
    "impls/checks.rs",
    "impls/serde_bridge/absent.rs",
    "optional/bevy",
    "optional/browser",
    "optional/cli",
    "optional/objects",
    "optional/regions",
    "optional/session",
    "optional/slots",
    "optional/types/bevy",
    "storage",
];

/// How a fix starts when it is a string of its own.
const OPENINGS: &str = "add call change check choose delete give if keep load make mark pass point put raise register \
                        remove rename restore run save set store take write";

/// What no test can follow, and why.
const EXEMPT: &[(&str, &str)] = &[
    ("split it", "it takes a collection of 2^32 elements"),
    ("share a `String` instead", "it is a compile error"),
    ("if they are in a crate that nothing else uses, write `use that_crate as _;`", "it takes a second program"),
    ("if it is in a crate that nothing else uses, write `use that_crate as _;`", "it takes a second program"),
    ("link its crate into the game statically", "it takes a library that is opened at run time"),
    ("update the dependency", "it takes a later release of this library"),
];

/// Each string literal, with the identifier that comes last before it. Attributes and unit tests are left out.
fn strings(tokens: TokenStream, before: &mut String, found: &mut Vec<(String, String)>) {
    let mut is_attribute = false;
    for token in tokens {
        match &token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket && is_attribute => {}
            TokenTree::Group(_) if ["tests", "expect"].contains(&&**before) => before.clear(),
            TokenTree::Group(group) => strings(group.stream(), before, found),
            TokenTree::Ident(ident) if ident == "format" || ident == "format_args" => {}
            TokenTree::Ident(ident) => *before = ident.to_string(),
            TokenTree::Literal(literal) => {
                found.extend(text(&literal.to_string()).map(|text| (std::mem::take(before), text)))
            }
            TokenTree::Punct(_) => {}
        }
        is_attribute = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '#' || is_attribute && punct.as_char() == '!');
    }
}

fn text(literal: &str) -> Option<String> {
    let literal = literal.trim_start_matches(['r', '#']).trim_end_matches('#').replace('\r', "");
    let mut lines = literal.strip_prefix('"')?.strip_suffix('"')?.split("\\\n");
    Some(lines.next().into_iter().chain(lines.map(str::trim_start)).collect::<String>().replace("\\\"", "\""))
}

/// The file, the identifier before it and the text of every string under a folder.
fn strings_under(root: &Path, skipped: &[&str]) -> Vec<(String, String, String)> {
    let (mut all, mut pending) = (Vec::new(), vec![root.to_owned()]);
    while let Some(path) = pending.pop() {
        let name = path.strip_prefix(root).unwrap();
        if skipped.iter().any(|skipped| name == Path::new(skipped)) || name.ends_with("tests.rs") {
            continue;
        } else if path.is_dir() {
            pending.extend(std::fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let mut found = Vec::new();
            strings(std::fs::read_to_string(&path).unwrap().parse().unwrap(), &mut String::new(), &mut found);
            all.extend(found.into_iter().map(|(before, text)| (name.display().to_string(), before, text)));
        }
    }
    all
}

/// The text between a format string's placeholders.
fn fixed_parts(template: &str) -> impl Iterator<Item = &str> {
    template.split(['{', '}']).step_by(2)
}

fn advice_in<'a>(before: &str, message: &'a str) -> Vec<&'a str> {
    let opens_as_a_fix =
        message.split_once(' ').is_some_and(|(word, _)| OPENINGS.split(' ').any(|known| known == word));
    let is_conditional = message.starts_with("to ") && message.contains(", ");
    let fixes = message.split("; ").skip(usize::from(before != "fix" && !opens_as_a_fix && !is_conditional));
    let has_words = |piece: &&str| fixed_parts(piece).any(|part| part.contains(char::is_alphabetic));
    fixes.flat_map(|fix| fix.split(", or ")).filter(has_words).collect()
}

fn is_quoted(template: &str, quote: &str) -> bool {
    fixed_parts(template).try_fold(quote, |rest, part| Some(rest.split_once(part)?.1)).is_some()
}

#[test]
fn every_piece_of_advice_is_followed_by_a_test() {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR"));
    let quotes = ["advice", "lock"].into_iter().flat_map(|suite| strings_under(&tests.join(suite), &[]));
    let quotes: Vec<String> = quotes.filter(|(_, before, _)| before == "follow").map(|(.., quote)| quote).collect();
    let (mut pieces, mut untested) = (0, Vec::new());
    for (file, before, message) in strings_under(&tests.join("../savegame/src"), NOT_SCANNED) {
        for piece in advice_in(&before, &message) {
            pieces += 1;
            if !quotes.iter().any(|quote| is_quoted(piece, quote)) && !EXEMPT.iter().any(|(exempt, _)| *exempt == piece)
            {
                untested.push(format!("{file}: {piece}"));
            }
        }
    }
    assert!(pieces > 100, "only {pieces} pieces of advice were found");
    assert!(untested.is_empty(), "write a test that calls `follow` with each of these:\n{}", untested.join("\n"));
}

#[test]
fn new_advice_is_found_and_a_test_of_other_advice_does_not_cover_it() {
    let source = r#"
        /// Not a message; a comment.
        fn fail() {
            let fix = format!("frobnicate it");
            Error::invalid(format_args!("`{name}` is odd; raise `{limit}`, or \
                write \"even\"; {fix}"))
        }"#;
    let mut found = Vec::new();
    strings(source.parse().unwrap(), &mut String::new(), &mut found);
    let pieces: Vec<_> = found.iter().flat_map(|(before, message)| advice_in(before, message)).collect();
    assert_eq!(pieces, ["frobnicate it", "raise `{limit}`", "write \"even\""]);
    assert!(is_quoted(pieces[1], "raise `max_depth`") && !is_quoted(pieces[1], "lower `max_depth`"));
}
