//! The expansion depends on nothing in its surroundings, and adds no warnings to them.

use savegame_test_support::{assert_round_trip, reload};

/// Types that reach every part of the expansion, and a test that they work.
macro_rules! everything {
    ($runtime:path) => {
        /// The first release.
        #[derive(::savegame::Save, ::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
        #[save(crate = $runtime)]
        pub(super) enum First {
            Gone(i8),
            Hero { hp: i8, armor: i8 },
        }

        /// Today's release.
        #[derive(::savegame::Save, ::savegame::Load, ::core::fmt::Debug, ::core::cmp::PartialEq)]
        #[save(crate = $runtime, on_load = Self::check, helper(Note, since = 2))]
        #[removed(2, Gone(old: i8) => Hero { health: 1, armor: old })]
        pub(super) enum Unit<T> {
            #[removed(3, armor: i8)]
            #[migrate(4, |_| health += 1)]
            Hero {
                #[until(2, name = "hp", ty = i8)]
                health: i64,
                #[since(3, default = armor)]
                #[until(4, ty = i8, convert = |old| [old; 2])]
                defence: [i8; 2],
                #[save(skip = health)]
                cache: i64,
            },
            Other(T, #[save(optional, with = [::savegame::As<i16>; 1])] [i8; 1]),
            Link(#[target] ::savegame::Targeter<Note>),
            Idle,
        }

        /// A helper that used to be a number.
        #[derive(::savegame::Save, ::savegame::Load, ::core::fmt::Debug, ::core::cmp::PartialEq)]
        #[save(crate = $runtime)]
        #[until(2, ty = i8, convert = |old| Self(Bare(old), 0))]
        pub(super) struct Note(Bare, #[since(3)] i8);

        #[derive(::savegame::Save, ::savegame::Load, ::core::fmt::Debug, ::core::cmp::PartialEq)]
        #[save(crate = $runtime, transparent)]
        struct Bare(i8);

        impl<T> Unit<T> {
            #[allow(clippy::unnecessary_wraps, clippy::unused_self)]
            const fn check(&mut self, _: &mut ::savegame::LoadContext<'_>) -> ::savegame::Result<()> {
                ::core::result::Result::Ok(())
            }
        }

        impl<T> ::savegame::SaveHelper<Unit<T>> for Note {
            fn save(_: &Unit<T>, _: &mut ::savegame::SaveContext<'_>) -> ::savegame::Result<Self> {
                ::core::result::Result::Ok(Self(Bare(0), 0))
            }
        }

        impl<T> ::savegame::LoadHelper<Unit<T>> for Note {
            fn load(self, _: &mut Unit<T>, _: &mut ::savegame::LoadContext<'_>) -> ::savegame::Result<()> {
                ::core::result::Result::Ok(())
            }
        }

        #[::core::prelude::v1::test]
        fn the_derives_work() {
            let loaded: [Unit<i8>; 2] = super::reload(&[First::Hero { hp: 5, armor: 6 }, First::Gone(7)]);
            let hero = |health, defence| Unit::Hero { health, defence: [defence; 2], cache: health };
            ::core::assert_eq!(loaded, [hero(6, 6), hero(2, 7)]);
            let link = Unit::Link(::core::default::Default::default());
            super::assert_round_trip(&[hero(1, 2), Unit::Other(3, [4]), link, Unit::Idle]);
        }
    };
}

mod without_a_prelude {
    #![no_implicit_prelude]
    // `no_implicit_prelude` hides crates too, except from a leading `::`.
    everything!(::savegame);
}

mod with_everything_shadowed {
    #![allow(dead_code, non_camel_case_types, unused_macros)]

    macro_rules! shadow {
        ($($name:ident)*) => { $(struct $name;)* };
    }
    shadow!(Result Option Ok Err Some None Default Box Vec String From Into TryFrom Sized Clone Copy Ord Eq Hash);
    shadow!(Save Load Reader Writer Handle u8 u32 usize bool str);
    mod core {}
    mod std {}
    mod savegame {}
    macro_rules! unreachable {
        () => {};
    }

    everything!(::savegame);
}

mod with_the_crate_renamed {
    use ::savegame as persistence;

    everything!(persistence);
}

mod with_warnings_denied {
    #![deny(warnings, unused, rust_2018_idioms, nonstandard_style, missing_docs)]
    #![deny(unused_qualifications, unused_results, trivial_casts, trivial_numeric_casts, unreachable_pub)]
    #![deny(clippy::all, clippy::pedantic, clippy::unwrap_used, clippy::indexing_slicing, clippy::shadow_unrelated)]
    #![forbid(unsafe_code)]

    everything!(::savegame);

    // Lints pass over much of what a macro declares, so this one is written out.
    #[derive(savegame::Save, savegame::Load, Debug, PartialEq)]
    #[removed(3, armor: u8)]
    #[migrate(4, _1.push(_0))]
    struct Plain(#[until(2, ty = u8)] u32, #[since(3, default = vec![armor.into()])] Vec<u32>, #[save(skip = _0)] u32);

    #[test]
    fn a_type_that_is_written_out_works() {
        super::assert_round_trip(&Plain(1, vec![2], 1));
    }
}

mod with_unused_code_forbidden {
    #![forbid(unused)]

    everything!(::savegame);
}

#[test]
fn a_deprecated_field_warns_only_where_the_game_uses_it() {
    #![deny(deprecated)]

    #[derive(savegame::Save, savegame::Load, Debug, Default, PartialEq)]
    struct Settings {
        #[deprecated]
        gamma: u8,
    }
    assert_round_trip(&Settings::default());
}
