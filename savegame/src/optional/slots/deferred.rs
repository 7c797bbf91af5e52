//! Slots in a database that answers later, and on the game's own thread, as a browser's does.
//!
//! The folder is a copy of the database, in memory. A job runs on a draft of that copy, and all that it changed goes
//! to the database in one transaction. Only once that is committed does the draft become the copy, and the task end.
//! So `Slots` never shows what the database does not hold.

use std::collections::{BTreeMap, VecDeque};
use std::future::poll_fn;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use super::Slots;
use super::folder::Folder;
use super::worker::{Job, Kind, Worker};
use crate::error::{Error, ErrorKind, Result};
use crate::storage::{Memory, lock};

type Contents = BTreeMap<String, Arc<Vec<u8>>>;

impl Slots {
    /// Opens the `files` of a database. The future does the tasks, and ends once the slots are dropped and idle.
    ///
    /// `commit` gets every file, and the names of those that were changed or removed. It has to store all of those
    /// changes or none.
    ///
    /// It is no part of the API. It is public so that tests can stand in for a browser.
    #[doc(hidden)]
    pub fn __open_deferred(
        path: &Path,
        files: Vec<(String, Vec<u8>)>,
        commit: impl AsyncFnMut(Contents, Vec<String>) -> io::Result<()> + 'static,
    ) -> Result<(Self, impl Future<Output = ()> + 'static)> {
        let committed = Memory::new();
        // The page may have put other keys there.
        for (name, bytes) in files.into_iter().filter(|(name, _)| Path::new(name).file_name() == Some(name.as_ref())) {
            committed.write(path.join(name), bytes)?;
        }
        let mut slots = Self::new(Folder::open(Arc::new(committed.clone()), path)?);
        let state = Mutex::new(State { committed, ..State::default() });
        let queue = Arc::new(Queue { folder: Arc::clone(&slots.folder), state });
        slots.worker = Worker::Deferred(Arc::clone(&queue));
        Ok((slots, queue.serve(commit)))
    }
}

pub(super) struct Queue {
    folder: Arc<Mutex<Folder>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    committed: Memory,
    jobs: VecDeque<Job>,
    /// The draft of a load that has marked a file, which is committed before the next job runs.
    marked: Option<Memory>,
    /// The kind of job whose draft the database is committing.
    committing: Option<Kind>,
    is_closed: bool,
    waker: Option<Waker>,
}

enum Step {
    Run(Job),
    CommitMarks(Memory),
}

impl State {
    fn wake(&mut self) {
        if let Some(waker) = self.waker.take() {
            waker.wake();
        }
    }

    fn next_step(&mut self, waker: &Waker) -> Poll<Option<Step>> {
        let step = self.marked.take().map(Step::CommitMarks).or_else(|| self.jobs.pop_front().map(Step::Run));
        if step.is_none() && !self.is_closed {
            self.waker = Some(waker.clone());
            return Poll::Pending;
        }
        Poll::Ready(step)
    }

    fn pop_leading_load(&mut self) -> Option<Job> {
        self.jobs.pop_front_if(|job| job.kind == Kind::Load && self.committing != Some(Kind::Change))
    }
}

impl Queue {
    pub(super) fn push(&self, job: Job) {
        let mut state = lock(&self.state);
        state.jobs.push_back(job);
        state.wake();
    }

    pub(super) fn close(&self) {
        let mut state = lock(&self.state);
        state.is_closed = true;
        state.wake();
    }

    /// Whether any task has yet to end.
    pub(super) fn is_busy(&self) -> bool {
        let state = lock(&self.state);
        !state.jobs.is_empty() || state.committing == Some(Kind::Change)
    }

    /// Runs the loads that are behind no change.
    pub(super) fn run_leading_loads(&self) {
        let next = || lock(&self.state).pop_leading_load();
        while let Some(job) = next() {
            self.load(|| job.run_and_end(&self.folder));
        }
    }

    pub(super) fn fail_loads(&self) {
        let mut state = lock(&self.state);
        let (loads, changes) = state.jobs.drain(..).partition(|job| job.kind == Kind::Load);
        state.jobs = changes;
        drop(state);
        let message = "`loader_mut` was called while this load was queued behind a save; start the load again";
        for job in loads {
            lock(&self.folder).note_received(job.received);
            job.work.end(Some(Error::new(ErrorKind::WouldBlock, message)));
        }
    }

    /// Runs a load. Its marks are given up if another load's are still on their way, as they are on a full disk.
    pub(super) fn load<T>(&self, load: impl FnOnce() -> T) -> T {
        let (loaded, draft) = self.on_draft(load);
        let mut state = lock(&self.state);
        let has_marked = !changed_names(&state.committed.contents(), &draft.contents()).is_empty();
        if has_marked && state.marked.is_none() && state.committing.is_none() {
            state.marked = Some(draft);
            state.wake();
        }
        loaded
    }

    async fn serve(self: Arc<Self>, mut commit: impl AsyncFnMut(Contents, Vec<String>) -> io::Result<()>) {
        while let Some(step) = poll_fn(|context| lock(&self.state).next_step(context.waker())).await {
            match step {
                Step::CommitMarks(draft) => _ = self.commit(Kind::Load, draft, &mut commit).await,
                Step::Run(job) if job.kind == Kind::Load => self.load(|| job.run_and_end(&self.folder)),
                Step::Run(job) => self.change(job, &mut commit).await,
            }
        }
    }

    async fn change(&self, mut job: Job, commit: &mut impl AsyncFnMut(Contents, Vec<String>) -> io::Result<()>) {
        let known_before = {
            let mut folder = lock(&self.folder);
            folder.note_received(job.received);
            (folder.seen.clone(), folder.marks.clone(), folder.conflicts.clone())
        };
        let (has_succeeded, draft) = self.on_draft(|| job.work.run(&self.folder));
        let refusal = if has_succeeded { self.commit(Kind::Change, draft, commit).await.err() } else { None };
        if !has_succeeded || refusal.is_some() {
            // Otherwise the old save would pass for one that another program had put back.
            let folder = &mut *lock(&self.folder);
            (folder.seen, folder.marks, folder.conflicts) = known_before;
        }
        job.work.end(refusal);
    }

    fn on_draft<T>(&self, work: impl FnOnce() -> T) -> (T, Memory) {
        let committed = lock(&self.state).committed.clone();
        let draft = committed.fork();
        self.show(&draft);
        let result = work();
        self.show(&committed);
        (result, draft)
    }

    async fn commit(
        &self,
        kind: Kind,
        draft: Memory,
        commit: &mut impl AsyncFnMut(Contents, Vec<String>) -> io::Result<()>,
    ) -> Result<()> {
        let files = draft.contents();
        let changed = changed_names(&lock(&self.state).committed.contents(), &files);
        lock(&self.state).committing = Some(kind);
        let result = commit(files, changed).await;
        lock(&self.state).committing = None;
        result.map_err(|error| lock(&self.folder).failure("store the change")(error))?;
        self.show(&draft);
        lock(&self.state).committed = draft;
        Ok(())
    }

    fn show(&self, files: &Memory) {
        let mut folder = lock(&self.folder);
        // The next save opens the lock file among these.
        (folder.storage, folder.lock) = (Arc::new(files.clone()), None);
    }
}

fn changed_names(old: &Contents, new: &Contents) -> Vec<String> {
    let removed = old.keys().filter(|&name| !new.contains_key(name));
    let written = new.keys().filter(|&name| old.get(name).is_none_or(|old| !Arc::ptr_eq(old, &new[name])));
    removed.chain(written).cloned().collect()
}
