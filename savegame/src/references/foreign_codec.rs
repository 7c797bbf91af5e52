//! Storing a foreign id as its number on the roster.

use std::any::{TypeId, type_name};

use super::foreign::{Foreign, ForeignId};
use super::roster::new_ids;
use crate::context::{NO_ENTITY, UNSAVED};
use crate::engine::{Reader, Refs, Walker, Writer};
use crate::error::{Error, ErrorKind, Result};
use crate::impls::store_as::{Adapted, LoadAs, SaveAs};
use crate::schema::{Expected, Handle, Leaf, Saved};

impl<Id: Copy + 'static, K: ForeignId<Id>, By> SaveAs<Id, Foreign<()>, By> for Foreign<K> {
    const REFS: Refs = Refs::Direct;
    type Batching = Adapted<Self, Foreign<()>, By>;

    fn saved() -> Saved {
        Saved::Leaf(Leaf::Entity)
    }

    #[inline]
    fn save(id: &Id, writer: &mut Writer<'_>, at: Handle) -> Result<()> {
        let bits = K::to_bits(*id);
        let number = match writer.numbering() {
            _ if bits == K::to_bits(K::NONE) => NO_ENTITY,
            Some(numbering) if numbering.id_type == TypeId::of::<Id>() => numbering.number(bits),
            _ => return Err(no_roster(type_name::<Id>())),
        };
        if number == UNSAVED {
            writer.tell_key_apart(bits);
        }
        writer.put(at.column(), number.to_le_bytes());
        Ok(())
    }
}

#[cold]
fn no_roster(id_type: &str) -> Error {
    let fix = "save it through its ECS's snapshot, or after a `Roster` of that type";
    Error::new(ErrorKind::Unsavable, format_args!("nothing says which `{id_type}`s are saved; {fix}"))
}

impl<Id: Copy + 'static, K: ForeignId<Id>, Mark> LoadAs<Id, Foreign<()>, Mark> for Foreign<K> {
    const REFS: Refs = Refs::Direct;
    type Batching = Adapted<Self, Foreign<()>, Mark>;

    fn expected() -> Expected {
        Expected::Leaf(Leaf::Entity)
    }

    #[inline]
    fn load(reader: &mut Reader<'_>, at: Handle) -> Result<Id> {
        match reader.take_u32(at.column())? {
            NO_ENTITY => Ok(K::NONE),
            UNSAVED => {
                reader.context.note_dangling(reader.plan.layout.owner(at.column()));
                reader.context.cleared_entities += 1;
                Ok(K::NONE)
            }
            number => {
                let bits = new_ids::<Id, K>(reader)?.get(number as usize - 1);
                bits.map(|&bits| K::from_bits(bits)).ok_or_else(off_the_roster)
            }
        }
    }

    fn walk(id: &mut Id, walker: &mut Walker<'_>) {
        *id = walker.visit(TypeId::of::<Id>(), K::to_bits(*id)).map_or(K::NONE, K::from_bits);
    }

    fn walk_shared(id: &Id, walker: &mut Walker<'_>) {
        let bits = K::to_bits(*id);
        walker.missed += usize::from(walker.replacement(TypeId::of::<Id>(), bits) != Some(bits));
    }
}

#[cold]
pub(crate) fn off_the_roster() -> Error {
    Error::damaged("an entity is not on the save's roster")
}
