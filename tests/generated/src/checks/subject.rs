//! The family under test, and what has failed so far.

use std::collections::BTreeSet;
use std::process::ExitCode;
use std::rc::Rc;

use savegame::foreign::Allocator;
use savegame::{Loader, Result, Saver};

use super::FAILED;
use crate::bridge::{Building, Compiled, Entity, Game, Node, Showing, World};
use crate::generate::{self, Dialect};
use crate::model::{Family, State};

pub struct Subject {
    pub family: Rc<Family>,
    pub compiled: &'static Compiled,
    games: Vec<Rc<Game>>,
    /// One of each for every release. They are used again and again, after failures too.
    savers: Vec<Saver>,
    loaders: Vec<Loader>,
    /// What is being tried, for the message of a failure.
    pub situation: String,
    failed: BTreeSet<&'static str>,
}

/// A world, and its objects that have no owner in it but are still alive.
pub struct Built<'a> {
    pub world: Box<dyn World>,
    _unowned: Option<Building<'a>>,
}

impl Subject {
    pub fn new(compiled: &'static Compiled, dialect: Dialect) -> Self {
        let family = Rc::new(generate::family(compiled.seed, dialect));
        let games: Vec<_> = (0..family.releases.len()).map(|release| Game::new(&family, release)).collect();
        let savers = games.iter().map(|game| Saver::new().content(&game.content).threads(1)).collect();
        let loaders = games.iter().map(|game| new_loader(game).threads(1)).collect();
        Self { family, compiled, games, savers, loaders, situation: String::new(), failed: BTreeSet::new() }
    }

    pub fn game(&self, release: usize) -> &Game {
        self.games[release].enter();
        &self.games[release]
    }

    pub fn saver(&mut self, release: usize) -> &mut Saver {
        self.game(release);
        &mut self.savers[release]
    }

    pub fn loader(&mut self, release: usize) -> &mut Loader {
        self.game(release);
        &mut self.loaders[release]
    }

    pub fn new_saver(&self, release: usize) -> Saver {
        Saver::new().content(&self.game(release).content)
    }

    pub fn new_loader(&self, release: usize) -> Loader {
        new_loader(self.game(release))
    }

    /// A `Weak` to an object without an owner is either dead or points at something that is not saved.
    pub fn build<'a>(&self, release: usize, state: &'a State, keeps_unowned: bool) -> Built<'a> {
        self.game(release);
        let mut building = Building::new(&state.objects);
        let world = (self.compiled.releases[release].build)(&state.root, &mut building);
        Built { world, _unowned: keeps_unowned.then_some(building) }
    }

    pub fn load(&mut self, release: usize, bytes: &[u8]) -> Result<Box<dyn World>> {
        (self.compiled.releases[release].load)(self.loader(release), bytes)
    }

    /// Reports a check that does not hold, once for each family.
    pub fn ensure(&mut self, check: &'static str, holds: bool, details: impl FnOnce() -> String) -> bool {
        if !holds && self.failed.insert(check) {
            println!("{FAILED}{check}\n    {}\n    {}", self.situation, details().replace('\n', "\n    "));
        }
        holds
    }

    pub fn ensure_ok<T>(&mut self, check: &'static str, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.ensure(check, false, || format!("{:?}: {error}", error.kind()))).ok()
    }

    /// `expected` has to be canonical.
    pub fn ensure_state(&mut self, check: &'static str, expected: &State, world: &dyn World) -> bool {
        let difference = expected.difference(&Showing::state(world).canonical());
        self.ensure(check, difference.is_none(), || difference.unwrap_or_default())
    }

    pub fn verdict(&self) -> ExitCode {
        if self.failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}

fn new_loader(game: &Game) -> Loader {
    let (entities, nodes) = (Allocator::new(|_| Entity::roster()), Allocator::new(|_| Node::roster()));
    Loader::new().content(&game.content).context(entities).context(nodes)
}
