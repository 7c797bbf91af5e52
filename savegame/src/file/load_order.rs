//! The steps of a load, from the first value to the last hook.

use std::any::{Any, TypeId, type_name};

use crate::content::Translation;
use crate::context::{LoadContext, Stage};
use crate::engine::walk::Sweep;
use crate::engine::{Load, OnStack, Reader, Walker};
use crate::error::{Error, Result};
use crate::schema::{Expected, Handle};

/// A place for the loaded value, without its type, so that the code around it is compiled once.
pub(crate) trait Root {
    fn identity(&self) -> (TypeId, &'static str);
    fn expected(&self) -> fn() -> Expected;
    fn load(&mut self, reader: &mut Reader<'_>, at: Handle) -> Result<()>;
    fn value(&mut self) -> &mut dyn Any;
    fn walk(&mut self, walker: &mut Walker<'_>);
}

impl<T: Load> Root for Option<T> {
    fn identity(&self) -> (TypeId, &'static str) {
        (TypeId::of::<T>(), type_name::<T>())
    }

    fn expected(&self) -> fn() -> Expected {
        T::__expected
    }

    fn load(&mut self, reader: &mut Reader<'_>, at: Handle) -> Result<()> {
        reader.with_stack_for::<T, _>(|reader| T::__load(reader, at).map(|value| *self = Some(value)))
    }

    fn value(&mut self) -> &mut dyn Any {
        self.as_mut().expect("the value is loaded first")
    }

    fn walk(&mut self, walker: &mut Walker<'_>) {
        self.__walk(walker);
    }
}

pub(super) fn run(reader: &mut Reader<'_>, root: &mut dyn Root) -> Result<()> {
    prepare_rows(reader)?;
    build(reader, root)?;
    settle(reader, root)?;
    report(reader);
    Ok(())
}

/// The same steps, with the content's between them.
pub(super) fn run_with_content(reader: &mut Reader<'_>, root: &mut dyn Root, content: &Translation) -> Result<()> {
    prepare_rows(reader)?;
    let prepared = content.prepare(reader)?;
    build(reader, root)?;
    if reader.context.removed_ids > 0 {
        return Err(content.unremovable(reader));
    }
    settle(reader, root)?;
    for step in prepared.last_steps() {
        step(root.value(), &mut reader.context)?;
        run_deferred(root, &mut reader.context)?;
    }
    prepared.commit();
    report(reader);
    Ok(())
}

fn prepare_rows(reader: &mut Reader<'_>) -> Result<()> {
    let losses = reader.find_losses()?;
    reader.prepare_stand_ins(&*losses)?;
    if reader.plan.out_of_order { reader.rearrange(&*losses) } else { Ok(()) }
}

fn build(reader: &mut Reader<'_>, root: &mut dyn Root) -> Result<()> {
    reader.build_objects()?;
    root.load(reader, reader.plan.root)?;
    reader.finish()
}

fn settle(reader: &mut Reader<'_>, root: &mut dyn Root) -> Result<()> {
    reader.release_objects(&mut |walker| root.walk(walker));
    run_deferred(root, &mut reader.context)
}

fn report(reader: &mut Reader<'_>) {
    let (cx, layout) = (&mut reader.context, &reader.plan.layout);
    cx.report_dangling(layout);
    cx.history.report(&mut cx.report, layout);
}

/// Runs queued work by stage, with the staged removals before any that is `Final`.
fn run_deferred(root: &mut dyn Root, cx: &mut LoadContext<'_>) -> Result<()> {
    loop {
        let stage = cx.deferred.next_stage();
        if let Some(lowest) = cx.arenas.lowest_order.take_if(|_| stage.is_none_or(|stage| stage >= Stage::Final)) {
            remove_staged(root, lowest)?;
        }
        let Some((stage, work)) = stage.zip(cx.deferred.pop()) else { return Ok(()) };
        work(root.value(), cx).map_err(|error| error.while_doing(format_args!("in `Stage::{stage:?}`")))?;
    }
}

fn remove_staged(root: &mut dyn Root, lowest: i32) -> Result<()> {
    let mut sweep = Sweep { lowest, ceiling: None, arenas: 0, removed: Default::default() };
    let mut walker = Walker::sweeping(&mut sweep);
    walker.run(&mut |walker| root.walk(walker));
    let missed = walker.missed;
    drop(walker);
    drop(sweep.removed);
    if missed > 0 {
        let fix = "put it in a `RefCell`, `Mutex` or `RwLock`";
        return Err(Error::invalid(format_args!("an arena inside a shared object has elements to remove; {fix}")));
    }
    Ok(())
}
