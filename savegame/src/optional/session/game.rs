//! Several sessions side by side.

use std::any::Any;
use std::fmt;
use std::ops::{Index, IndexMut};

use super::context::{Input, Shared};
use super::{Context, Session, SessionBuilder};
use crate::error::{Error, ErrorKind, Result};

/// Collects a [`Game`]'s sessions, each of which stays open to every plugin until `build`.
#[derive(Default)]
#[must_use = "a game does not exist until `build` is called"]
pub struct GameBuilder {
    sessions: Vec<SessionBuilder>,
    shared: Shared,
}

impl GameBuilder {
    /// A game with no sessions yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets a plugin add to the game.
    pub fn plugin(self, plugin: impl FnOnce(Self) -> Self) -> Self {
        plugin(self)
    }

    /// Lets a plugin add to the session of this name, which is begun if no earlier one began it.
    pub fn session(mut self, name: &str, plugin: impl FnOnce(SessionBuilder) -> SessionBuilder) -> Self {
        match self.sessions.iter().position(|session| session.name == name) {
            Some(position) => {
                let begun = self.sessions.remove(position);
                self.sessions.insert(position, plugin(begun));
            }
            None => self.sessions.push(plugin(SessionBuilder::new(name))),
        }
        self
    }

    /// Adds a resource that all sessions see, in place of any of its type. No reset, save or
    /// rollback touches it.
    pub fn shared<T: Any>(mut self, resource: T) -> Self {
        self.shared.insert(resource);
        self
    }

    /// Builds every session.
    ///
    /// # Errors
    ///
    /// As `SessionBuilder::build`.
    pub fn build(self) -> Result<Game> {
        let mut game = Game { sessions: Vec::new(), shared: self.shared };
        self.sessions.into_iter().try_for_each(|session| game.add(session.build()?))?;
        Ok(game)
    }
}

/// Named sessions that can read each other, and the resources that they share.
///
/// Indexing by name gives a session, and panics if there is none.
///
/// ```
/// use savegame::session::{GameBuilder, Phase};
///
/// let mut game = GameBuilder::new()
///     .shared(Vec::<String>::new())
///     .session("match", |builder| builder.resource("score", 3u32))
///     .session("hud", |builder| {
///         builder.system(Phase::Update, |_, cx| {
///             let score = cx.session("match").unwrap().resource::<u32>();
///             cx.shared_mut::<Vec<String>>().unwrap().push(format!("Score: {score}"));
///         })
///     })
///     .build()?;
/// game.advance(&())?;
/// assert_eq!(game.shared::<Vec<String>>().unwrap(), &["Score: 3"]);
/// assert_eq!(game["match"].world().frame(), 1);
/// # Ok::<(), savegame::Error>(())
/// ```
pub struct Game {
    /// In the order in which they run.
    sessions: Vec<Session>,
    shared: Shared,
}

impl Game {
    fn find(&self, name: &str) -> Result<usize> {
        let position = self.sessions.iter().position(|session| session.name() == name);
        position.ok_or_else(|| Error::new(ErrorKind::NotFound, format_args!("the game has no session named `{name}`")))
    }

    /// Adds a session, which runs after the others.
    ///
    /// # Errors
    ///
    /// `AlreadyExists` if its name is taken. Remove that session first.
    pub fn add(&mut self, session: Session) -> Result<()> {
        if self.session(session.name()).is_some() {
            let message = format_args!("the game already has a session named `{}`; remove it first", session.name());
            return Err(Error::new(ErrorKind::AlreadyExists, message));
        }
        self.sessions.push(session);
        Ok(())
    }

    /// Takes a session out.
    pub fn remove(&mut self, name: &str) -> Option<Session> {
        self.find(name).ok().map(|position| self.sessions.remove(position))
    }

    /// The sessions, in the order in which they run.
    pub fn sessions(&self) -> impl Iterator<Item = &Session> {
        self.sessions.iter()
    }

    /// The session of this name.
    pub fn session(&self, name: &str) -> Option<&Session> {
        self.sessions.iter().find(|session| session.name() == name)
    }

    /// The session of this name.
    pub fn session_mut(&mut self, name: &str) -> Option<&mut Session> {
        self.sessions.iter_mut().find(|session| session.name() == name)
    }

    /// A shared resource.
    pub fn shared<T: Any>(&self) -> Option<&T> {
        self.shared.get()
    }

    /// A shared resource.
    pub fn shared_mut<T: Any>(&mut self) -> Option<&mut T> {
        self.shared.get_mut()
    }

    /// Plays one frame of each session that is not paused. All of those have started before any plays.
    ///
    /// # Errors
    ///
    /// `InvalidValue` if a startup system asks for a reset.
    pub fn advance<I: Any>(&mut self, input: &I) -> Result<()> {
        for step in [Session::start, Session::play] {
            for position in 0..self.sessions.len() {
                if !self.sessions[position].is_paused() {
                    self.run(position, Input::of(input), step)?;
                }
            }
        }
        Ok(())
    }

    /// Plays one frame of one session, even if it is paused, as rollback does several times in a row.
    ///
    /// # Errors
    ///
    /// `NotFound` if there is no such session, and `InvalidValue` if a startup system asks for a reset.
    pub fn advance_session<I: Any>(&mut self, name: &str, input: &I) -> Result<()> {
        self.run(self.find(name)?, Input::of(input), Session::play)
    }

    fn run(
        &mut self,
        position: usize,
        input: Input<'_>,
        step: fn(&mut Session, &mut Context<'_>) -> Result<()>,
    ) -> Result<()> {
        let (before, rest) = self.sessions.split_at_mut(position);
        let (own, after) = rest.split_at_mut(1);
        step(&mut own[0], &mut Context::new(input, &mut self.shared, [before, after]))
    }

    #[track_caller]
    fn position(&self, name: &str) -> usize {
        match self.find(name) {
            Ok(position) => position,
            Err(error) => panic!("{error}"),
        }
    }
}

impl Index<&str> for Game {
    type Output = Session;

    #[track_caller]
    fn index(&self, name: &str) -> &Session {
        &self.sessions[self.position(name)]
    }
}

impl IndexMut<&str> for Game {
    #[track_caller]
    fn index_mut(&mut self, name: &str) -> &mut Session {
        let position = self.position(name);
        &mut self.sessions[position]
    }
}

impl fmt::Debug for GameBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GameBuilder").field("sessions", &self.sessions).finish_non_exhaustive()
    }
}

impl fmt::Debug for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Game").field("sessions", &self.sessions).finish_non_exhaustive()
    }
}
