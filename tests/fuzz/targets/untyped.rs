#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    savegame_fuzz::harness::untyped::check(input);
});
