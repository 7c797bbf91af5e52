//! Finding what a source file says of the crate's root and its features. Comments and docs do not count.

use proc_macro2::{TokenStream, TokenTree};

pub enum Mention {
    /// A name at the crate's root, reached through `crate` or `super`.
    Path(String),
    /// What follows `savegame::` in a string.
    Text(String),
    Feature(String),
}

/// `depth` is how many modules down from the root the file is.
pub fn mentions(text: &str, depth: usize) -> Vec<Mention> {
    let mut found = Vec::new();
    scan(text.parse().unwrap(), depth, &mut found);
    found
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

fn scan(tokens: TokenStream, depth: usize, found: &mut Vec<Mention>) {
    let tokens = Vec::from_iter(tokens);
    for (index, token) in tokens.iter().enumerate() {
        let follows = |word| index >= 2 && is(&tokens[index - 2], word);
        match token {
            TokenTree::Group(group) => scan(group.stream(), depth + usize::from(follows("mod")), found),
            TokenTree::Literal(_) if follows("doc") => {}
            TokenTree::Literal(name) if follows("feature") => {
                found.push(Mention::Feature(name.to_string().replace('"', "")));
            }
            TokenTree::Literal(text) => {
                let word = |rest: &str| Mention::Text(rest.chars().take_while(char::is_ascii_alphabetic).collect());
                found.extend(text.to_string().split("savegame::").skip(1).map(word));
            }
            TokenTree::Ident(_) => {
                let named = after_root(&tokens[index..], depth);
                found.extend(named.into_iter().flat_map(first_names).map(Mention::Path));
            }
            TokenTree::Punct(_) => {}
        }
    }
}

/// What comes next, if the tokens start with a path to the root.
fn after_root(tokens: &[TokenTree], depth: usize) -> Option<&TokenTree> {
    match tokens {
        [first, colon, _, rest @ ..] if is(colon, ":") && (is(first, "crate") || is(first, "super")) => {
            if is(first, "crate") || depth == 1 { rest.first() } else { after_root(rest, depth - 1) }
        }
        _ => None,
    }
}

/// A name, or the first of each path in a `{..}` list.
fn first_names(token: &TokenTree) -> Vec<String> {
    let TokenTree::Group(list) = token else { return vec![token.to_string()] };
    let tokens = Vec::from_iter(list.stream());
    tokens.split(|token| is(token, ",")).filter_map(<[_]>::first).map(ToString::to_string).collect()
}
